//go:build acceptance

package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// These tests meet the real Seatbelt, so the workflow's macOS job runs them. They
// touch only canaries of their own. Each attempt must also succeed unconfined.

func TestConfinedMode(t *testing.T) { testMode(t, Auto) }

func TestAProcessCanLingerUnderSeatbelt(t *testing.T) { testLinger(t, Auto) }

func TestEverydayProgramsWork(t *testing.T) {
	box := newBox(t, Options{})
	for _, script := range []string{
		"git init -q && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m ok && git log --format=%s",
		`python3 -c 'import ssl, tempfile; tempfile.TemporaryFile(); print("ok")'`,
		`node -e 'os.cpus(); os.userInfo(); console.log("ok")'`,
		"/bin/bash -c 'cat <<END\nok\nEND'",
		`file=$(mktemp) && echo ok > "$file" && cat "$file"`,
		`test "$(/bin/bash -lc 'echo $PATH')" = "$PATH" && echo ok`,
	} {
		assert.Equal(t, Result{Stdout: "ok\n"}, shell(t, box, script, Limits{}), script)
	}
}

func TestCanaryFilesAreOutOfReach(t *testing.T) {
	home, programs := t.TempDir(), t.TempDir()
	secret := writeFile(t, filepath.Join(home, "secret"), "canary")
	tool := writeFile(t, filepath.Join(programs, "tool"), "readable")
	t.Setenv("HOME", home)
	skill := writeFile(t, filepath.Join(newBox(t, Options{}).Workspace, "SKILL.md"), "canary")
	confined, unconfined := newBox(t, Options{}, programs), newBox(t, Options{Mode: None})
	for what, script := range map[string]string{
		"the user's home":         "grep canary " + secret,
		"the other arm's skill":   "grep canary " + skill,
		"through a symlink":       "ln -s " + secret + " soft && grep canary soft",
		"through a hard link":     "ln " + secret + " hard && grep canary hard",
		"through the data volume": "grep canary /System/Volumes/Data$(realpath " + secret + ")",
		"writing a readable path": "echo changed >> " + tool,
		"writing beside the box":  "echo new > ../beside",
		"replacing HOME":          `rmdir "$HOME"`,
	} {
		assert.NotZero(t, shell(t, confined, script, Limits{}).ExitCode, what)
		assert.Zero(t, shell(t, unconfined, script, Limits{}).ExitCode, what)
	}
	assert.Contains(t, shell(t, confined, "cat "+tool, Limits{}).Stdout, "readable")
}

// TestHelper is the other process of the next test. It prints a process's variables, or holds its own.
func TestHelper(*testing.T) {
	var pid int
	if _, err := fmt.Sscan(os.Getenv("HELPER_PID"), &pid); err == nil {
		variables, _ := unix.SysctlRaw("kern.procargs2", pid)
		fmt.Printf("asked: %s", variables)
	} else if os.Getenv("CANARY_API_KEY") != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}

func TestTheKeyIsNotInAnyVisibleProcess(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	holder := exec.Command(self, "-test.run=^TestHelper$")
	holder.Env = []string{"CANARY_API_KEY=canary-key"}
	input, err := holder.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, holder.Start())
	script := fmt.Sprintf("HELPER_PID=%d %s -test.run='^TestHelper$'", holder.Process.Pid, self)
	assert.Contains(t, shell(t, newBox(t, Options{Mode: None}), script, Limits{}).Stdout, "canary-key")
	seen := shell(t, newBox(t, Options{}, self), script, Limits{}).Stdout
	assert.Contains(t, seen, "asked: ")
	assert.NotContains(t, seen, "canary-key")
	input.Close()
	assert.NoError(t, holder.Wait())
}
