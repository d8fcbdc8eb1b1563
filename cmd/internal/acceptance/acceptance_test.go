//go:build acceptance

// Package acceptance holds the checks that need more than Go: the real data in
// ../shared, other people's programs, or a browser. .ci/run installs those and
// runs the checks, which fail when an input is missing.
package acceptance

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// repo returns an absolute path in the checkout.
func repo(t testing.TB, path string) string {
	t.Helper()
	abs, err := filepath.Abs(filepath.Join("../../..", path))
	require.NoError(t, err)
	_, err = os.Stat(abs)
	require.NoError(t, err, "this check needs %s", path)
	return abs
}

// shared returns an absolute path in the data beside the checkout.
func shared(t testing.TB, path string) string {
	t.Helper()
	return repo(t, filepath.Join("../shared", path))
}

type result struct {
	stdout, stderr string
	code           int
}

// skilltck runs build/skilltck in dir.
func skilltck(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return run(t, dir, repo(t, "build/skilltck"), args...)
}

// run runs a program in dir, with no model provider's variables.
func run(t testing.TB, dir, program string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ANTHROPIC_") || strings.HasPrefix(v, "OPENAI_")
	})
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
