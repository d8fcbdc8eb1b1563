package judge_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func TestANewCheckerRunsOnTheKeptWorkspace(t *testing.T) {
	needsModes(t)
	files := harbour(withFixture("passes 'sh check.sh'"))
	files["tests/fixtures/shop/gone.txt"], files["tests/fixtures/shop/big.txt"] = "gone", strings.Repeat("big ", 2<<20)
	testdir.Enter(t, files)
	work := `rm gone.txt; mkdir empty; printf '\377\000' > tool; chmod 700 tool; ` +
		`ln -s tool link; touch -t 200101010000 old`
	th, dir := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run(work) })), t.TempDir()
	th.Keep = t.TempDir()
	kept := filepath.Join(th.Keep, "ferry-cli/deploy/green-1")
	th.cached(t, dir, true)
	assert.Equal(t, "\xff\x00", read(t, filepath.Join(kept, "link")))

	for checker, want := range map[string]judge.Verdict{
		"test -d empty -a -x tool -a -L link -a old -ot big.txt && grep -q apples manifest.txt": judge.Pass,
		"printf '\\377\\000' | cmp - link && test $(wc -c < big.txt) -eq 8388608":               judge.Pass,
		"test -e gone.txt -o -e .agents":                                                        judge.Fail,
	} {
		write(t, "tests/check.sh", checker)
		missed, _ := th.cached(t, dir, false)
		assert.Contains(t, missed.Error, "`passes` check or check file is new")
		for _, live := range []bool{true, false} {
			write(t, filepath.Join(kept, "stale"), "")
			trial, paid := th.cached(t, dir, live)
			assert.Equal(t, []any{want, false, true}, []any{trial.Verdict, paid, trial.FromRecording}, checker)
			assert.Equal(t, "three crates of apples\n", read(t, filepath.Join(kept, "manifest.txt")))
			assert.NoFileExists(t, filepath.Join(kept, "stale"))
		}
	}

	th.Keep = "tests/check.sh"
	_, err := judge.Run(t.Context(), reload(t), th.recorded(t, dir, false))
	assert.ErrorContains(t, err, "cannot keep a workspace")
}

func TestAWorkspaceThatIsNotKeptIsPlayedAgain(t *testing.T) {
	needsModes(t)
	for _, work := range []string{"printf %05000000d 7 > out", `echo "$PWD" > out`} {
		testdir.Enter(t, harbour(withFixture("passes 'sh check.sh'")))
		th, dir := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run(work) })), t.TempDir()
		th.Keep = t.TempDir()
		kept := filepath.Join(th.Keep, "ferry-cli/deploy/green-1")
		th.cached(t, dir, true)
		assert.FileExists(t, filepath.Join(kept, "out"))
		write(t, "tests/check.sh", "test -s out")
		for _, first := range []bool{true, false} {
			trial, paid := th.cached(t, dir, true)
			assert.Equal(t, []any{judge.Pass, first}, []any{trial.Verdict, paid}, work)
		}
		assert.FileExists(t, filepath.Join(kept, "NOT-KEPT.txt"))
	}
}

func TestARunsOwnFoldersAreNoPartOfASkillAtTheTop(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("only git knows what it ignores")
	}
	test := doing("runs 'touch'")
	testdir.Enter(t, tree{"SKILL.md": ferrySkill, "tests/test-ferry-cli.md": test, ".gitignore": "cache\n"})
	require.NoError(t, exec.Command("git", "init", "-q").Run())
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run("touch out") }))
	th.Arm, th.Keep = scenario.Green, "kept"
	for _, first := range []bool{true, false} {
		suite := reload(t) // before the folders are made, as the command does
		_, err := judge.Run(t.Context(), suite, th.recorded(t, "cache", true))
		require.NoError(t, err)
		assert.Equal(t, first, th.calls.Swap(0) > 0)
	}
}
