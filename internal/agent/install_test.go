//go:build unix

package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/sandbox"
)

// bareMachine leaves only the given scripts on PATH, so that no test can find a real agent.
func bareMachine(t *testing.T, scripts map[string]string) (bin string) {
	t.Helper()
	bin = t.TempDir()
	for name, script := range scripts {
		writeFile(t, filepath.Join(bin, name), "#!/bin/sh\nPATH=/usr/bin:/bin\n"+script+"\n")
	}
	t.Setenv("PATH", bin)
	t.Setenv(sandbox.InstallVariable, filepath.Join(t.TempDir(), "agents[1]"))
	return bin
}

func install(t *testing.T, name string) (fetched bool, err error) {
	t.Helper()
	p, err := Load(name)
	require.NoError(t, err)
	err = Install(t.Context(), p, func() { fetched = true })
	return fetched, err
}

const fakeNPM = `mkdir -p "$3/node_modules/.bin"; echo "$*" > "$3/arguments"
for name in pi qwen opencode copilot; do
	printf '#!/bin/sh\nmkdir -p "$HOME/.cache/copilot/pkg"; echo big > "$HOME/.cache/copilot/pkg/file"\n' > "$3/node_modules/.bin/$name"
	chmod +x "$3/node_modules/.bin/$name"
done`

func TestThePinnedCopyComesBeforeOneOnPath(t *testing.T) {
	bin := bareMachine(t, map[string]string{"npm": fakeNPM, "node": "echo v26.1.0", "pi": `echo "pi 9.8.7"; : > "$HOME/touched"`})
	t.Setenv("HOME", t.TempDir())
	a, err := Find(t.Context(), "pi")
	require.NoError(t, err)
	assert.Equal(t, Agent{Preset: a.Preset, Program: filepath.Join(bin, "pi"), Version: "9.8.7"}, *a)
	assert.NoFileExists(t, filepath.Join(os.Getenv("HOME"), "touched"))

	for _, want := range []bool{true, false} {
		fetched, err := install(t, "pi")
		require.NoError(t, err)
		assert.Equal(t, want, fetched)
	}
	agents, err := Select(t.Context(), []string{"pi, all", "pi"})
	require.NoError(t, err)
	require.Len(t, agents, 1)
	assert.True(t, agents[0].Pinned)
	assert.Equal(t, a.Package.Version, agents[0].Version)
	arguments, err := os.ReadFile(filepath.Join(agents[0].Program, "../../../arguments"))
	require.NoError(t, err)
	assert.Regexp(t, `--ignore-scripts .* --before 2026-12-25T23:59:59Z .*@earendil-works/pi-coding-agent@`+a.Package.Version+"\n$", string(arguments))
}

func TestAGlobalNPMPackageIsNotRunForItsVersion(t *testing.T) {
	bin := bareMachine(t, nil)
	dir := filepath.Join(t.TempDir(), "node_modules/@openai/codex")
	writeFile(t, filepath.Join(dir, "package.json"), `{"version": "0.1.2"}`)
	require.NoError(t, os.Symlink(writeFile(t, filepath.Join(dir, "bin/codex.js"), "#!/bin/false\n"), filepath.Join(bin, "codex")))
	a, err := Find(t.Context(), "codex")
	require.NoError(t, err)
	assert.Equal(t, "0.1.2", a.Version)
}

func TestEachObstacleGetsOneMessageWithItsCure(t *testing.T) {
	bareMachine(t, map[string]string{"npm": fakeNPM, "node": "echo v20.5.1"})
	selects := func(names string) error {
		_, err := Select(t.Context(), []string{names})
		return err
	}
	assert.EqualError(t, selects("claude,codex"), "claude, codex are not installed; run: skilltck agents install claude codex")
	assert.ErrorContains(t, selects("all"), "no agent is installed")
	assert.ErrorContains(t, selects(" , "), "name an agent")
	assert.ErrorContains(t, selects(writeFile(t, filepath.Join(t.TempDir(), "p.yaml"), minimal)), "its program mine is missing")

	for _, name := range []string{"pi", "qwen", "opencode"} {
		_, err := install(t, name)
		require.NoError(t, err)
	}
	assert.EqualError(t, selects("pi,qwen"), "pi cannot run without Node.js 22.19 or newer, and PATH has 20.5.1; install it, as with: nvm install --lts\n"+
		"qwen cannot run without Node.js 22 or newer, and PATH has 20.5.1; install it, as with: nvm install --lts")
	assert.ErrorContains(t, selects("opencode"), sandbox.HowToInstall("ripgrep"))
	twin := writeFile(t, filepath.Join(t.TempDir(), "p.yaml"), strings.NewReplacer("name: mine", "name: pi", "[mine,", "[npm,").Replace(minimal))
	assert.ErrorContains(t, selects("pi,"+twin), "two agents are named pi")

	for name, want := range map[string]string{"crush": "needs micromamba, mamba or conda", "vibe": "needs Python 3.12 or newer", "claude": "has no program claude", twin: "no install key"} {
		_, err := install(t, name)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFailedInstallIsNotUsed(t *testing.T) {
	bareMachine(t, map[string]string{"npm": fakeNPM + "\necho 'E404 not found' >&2; exit 1"})
	_, err := install(t, "pi")
	assert.ErrorContains(t, err, "E404 not found")
	_, err = Find(t.Context(), "pi")
	assert.ErrorContains(t, err, "pi is not installed")
}

func TestBubblewrapIsFetchedOnlyWhereItIsMissing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has bubblewrap")
	}
	bareMachine(t, nil)
	assert.ErrorIs(t, InstallSandbox(t.Context(), nil), sandbox.ErrNotInstalled)

	bareMachine(t, map[string]string{"conda": `mkdir -p "$5/bin"; printf '#!/bin/sh\necho "$0 may not" >&2' > "$5/bin/bwrap"; chmod +x "$5/bin/bwrap"`})
	t.Setenv(sandbox.InstallVariable, t.TempDir())
	fetches := 0
	for range 2 {
		assert.ErrorContains(t, InstallSandbox(t.Context(), func() { fetches++ }), "bubblewrap/bin/bwrap may not")
	}
	assert.Equal(t, 1, fetches)
}

func TestInstallFromPyPIAndCondaForge(t *testing.T) {
	bareMachine(t, map[string]string{
		"npm":     fakeNPM,
		"python3": "echo Python 3.11.7",
		"python3.13": `[ "$1" = --version ] && exec echo Python 3.13.0
			mkdir -p "$3/bin"; printf '#!/bin/sh\n/bin/cp "$0" "${0%%/*}/vibe"' > "$3/bin/python"; chmod +x "$3/bin/python"`,
		"conda": `[ "$6 $7 $8" = "--override-channels --channel conda-forge" ] && mkdir -p "$5/bin" && cp "$0" "$5/bin/crush" && cp "$0" "$5/bin/rg"`,
	})
	for _, name := range []string{"vibe", "crush", "opencode", "copilot"} {
		_, err := install(t, name)
		require.NoError(t, err)
	}
	agents, err := Select(t.Context(), []string{"all"})
	require.NoError(t, err)
	require.Len(t, agents, 4)
	assert.FileExists(t, filepath.Join(agents[0].installDir(), unpackedDir, "file"), "copilot is unpacked once")
}
