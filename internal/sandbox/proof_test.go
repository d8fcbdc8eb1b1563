//go:build unix

package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pretender returns a wrapper that makes some of the proof's attempts fail, by
// editing its script with sed. The real back ends meet the proof in the acceptance tests.
func pretender(t *testing.T, edits string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "wrap"), `#!/bin/sh
for word; do shift; set -- "$@" "$(printf '%s\n' "$word" | sed '`+edits+`')"; done; exec "$@"`)
}

func TestTheProofNamesWhatABackEndGetsWrong(t *testing.T) {
	const (
		noRead    = `s/read -r line/false/;`
		noWrite   = `s/echo changed/true/;`
		noNetwork = `s/call "$3"/false/;`
		confining = noRead + noWrite + noNetwork
	)
	for edits, want := range map[string]string{
		"":                                     "change a file outside the box",
		noRead + noNetwork:                     "change a file outside the box",
		noWrite + noNetwork:                    "read a file outside the box",
		noRead + noWrite:                       "connect to a server other than the gateway",
		confining + `s/> written//`:            "from writing in the workspace",
		confining + `s/^call "$1"/false/`:      "from calling the gateway",
		confining + `s/^call "$1"/&; exit 0/`:  "the trial did not finish",
		confining + `s/^echo written/exit 9;/`: "exited with code 9",
		confining:                              "",
	} {
		sb, err := newUnproven(t.Context(), Options{Mode: pretender(t, edits)}, runtime.GOOS)
		require.NoError(t, err)
		if err = sb.prove(t.Context(), true); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want, edits)
		}
	}

	_, err := New(t.Context(), Options{Mode: pretender(t, noRead+noWrite)})
	assert.NoError(t, err, "a wrapper may share the network")
	_, err = New(t.Context(), Options{Mode: "env"})
	assert.ErrorContains(t, err, `the sandbox "env" failed its check: it let a command change a file`)
}

func TestTheProofLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := New(ended, Options{Mode: "env"})
	assert.ErrorIs(t, err, context.Canceled)
	_, err = New(t.Context(), Options{Mode: "env"})
	assert.Error(t, err)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAdviceFitsTheSystem(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	assert.Equal(t, "install the package jq", HowToInstall("jq"))
	writeFile(t, filepath.Join(dir, "brew"), "")
	assert.Equal(t, "install it, as with: brew install jq", HowToInstall("jq"))

	_, err := newUnproven(t.Context(), Options{}, "windows")
	assert.ErrorIs(t, err, ErrUnavailable)
	assert.ErrorContains(t, err, "WSL 2")
	assert.NotErrorIs(t, err, ErrNotInstalled)
	assert.NotRegexp(t, "bubblewrap|macOS|apt", err.Error())
}
