package judge_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// cached runs GREEN with recordings, and returns its trial and whether the model was called.
func (th *theatre) cached(t *testing.T, dir string, live bool) (trial judge.Trial, paid bool) {
	t.Helper()
	th.Arm = scenario.Green
	report, err := judge.Run(t.Context(), reload(t), th.recorded(t, dir, live))
	require.NoError(t, err)
	return greenOf(report.Scenarios[0]), th.calls.Swap(0) > 0
}

func needsModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
}

func withFixture(item string) string {
	return strings.Replace(doing(item), "## Prompt", "Files: fixtures/shop\nCheck files: check.sh\n## Prompt", 1)
}

func TestNothingStaleIsReplayed(t *testing.T) {
	needsModes(t)
	testdir.Enter(t, harbour(withFixture("runs 'true'")))
	th, dir := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run("true") })), t.TempDir()
	python, readable := t.TempDir(), t.TempDir()
	folder := func(path ...string) { require.NoError(t, os.MkdirAll(filepath.Join(path...), 0o755)) }
	chmod := func(name string, mode os.FileMode) { require.NoError(t, os.Chmod(name, mode)) }
	folder(python, "bin")
	require.NoError(t, os.WriteFile(filepath.Join(python, "bin/python3"), nil, 0o755))
	t.Setenv("PATH", filepath.Join(python, "bin")+":"+os.Getenv("PATH"))
	const script = "skills/ferry-cli/scripts/ferry"
	chmod(script, 0o755)
	for _, change := range []struct {
		name            string
		make            func()
		reruns, replays bool // in a live run, and before that under --replay
	}{
		{"nothing is recorded", func() {}, true, false},
		{"nothing", func() {}, false, true},
		{"chmod -x", func() { chmod(script, 0o644) }, true, false},
		{"and back", func() { chmod(script, 0o755) }, false, true},
		{"an input's mode", func() { chmod("tests/fixtures/shop/manifest.txt", 0o700) }, true, false},
		{"a new empty folder", func() { folder("tests/fixtures/shop/out") }, true, true},
		{"a removed one", func() { require.NoError(t, os.Remove("tests/fixtures/shop/out")) }, true, true},
		{"a new library", func() { folder(python, "lib/python3.13/site-packages/tide-1.0.dist-info") }, true, true},
		{"its compiled code", func() { folder(python, "lib/python3.13/site-packages/__pycache__") }, false, true},
		{"a readable folder", func() { t.Setenv("SKILLTCK_SANDBOX_READ", readable) }, true, true},
		{"a file in it", func() { write(t, filepath.Join(readable, "tide.py"), "low") }, true, true},
		{"an edit to that", func() { write(t, filepath.Join(readable, "tide.py"), "ebb") }, true, true},
		{"less time", func() { th.Timeout = 2 * time.Minute }, true, true},
		{"more time", func() { th.Timeout = time.Hour }, false, true},
		{"a file, with no witness", func() { write(t, "skills/ferry-cli/references/docks.md", "None.") }, true, false},
	} {
		change.make()
		replayed, _ := th.cached(t, dir, false)
		assert.Equal(t, change.replays, replayed.Error == "", change.name)
		trial, paid := th.cached(t, dir, true)
		assert.Equal(t, []any{judge.Pass, change.reruns}, []any{trial.Verdict, paid}, change.name)
	}
	for mode, recorded := range map[string]bool{"none": true, "auto": false} {
		th.Sandbox = mode
		plan, err := judge.Plan(reload(t), th.recorded(t, dir, true))
		require.NoError(t, err)
		assert.Equal(t, recorded, plan.Replayed > 0, mode)
	}
}

func TestAnEditToAPresetsScriptIsNotReplayed(t *testing.T) {
	needsModes(t)
	if testing.Short() {
		t.Skip("it starts programs")
	}
	testdir.Enter(t, harbour(doing("runs 'true'")))
	preset := standIn(t, "right")
	beside := func(name string) string { return filepath.Join(filepath.Dir(preset), name) }
	write(t, preset, strings.Replace(read(t, preset), "command: [", `command: [sh, "{preset}/start", `, 1))
	th, dir := stage(t, preset, always(func(s agenttest.Scene) llm.Reply { return s.Run("true") })), t.TempDir()
	for _, edit := range []struct {
		file, text string
		reruns     bool
	}{{"start", `"$@"`, true}, {"report.json", "{}", false}, {"start", `exec "$@"`, true}, {"helper.py", "", true}} {
		write(t, beside(edit.file), edit.text)
		trial, paid := th.cached(t, dir, true)
		assert.Equal(t, []any{judge.Pass, edit.reruns}, []any{trial.Verdict, paid}, edit)
	}
}

func TestShardsWithOtherModesAreNotOfOneRun(t *testing.T) {
	needsModes(t)
	testdir.Enter(t, harbour(deployTest))
	digest := func() string {
		plan, err := judge.Plan(reload(t), judge.Options{Agent: "builtin"})
		require.NoError(t, err)
		return plan.Suite
	}
	before := digest()
	require.NoError(t, os.Chmod("skills/ferry-cli/scripts/ferry", 0o755))
	assert.NotEqual(t, before, digest())
}
