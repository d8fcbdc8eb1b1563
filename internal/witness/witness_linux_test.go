package witness

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// watch runs a script from a thread that has the filter, and which ends with it.
func watch(t *testing.T, script string) (lines []string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	listeners, ended := make(chan int), make(chan error, 1)
	var run func()
	run = func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the first thread never ends
			defer runtime.UnlockOSThread()
			done := make(chan struct{})
			go func() { run(); close(done) }()
			<-done
			return
		}
		listener, _ := Install()
		listeners <- listener
		// Go waits for a child's exec without giving up its processor, so the watcher needs another.
		cmd := exec.Command("/bin/sh", "-c", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=/nowhere:" + os.Getenv("PATH")}
		ended <- cmd.Run()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	go run()
	listener := <-listeners
	if listener < 0 {
		t.Skip("this kernel or container allows no witness")
	}
	log := new(Log)
	log.Watch(listener, os.Getpid(), []string{dir})()
	require.NoError(t, <-ended)
	events, complete := log.Events()
	if !complete {
		t.Skip("this container does not let us read a child's memory")
	}
	for _, e := range events {
		what := strings.TrimPrefix(e.Path, dir+"/")
		if e.Kind == Started {
			what = fmt.Sprint(e.Process.Args[1:], e.Process.Missing)
		}
		kind := []string{"started", "listed", "read", "writable", "wrote", "removed"}[e.Kind]
		lines = append(lines, path.Base(e.Process.Args[0])+" "+kind+" "+what)
	}
	return lines
}

func TestWhatAScriptDoes(t *testing.T) {
	lines := watch(t, `mkdir d; echo a > d/a; echo b >> d/a; ln -s d/a link; cat link none; ls d; mv d/a d/b; ln d/b c
		rmdir d; rm none; rm -r d; false && shred c; env not-installed x; ./none; C=tou; (${C}ch e); true`)
	assert.Subset(t, lines, []string{
		"sh wrote d/a", "sh writable d/a", "ln wrote link", "cat read d/a", "cat read link", "ls listed d", "mv wrote d/a",
		"mv wrote d/b", "ln wrote c", "rm removed d/b", "rm removed d", "not-installed started [x] true", "touch started [e] false",
	})
	assert.NotRegexp(t, `shred started|(read|removed) none|rmdir removed|none started`, strings.Join(lines, "\n"))
	assert.Equal(t, 1, strings.Count(strings.Join(lines, "\n"), "not-installed started"), "one for all of PATH")
}

func TestALogThatIsFullSaysSo(t *testing.T) {
	log := &Log{events: make([]Event, maxEvents)}
	log.Add(Event{})
	_, complete := log.Events()
	assert.False(t, complete)
	assert.Equal(t, maxEvents, log.Mark())
	assert.True(t, tooOld("5.4.0-generic"))
}
