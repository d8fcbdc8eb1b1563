//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

// commitSkills makes a repository of n skills, each with a reference and two
// scenarios that need it, and with one query for the first.
func commitSkills(t *testing.T, n int) string {
	files := map[string]string{"tests/test-s0-triggers.md": "# Test: When\n## MUST Trigger\n- Pin it\n"}
	for i := range n {
		name := fmt.Sprint("s", i)
		files["skills/"+name+"/SKILL.md"] = "---\nname: " + name + "\ndescription: Pins bars.\n---\nSee references/pins.md.\n"
		files["skills/"+name+"/references/pins.md"] = "Pin a bar with glue.\n"
		files["tests/test-"+name+".md"] = "Include: references\n# Test: A\n## Prompt\nPin?\n## MUST Contain\n- `dock`\n# Test: B\n## Prompt\nBar?\n## MUST Contain\n- `Pin`\n"
	}
	dir := writeTree(t, files)
	succeed(t, dir, "sh", "-c", "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm First")
	return dir
}

func TestAPullRequestRunsOnlyWhatItChanged(t *testing.T) {
	t.Parallel()
	dir := commitSkills(t, 200)
	got := skilltck(t, dir, "test", "--changed", "main", "--model", "anthropic:m", "--min-pass-rate", "0.9", "--markdown", "../summary.md")
	assert.Equal(t, 0, got.code, "with nothing to run, no key is needed: %s", got.stderr)
	assert.Contains(t, got.stdout, "Nothing to run")
	assert.FileExists(t, filepath.Join(dir, "../summary.md"))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "skills/s17/references/pins.md"), []byte("Pin a bar with dock.\n"), 0o644))
	got = skilltck(t, dir, serveModel(t, &judgetest.Client{}, "--changed", "main", "--baseline-ref", "main", "--json")...)
	require.Equal(t, 0, got.code, got.stderr)
	outcomes := map[string]judge.Outcome{}
	for _, s := range decodeJSON[judge.Report](t, got.stdout).Scenarios {
		outcomes[s.ID] = s.Outcome
	}
	assert.Equal(t, map[string]judge.Outcome{"s17/a": judge.OutcomeEffective, "s17/b": judge.OutcomeNoEffect}, outcomes, "the baseline has the old reference")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "skills/s17/SKILL.md"), []byte("---\nname: s17\ndescription: Pins anything.\n---\n"), 0o644))
	plan := decodeJSON[judge.Report](t, skilltck(t, dir, "test", "--changed", "main", "--agent", "builtin", "--dry-run", "--json").stdout)
	require.Len(t, plan.Scenarios, 3)
	assert.Equal(t, "s0-triggers/pin-it", plan.Scenarios[0].ID, "a new description competes for another skill's query")
}

func TestAShallowCloneIsToldWhatToFetch(t *testing.T) {
	t.Parallel()
	origin, clone := commitSkills(t, 1), t.TempDir()
	succeed(t, origin, "git", "checkout", "-qb", "topic")
	succeed(t, clone, "git", "clone", "-q", "--depth=1", "file://"+origin, ".")
	got := skilltck(t, clone, "test", "--changed", "origin/main")
	assert.Equal(t, 2, got.code)
	assert.Contains(t, got.stderr, "git fetch --depth=1 origin main:refs/remotes/origin/main")
	succeed(t, clone, "git", "fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
	assert.Equal(t, 0, skilltck(t, clone, "test", "--changed", "origin/main").code)
}
