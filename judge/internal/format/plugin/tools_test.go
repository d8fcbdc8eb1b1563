package plugin

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACaseGetsTheToolsThatItAsksForOrCannotPassWithout(t *testing.T) {
	for _, row := range []struct{ allowed, grader, want string }{
		{"", "type: regex, pattern: a", ""},
		{"'Bash(npm test *)', WebFetch", "type: regex, pattern: a", "Bash WebFetch"},
		{"Edit", "type: regex, pattern: a", "Edit Write"},
		{"", "type: tool_order, before: Read, after: Bash", "Bash"},
		{"", "type: tool_used, tool: Bash, min: 0, max: 0", ""},
		{"", "type: tool_used, tool: Bash, min: 0, max: 2", ""},
		{"", "type: file_exists, path: a", "Edit Write"},
		{"", "type: llm, criteria: a, focus: {source: file, path: a}", "Edit Write"},
		{"Bash", "type: file_exists, path: a", "Bash"},
	} {
		c := caseOf(t, tree{"case.yaml": head + "execution: {allowed_tools: [" + row.allowed + "]}\ngraders: [{name: g, " + row.grader + "}]"})
		want := strings.Fields("Agent Glob Grep Read Skill " + row.want)
		slices.Sort(want)
		assert.Equal(t, want, c.Tools, row)
	}
}
