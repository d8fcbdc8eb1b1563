//go:build unix

package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// The tests in this file need only Go and a shell. Those of confinement need
// bubblewrap, and are in confined_test.go.

func newBox(t testing.TB, options Options, read ...string) *Box {
	t.Helper()
	sb, err := newUnproven(t.Context(), options, runtime.GOOS)
	require.NoError(t, err)
	box, err := sb.Box(read...)
	require.NoError(t, err)
	t.Cleanup(func() { box.Close() })
	return box
}

func shell(t testing.TB, box *Box, script string, limits Limits) Result {
	t.Helper()
	result, err := box.Run(t.Context(), Command{Args: []string{"sh", "-c", script}, Limits: limits})
	require.NoError(t, err)
	return result
}

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func TestEveryMode(t *testing.T) {
	for _, mode := range []string{None, "env WRAPPED=1"} {
		t.Run(mode, func(t *testing.T) { testMode(t, mode) })
	}
}

// testMode checks what holds whether or not a command is confined.
func testMode(t *testing.T, mode string) {
	t.Setenv("CANARY_API_KEY", "canary")
	box := newBox(t, Options{Mode: mode})

	result := shell(t, box, `pwd; echo "$HOME"; echo "[$CANARY_API_KEY$WRAPPED]"; echo kept > file; echo oops >&2; exit 3`, Limits{})
	assert.Equal(t, Result{Stdout: box.Workspace + "\n" + box.Home + "\n[]\n", Stderr: "oops\n", ExitCode: 3}, result)
	assert.Equal(t, "exited with code 3: oops", result.Describe())

	result, err := box.Run(t.Context(), Command{
		Args: []string{"sh", "-c", `cat file; echo "$OWN" >&2; cat; echo "$0"`, "$(a) 'b'"}, Env: []string{"OWN=own"}, Stdin: "input\n", MergeOutput: true,
	})
	require.NoError(t, err)
	assert.Equal(t, Result{Stdout: "kept\nown\ninput\n$(a) 'b'\n"}, result, "files last from one command to the next, and arguments stay text")

	result, err = box.Run(t.Context(), Command{Args: []string{"no-such-program"}})
	require.NoError(t, err)
	assert.Equal(t, 127, result.ExitCode)

	result = shell(t, box, `echo start; yes é | head -c 300000; echo end`, Limits{Output: 21})
	assert.Regexp(t, `^start\né\n(é)?\n\[\d+ bytes left out\]\n[é\n]*end\n$`, result.Stdout)

	result = shell(t, box, `sleep 600`, Limits{Time: 50 * time.Millisecond})
	assert.Equal(t, Result{ExitCode: -1, Stop: Time}, result)
	assert.Equal(t, "was stopped at its limit on time", result.Describe())

	assert.Equal(t, Output, shell(t, box, `cat /dev/zero`, Limits{}).Stop)
	assert.Equal(t, Files, shell(t, box, `cat /dev/zero > big`, Limits{Bytes: 1 << 20}).Stop)
	info, err := os.Stat(filepath.Join(box.Workspace, "big"))
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(3<<20))
	assert.Equal(t, Files, shell(t, box, `rm big; i=0; while [ $i -lt 99 ]; do i=$((i+1)); : > f$i; done; sleep 600`, Limits{Files: 50}).Stop)

	shell(t, box, `mkdir -p locked/in; chmod 0 locked/in locked`, Limits{})
	require.NoError(t, box.Close())
	assert.NoDirExists(t, box.Workspace)
}

func TestTheEndOfTheContextEndsTheCommand(t *testing.T) {
	box := newBox(t, Options{Mode: None})
	ctx, cancel := context.WithCancelCause(t.Context())
	enough := errors.New("enough")
	go func() {
		for !filetree.Exists(filepath.Join(box.Workspace, "started")) {
			time.Sleep(5 * time.Millisecond)
		}
		cancel(enough)
	}()
	result, err := box.Run(ctx, Command{Args: []string{"sh", "-c", "echo so far; : > started; sleep 600"}})
	assert.ErrorIs(t, err, enough)
	assert.Equal(t, Result{Stdout: "so far\n", ExitCode: -1}, result)
}

func TestServeListensOnLoopbackUntilTheBoxIsClosed(t *testing.T) {
	box := newBox(t, Options{Mode: None})
	url, err := box.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "model") }))
	require.NoError(t, err)
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	assert.Equal(t, "model", string(body))
	assert.True(t, strings.HasPrefix(url, "http://127.0.0.1:"), url)
}

func TestThereIsNoSilentFallback(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap can be taken away")
	}
	t.Setenv("PATH", t.TempDir())
	t.Setenv(InstallVariable, t.TempDir())
	_, err := New(t.Context(), Options{})
	assert.ErrorIs(t, err, ErrUnavailable)
	assert.ErrorContains(t, err, "--sandbox none")

	t.Setenv("PATH", filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "bwrap"), "#!/bin/sh\necho 'bwrap: no permissions' >&2; exit 1\n")))
	_, err = New(t.Context(), Options{Mode: Auto})
	assert.ErrorIs(t, err, ErrUnavailable)
}

func TestAFaultyWrapperIsRefused(t *testing.T) {
	for mode, want := range map[string]string{
		"nonee":   "is not auto, none or a command that is installed",
		"env 'x":  "never closed",
		"true":    "the trial did not finish",
		"false x": "exited with code 1",
	} {
		_, err := New(t.Context(), Options{Mode: mode})
		assert.ErrorContains(t, err, want, mode)
		assert.NotErrorIs(t, err, ErrUnavailable, "only auto may be replaced by a caller")
	}
}

func TestAWrapperIsToldWhatToShare(t *testing.T) {
	t.Setenv("CANARY_API_KEY", "canary")
	wrapper := writeFile(t, filepath.Join(t.TempDir(), "wrap"), `#!/bin/sh
while [ "$1" != -- ]; do echo "$1$CANARY_API_KEY"; shift; done; shift; exec "$@"`)
	one, two := t.TempDir(), t.TempDir()
	box := newBox(t, Options{Mode: wrapper + " box={box} in={workspace} ro={read} --"}, one, two)
	lines := strings.Fields(shell(t, box, "true", Limits{}).Stdout)
	assert.Subset(t, lines, []string{"box=" + filepath.Dir(box.Workspace), "in=" + box.Workspace, "ro=" + one, "ro=" + two})
}

func TestTheHomeFolderIsNeverMadeReadable(t *testing.T) {
	above := t.TempDir()
	home := filepath.Dir(writeFile(t, filepath.Join(above, "me/preset.yaml"), ""))
	t.Setenv("HOME", home)
	for _, dir := range []string{home, above} {
		_, err := (&Sandbox{}).Box(dir)
		assert.ErrorContains(t, err, "your home folder")
	}
}

func TestNeedsIsAProgramsOwnFilesAndNoMore(t *testing.T) {
	dir := t.TempDir()
	link := func(from, to string) string {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, from)), 0o755))
		require.NoError(t, os.Symlink(to, filepath.Join(dir, from)))
		return filepath.Join(dir, from)
	}
	for _, file := range []string{"local/share/secret", "local/bin/other", "local/share/native/1.0", "py/bin/python3.12", "py/lib/os.py", "venv/pyvenv.cfg", "venv/lib/x.py"} {
		writeFile(t, filepath.Join(dir, file), "")
	}
	writeFile(t, filepath.Join(dir, "local/lib/node_modules/cli/main.js"), "#!/usr/bin/env node\n")
	link("venv/bin/python", filepath.Join(dir, "py/bin/python3.12"))

	for program, want := range map[string][]string{
		link("local/bin/native", "../share/native/1.0"):                                  {"local/bin/native", "local/share/native/1.0"},
		link("local/bin/cli", "../lib/node_modules/cli/main.js"):                         {"local/bin/cli", "local/lib/node_modules"},
		writeFile(t, filepath.Join(dir, "venv/bin/tool"), "#!"+dir+"/venv/bin/python\n"): {"py/bin", "py/lib", "venv/bin", "venv/lib", "venv/pyvenv.cfg"},
	} {
		paths, err := readable(Needs(program))
		require.NoError(t, err)
		assert.Equal(t, strings.Join(want, " "), strings.ReplaceAll(strings.Join(paths, " "), dir+"/", ""))
	}
}

func TestAShimIsAskedForItsProgram(t *testing.T) {
	dir := t.TempDir()
	node := writeFile(t, filepath.Join(dir, "versions/22/bin/node"), "#!/bin/sh\necho real\n")
	writeFile(t, filepath.Join(dir, "shims/node"), "#!/bin/sh\necho "+node+"\n")
	t.Setenv("PATH", filepath.Join(dir, "shims"))
	assert.Equal(t, "real\n", shell(t, newBox(t, Options{Mode: None}), "node", Limits{}).Stdout)
}

func testLinger(t *testing.T, mode string) {
	box := newBox(t, Options{Mode: mode})
	run := func(script string, limits Limits) Result {
		result, err := box.Run(t.Context(), Command{Args: []string{"sh", "-c", script}, Linger: true, MergeOutput: true, Limits: limits})
		require.NoError(t, err)
		return result
	}
	server := "mkfifo in out; while read word < in; do echo noise; echo $word back > out; done & printf started; exit 3"
	assert.Equal(t, Result{Stdout: "started", ExitCode: 3}, run(server, Limits{}))
	assert.Equal(t, Time, run("sleep 600", Limits{Time: 50 * time.Millisecond}).Stop)
	assert.Equal(t, "there back\n", run("echo there > in; cat out", Limits{}).Stdout)
	box.Halt()
	unread := func() bool { return run("echo there > in", Limits{Time: 200 * time.Millisecond}).Stop == Time }
	assert.Eventually(t, unread, time.Minute, 10*time.Millisecond)
}

func TestAProcessCanLingerUntilTheBoxIsHalted(t *testing.T) {
	testLinger(t, None)
}
