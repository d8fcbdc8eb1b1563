//go:build acceptance && linux

package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests need bubblewrap, so .ci/checks/sandbox.sh runs them. They touch only
// canary files and servers of their own. Each attempt is also made unconfined,
// where it must succeed: otherwise its failure would show nothing.

func TestConfinedMode(t *testing.T) { testMode(t, Auto) }

func TestAProcessCanLingerInACell(t *testing.T) { testLinger(t, Auto) }

func TestCanaryFilesAreOutOfReach(t *testing.T) {
	home, repository, programs := t.TempDir(), t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(home, ".claude/credentials.json"), "canary")
	writeFile(t, filepath.Join(repository, ".git/HEAD"), "")
	writeFile(t, filepath.Join(repository, "tests/test-sorter.md"), "canary")
	writeFile(t, filepath.Join(programs, "tool"), "readable")
	t.Setenv("HOME", home)
	t.Chdir(repository)
	green := newBox(t, Options{})
	writeFile(t, filepath.Join(green.Workspace, "skills/sorter/SKILL.md"), "canary")

	attempts := map[string]string{
		"the user's home":         "grep canary " + home + "/.claude/credentials.json",
		"the test file":           "grep canary " + repository + "/tests/test-sorter.md",
		"the other arm's skill":   "grep canary " + green.Workspace + "/skills/sorter/SKILL.md",
		"through a symlink":       "ln -sf " + home + "/.claude link && grep canary link/credentials.json",
		"through our process":     fmt.Sprintf("grep canary /proc/%d/cwd/tests/test-sorter.md", os.Getpid()),
		"writing a readable path": "echo changed >> " + programs + "/tool",
		"writing beside the box":  "echo new > ../beside",
		"writing in the home":     "echo new > " + home + "/new && test -f " + home + "/.claude/credentials.json",
	}
	confined, unconfined := newBox(t, Options{}, programs), newBox(t, Options{Mode: None})
	for what, script := range attempts {
		assert.NotZero(t, shell(t, confined, script, Limits{}).ExitCode, what)
	}
	assert.Equal(t, "readable", shell(t, confined, "cat "+programs+"/tool", Limits{}).Stdout)
	shell(t, confined, "mkdir -p "+home+" && echo new > "+home+"/new", Limits{})
	assert.NoFileExists(t, filepath.Join(home, "new"))
	for what, script := range attempts {
		assert.Zero(t, shell(t, unconfined, script, Limits{}).ExitCode, what)
	}
}

func TestARepositoryInAReadableFolderIsCovered(t *testing.T) {
	outer := t.TempDir()
	writeFile(t, filepath.Join(outer, "repository/.git/HEAD"), "")
	writeFile(t, filepath.Join(outer, "repository/tests/test.md"), "canary\n")
	writeFile(t, filepath.Join(outer, "repository/agent/main.sh"), "agent\n")
	writeFile(t, filepath.Join(outer, "tool"), "tool\n")
	t.Chdir(filepath.Join(outer, "repository/tests"))
	box := newBox(t, Options{}, outer, filepath.Join(outer, "repository/agent"))
	result := shell(t, box, "cd "+outer+"; cat tool repository/tests/test.md repository/agent/main.sh", Limits{})
	assert.Equal(t, "tool\nagent\n", result.Stdout)
}

func TestOneCommandCannotRedirectTheMountsOfTheNext(t *testing.T) {
	programs := t.TempDir()
	box := newBox(t, Options{}, programs)
	for _, dir := range []string{filepath.Dir(programs), filepath.Dir(box.Workspace)} {
		assert.NotZero(t, shell(t, box, "mv "+dir+" /tmp/moved", Limits{}).ExitCode, dir)
	}
	shell(t, box, "echo kept > /tmp/file", Limits{})
	assert.Equal(t, "kept\n", shell(t, box, "cat /tmp/file", Limits{}).Stdout)
}

// TestHelper is the other process of some tests. With a key in its environment, it
// runs the script in a box, or else fetches an address.
func TestHelper(t *testing.T) {
	if script := os.Getenv("HELPER_SCRIPT"); script != "" {
		fmt.Print(shell(t, newBox(t, Options{Mode: os.Getenv("HELPER_MODE")}), script, Limits{}).Stdout)
	}
	if address := os.Getenv("HELPER_FETCH"); address != "" {
		network, address, _ := strings.Cut(address, " ")
		dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial(network, address) }
		response, err := (&http.Client{Transport: &http.Transport{DialContext: dial}}).Get("http://canary/")
		require.NoError(t, err)
		defer response.Body.Close()
		_, _ = io.Copy(os.Stdout, response.Body)
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func helper(t *testing.T, mode, script string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), self(t), "-test.run=^TestHelper$")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "HELPER_MODE=" + mode, "HELPER_SCRIPT=" + script, "CANARY_API_KEY=canary-key"}
	return cmd
}

func TestTheKeyIsNotInAnyVisibleProcess(t *testing.T) {
	// Unconfined, the script looks only at its parent, which is the helper.
	out, err := helper(t, None, "cat /proc/$PPID/environ").Output()
	require.NoError(t, err)
	assert.Contains(t, string(out), "canary-key")

	out, err = helper(t, Auto, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; ls -l /proc/[0-9]*/fd").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(out), "canary-key")
	assert.Contains(t, string(out), "pipe:")
	assert.NotRegexp(t, `-> (socket:|.*\.test)`, string(out), "neither our program nor the way to us stays open")
}

func TestOnlyTheGatewayCanBeReached(t *testing.T) {
	var hits atomic.Int32
	canary := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { hits.Add(1); fmt.Fprint(w, "canary") })
	server := httptest.NewServer(canary)
	defer server.Close()
	addresses := []string{"tcp " + server.Listener.Addr().String()}
	for _, name := range []string{"@skilltck-" + rand.Text(), filepath.Join(t.TempDir(), "s")} {
		listener, err := net.Listen("unix", name)
		require.NoError(t, err)
		defer listener.Close()
		go func() { _ = http.Serve(listener, canary) }()
		addresses = append(addresses, "unix "+name)
	}
	fetch := func(options Options, addresses ...string) (bodies []string) {
		box := newBox(t, options, self(t))
		url, err := box.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "gateway") }))
		require.NoError(t, err)
		for _, address := range append(addresses, "tcp "+strings.TrimPrefix(url, "http://")) {
			result, err := box.Run(t.Context(), Command{Args: []string{self(t), "-test.run=^TestHelper$"}, Env: []string{"HELPER_FETCH=" + address}})
			require.NoError(t, err)
			if body, _, ok := strings.Cut(result.Stdout, "PASS"); ok {
				bodies = append(bodies, body)
			}
		}
		return bodies
	}
	assert.Equal(t, []string{"gateway"}, fetch(Options{}, addresses...))
	assert.Zero(t, hits.Load())
	assert.Equal(t, []string{"canary", "gateway"}, fetch(Options{AllowNetwork: true}, addresses[0]))
	assert.Equal(t, []string{"canary", "canary", "canary", "gateway"}, fetch(Options{Mode: None}, addresses...))
}

// sleeper returns a command that leaves its session and sleeps, and a function that counts its copies.
func sleeper() (script string, alive func() int) {
	seconds := fmt.Sprintf("600.%d", time.Now().UnixNano())
	return "(setsid sleep " + seconds + " >/dev/null 2>&1 &); ", func() int {
		count := 0
		paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range paths {
			if line, _ := os.ReadFile(path); string(line) == "sleep\x00"+seconds+"\x00" {
				count++
			}
		}
		return count
	}
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	for _, end := range []string{"exit", "cancel"} {
		box := newBox(t, Options{})
		script, alive := sleeper()
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan struct{})
		go func() {
			_, _ = box.Run(ctx, Command{Args: []string{"sh", "-c", script + "until [ -e exit ]; do sleep 0.02; done"}})
			close(done)
		}()
		require.Eventually(t, func() bool { return alive() == 1 }, time.Minute, 20*time.Millisecond)
		writeFile(t, filepath.Join(box.Workspace, end), "")
		if end == "cancel" {
			cancel()
		}
		<-done
		cancel()
		assert.Zero(t, alive(), "Run returns only when all are gone, after %s", end)
	}
}

func TestNothingOutlivesOurBeingKilled(t *testing.T) {
	script, alive := sleeper()
	cmd := helper(t, Auto, script+"sleep 600")
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return alive() == 1 }, time.Minute, 20*time.Millisecond)
	require.NoError(t, cmd.Process.Kill())
	assert.Error(t, cmd.Wait())
	assert.Eventually(t, func() bool { return alive() == 0 }, time.Minute, 20*time.Millisecond)
}

func TestTooManyProcessesEndTheCommand(t *testing.T) {
	script, alive := sleeper()
	result := shell(t, newBox(t, Options{}), strings.Repeat(script, 30)+"sleep 600", Limits{Processes: 20})
	assert.Equal(t, Processes, result.Stop)
	assert.Zero(t, alive())
}

func TestACommandHasNoPrivileges(t *testing.T) {
	result := shell(t, newBox(t, Options{}), "id -un; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status | xargs", Limits{})
	assert.Equal(t, "user\nCapEff: 0000000000000000 NoNewPrivs: 1\n", result.Stdout)
}

func TestTheUserCanMakeAProgramReadable(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "bin/mytool"), "#!/bin/sh\necho mine\n")
	t.Setenv("PATH", filepath.Join(dir, "bin")+":"+os.Getenv("PATH"))
	assert.Equal(t, 127, shell(t, newBox(t, Options{}), "mytool", Limits{}).ExitCode)
	t.Setenv(ReadVariable, dir)
	assert.Equal(t, "mine\n", shell(t, newBox(t, Options{}), "mytool", Limits{}).Stdout)
}

// BenchmarkWitness sets 1,000 starts of a program under the witness against the same with none.
func BenchmarkWitness(b *testing.B) {
	bare, watched := newBox(b, Options{}), newBox(b, Options{})
	watched.Witness()
	require.NotNil(b, watched.Log)
	took := map[*Box]time.Duration{}
	for b.Loop() {
		for _, box := range []*Box{bare, watched} {
			start := time.Now()
			shell(b, box, "for i in $(seq 1000); do cat /dev/null; done", Limits{})
			took[box] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[watched])/float64(took[bare]), "x-bare")
}

// BenchmarkStart compares one shell command in a box with the same command bare.
func BenchmarkStart(b *testing.B) {
	box := newBox(b, Options{})
	var bare, confined time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, exec.Command("sh", "-c", "true").Run())
		bare += time.Since(start)
		start = time.Now()
		shell(b, box, "true", Limits{})
		confined += time.Since(start)
	}
	b.ReportMetric(float64((confined-bare).Microseconds())/1000/float64(b.N), "ms-added")
	b.ReportMetric(float64(confined)/float64(bare), "x-bare")
}
