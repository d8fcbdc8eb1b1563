package judge_test

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

func TestScenariosAsSubtests(t *testing.T) {
	files := repository(2)
	files["plugins/ui/skills/bars/evals/evals.json"] = `{"prompt":"p","assertions":["Runs the tests"]}`
	files["tests/test-notes.md"] = "# Notes"
	testdir.Enter(t, files)
	client := &judgetest.Client{}
	judge.Test(t, []string{"."}, judge.LoadOptions{}, with(client, judge.Options{}))
	assert.Len(t, client.Requests(), 10)
}

// Subtests that are meant to fail run in a child process.
func TestSubtestsFail(t *testing.T) {
	const variable = "JUDGE_TEST_CHILD"
	if os.Getenv(variable) != "" {
		files := repository(5)
		files["tests/test-bad.md"] = "\xff"
		testdir.Enter(t, files)
		judge.Test(t, []string{"."}, judge.LoadOptions{}, with(&judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
			if req.Prompt == "Pin bar 4?" {
				return judge.Response{}, &judge.FatalError{Err: errors.New("wrong key")}
			}
			return say(map[string]string{"Pin bar 1?": "dock", "Pin bar 2?": "dock or sticky"}[req.Prompt])
		}}, judge.Options{}))
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSubtestsFail$", "-test.v")
	cmd.Env = append(cmd.Environ(), variable+"=1")
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	for _, want := range []string{
		"test-bad.md: line 1", "--- PASS: TestSubtestsFail/ui/bars/bar-1",
		"--- FAIL: TestSubtestsFail/ui/bars/bar-2", "does not meet item 2",
		"--- FAIL: TestSubtestsFail/ui/bars/bar-3", "it is empty", "wrong key",
	} {
		assert.Contains(t, string(output), want)
	}
	assert.NotContains(t, string(output), "bar-5")
}
