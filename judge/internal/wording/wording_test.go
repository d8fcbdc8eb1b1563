package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func check(t *testing.T, is func(string) bool, yes, no []string) {
	t.Helper()
	for _, item := range yes {
		assert.True(t, is(item), item)
	}
	for _, item := range no {
		assert.False(t, is(item), item)
	}
}

func TestIsProhibition(t *testing.T) {
	check(t, IsProhibition, []string{
		"Does not use X", "Does **NOT** suggest X", "doesn’t call X", "The response should not mention X", "Never edits X",
		"⚠️ _Does not_ use X", "Avoids global state", "No hard-coded paths",
	}, []string{
		"States that X is not valid", "`flex` is NOT a valid value", "Advises not to use X", "Notes the limit", "No, X is not valid",
		"No API key is needed", "Preserves behaviour and avoids churn", "Nevertheless uses X",
		"Output contains no secrets", "不要使用全局变量", // the judge reads these
	})
}

func TestIsAction(t *testing.T) {
	check(t, IsAction, []string{
		"Runs the linter first", "The agent ran `make test`", "Should invoke the converter", "Creates the file report.csv",
		"Saves a summary.md", "Reads references/api.md", "Calls the search tool", "Calls db-admin-create with a name",
		"Spots the cause and uses scripts/fix.sh", "The output file was created", "The pdf skill is triggered", "All tests pass",
		"Does not start services before asking", "Routes to ferry-cli",
	}, []string{
		"Recommends running the linter", "Calls b.Grow(n) before writing", "Uses strings.Builder", "Explains how to install it",
		"Routes the question to ferry sail, and explains why", "Runs in O(n)", "Creates a sync.Pool", "Creates or recommends creating an index file", "Runtime cost is stated",
	})
	check(t, DescribesAction, []string{"Picks a session, then runs the recovery script.", "Uses --all since the project is unknown"},
		[]string{"Explains the limit, and names the flag."})
}

func TestExpectsSilence(t *testing.T) {
	check(t, ExpectsSilence, []string{"pdf stays silent", "The skill should not be triggered"}, []string{"Does not trigger a rebuild"})
}

func TestIsBareMention(t *testing.T) {
	check(t, IsBareMention, []string{"`display: flex`", "flexbox", "display: flex appears in response", "Mentions the old API anywhere"},
		[]string{"`display: flex` recommended as correct", "`inline` mentioned as valid", "A timeout added to local parsing", "Suggests `x`"})
}

func TestValues(t *testing.T) {
	assert.Equal(t, []string{"a.b", "on", "--dry-run", "3.11", "8080"}, Values("`a.b` is \"on\" with --dry-run in 3.11 at 8080, in 2 steps"))
}
