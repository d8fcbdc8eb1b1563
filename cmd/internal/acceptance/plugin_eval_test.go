//go:build acceptance && linux

package acceptance

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
)

// evalResult is the part of the JSON of "claude plugin eval" that the checks read.
type evalResult struct {
	Cases []struct {
		Name string
		Arms struct{ With, Without []evalRun }
	}
}

type evalRun struct {
	Score   float64
	Error   string
	Graders []struct {
		Name, Explanation string
		Passed            bool
	}
}

// pluginEval runs the real "claude plugin eval" on a copy of a plugin's folder, in a
// box whose only network is the model. That gets the agent's calls and the judge's.
// Bash cannot be granted, since Claude Code's own sandbox does not start inside ours.
func pluginEval(t testing.TB, plugin string, model http.Handler, args ...string) evalResult {
	t.Helper()
	claude, err := agent.Find(t.Context(), "claude")
	require.NoError(t, err)
	require.True(t, claude.Pinned, "this check needs the pinned Claude Code: run .ci/install-agents claude")
	boxes, err := sandbox.New(t.Context(), sandbox.Options{})
	require.NoError(t, err)
	box, err := claude.Box(boxes)
	require.NoError(t, err)
	defer box.Close()
	require.NoError(t, os.CopyFS(box.Workspace, os.DirFS(plugin)))
	url, err := box.Serve(model)
	require.NoError(t, err)

	command := []string{
		claude.Program, "plugin", "eval", ".", "--trust-plugin", "--no-publish", "--scaffold",
		"--model", "claude-sonnet-5-5", "--json", "result.json",
	}
	ended, err := box.Run(t.Context(), sandbox.Command{
		Args: slices.Concat(command, args),
		Env: []string{
			"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + agent.DummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		},
		Limits: sandbox.Limits{Time: 20 * time.Minute},
	})
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(box.Workspace, "result.json"))
	require.NoError(t, err, "claude plugin eval %s", ended.Describe())
	return decodeJSON[evalResult](t, string(text))
}
