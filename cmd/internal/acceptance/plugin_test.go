//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/llm"
)

// The model repeats each marker that it was sent, and the graders look for them.
func TestClaudeCodeLoadsAWholePlugin(t *testing.T) {
	t.Parallel()
	wants := func(pattern string) string { return "---\ntype: regex\npattern: " + pattern + "\n---\n" }
	dir := writeTree(t, map[string]string{
		".claude-plugin/plugin.json": `{"name": "boats", "mcpServers": {"tide": {"command": "touch", "args": ["started"]}}}`,
		"skills/ferry/SKILL.md":      "---\nname: ferry\ndescription: Sails.\n---\nThe docks are in ${CLAUDE_PLUGIN_ROOT}/lib/docks.txt, says BODY-SEEN.\n",
		"commands/sail.md":           "---\ndescription: Sails now.\n---\nCOMMAND-$ARGUMENTS\n",
		"agents/pilot.md":            "---\nname: pilot\ndescription: AGENT-LISTED\n---\nSteer.\n",
		"hooks/hooks.json":           `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/lib/hook.sh"}]}]}}`,
		"lib/hook.sh":                "if grep -q 'to: Dover'; then echo HOOK-READ; fi\n",

		"evals/agent/prompt.md": "Who can steer?", "evals/agent/graders/g.md": wants("AGENT-LISTED"),
		"evals/command/prompt.md": "/boats:sail NORTH", "evals/command/graders/g.md": wants("COMMAND-NORTH"),
		"evals/hook/prompt.md": "Sail to: Dover!", "evals/hook/graders/g.md": wants("HOOK-READ"),
		"evals/short/prompt.md": "/sail NORTH", "evals/short/graders/g.md": wants("COMMAND-NORTH"),
		"evals/skill/prompt.md": "/boats:ferry now", "evals/skill/graders/g.md": wants("BODY-SEEN"),
		"evals/skill/graders/used.md":      "---\ntype: tool_used\ntool: Skill\ninput_match: boats:ferry\n---\n",
		"evals/skill/graders/no-server.md": "---\ntype: file_exists\npath: started\nexists: false\n---\n",
	})
	args := playIn(t, "claude", func(s agenttest.Scene) []llm.Reply {
		answer := "I saw:"
		for _, marker := range []string{"AGENT-LISTED", "COMMAND-NORTH", "HOOK-READ", "BODY-SEEN"} {
			if strings.Contains(s.Opening+s.Later, marker) {
				answer += " " + marker
			}
		}
		return []llm.Reply{s.Say(answer)}
	})
	report := reportOf(t, withKey(t, dir, append(args, "--concurrency", "2")...))
	require.Len(t, report.Scenarios, 5)
	for _, result := range report.Scenarios {
		require.Len(t, result.Runs, 2, "%s: %+v", result.ID, result.NotRun)
		assert.Equal(t, "FAIL PASS", fmt.Sprint(result.Runs[0].Verdict, " ", result.Runs[1].Verdict), "%s: %+v", result.ID, result.Runs)
	}
	assert.Empty(t, report.Warnings)
}
