package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltck/conformance/internal/base/proc"
)

// A cell is a box's namespaces, which bubblewrap builds. They last from start until
// halt. When their first process dies, the kernel kills every other.
type cell struct {
	*Box
	bwrap    *proc.Child // nil unless the cell is started
	control  *os.File    // a socket to the first process
	first    atomic.Pointer[os.Process]
	listener net.Listener // inside the cell's own network
	watching sync.WaitGroup
}

// isolate makes a cell the box's backend. It starts nothing.
func (b *Box) isolate() error {
	b.backend = &cell{Box: b}
	return b.writeSettings()
}

func (c *cell) arguments() []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
		"--hostname", "sandbox", "--die-with-parent", "--new-session", "--as-pid-1", "--chdir", "/",
	}
	first := []string{"/proc/self/fd/" + strconv.Itoa(programFile), firstArgument}
	if c.sandbox.network {
		args = append(args, "--share-net")
	}
	if c.listens() {
		first = append(first, "gateway")
	}
	if c.Log != nil {
		first = append(first, "witness")
	}
	return slices.Concat(args, c.mounts(), first)
}

func (c *cell) listens() bool { return c.server != nil && !c.sandbox.network }

func (c *cell) start(ctx context.Context) error {
	if c.bwrap != nil {
		return nil
	}
	if err := c.build(ctx); err != nil {
		c.halt()
		return fmt.Errorf("the sandbox did not start: %w", err)
	}
	return nil
}

// build starts bubblewrap with our own program as the first process.
func (c *cell) build(ctx context.Context) error {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer self.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	c.control = os.NewFile(uintptr(pair[0]), "control")
	theirs := os.NewFile(uintptr(pair[1]), "control")
	defer theirs.Close()
	if err := unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		return err
	}
	cmd := exec.Command(c.sandbox.bubblewrap, c.arguments()...)
	cmd.Env, cmd.ExtraFiles = []string{"GOMAXPROCS=1"}, []*os.File{theirs, self}
	bwrap, err := proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return err
	}
	c.bwrap = bwrap
	theirs.Close()
	defer context.AfterFunc(ctx, func() { bwrap.Stop(0) })()
	return c.accept()
}

// accept takes the gateway's socket and the witness's listener from the first process.
func (c *cell) accept() error {
	offer, err := receive(c.control)
	if err != nil {
		c.bwrap.State(time.Second)
		return errors.New(strings.TrimSpace(c.bwrap.Stderr.String()))
	}
	first, _ := os.FindProcess(offer.sender) // it never fails on Linux
	c.first.Store(first)
	if offer.value == witnessing {
		folders := []string{c.Inside(c.Workspace), c.Inside(c.Home), "/tmp"}
		c.watching.Go(c.Log.Watch(offer.files[len(offer.files)-1], offer.sender, folders))
	} else if c.Log != nil {
		c.Log.GiveUp()
	}
	if c.listens() {
		socket := os.NewFile(uintptr(offer.files[0]), "gateway")
		defer socket.Close()
		if c.listener, err = net.FileListener(socket); err != nil {
			return err
		}
		go serve(c.server, c.listener)
	}
	return nil
}

func (c *cell) run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	if err := c.start(ctx); err != nil {
		return -1, err
	}
	var readers, writers [pipes]*os.File
	for i := range pipes {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return -1, err
		}
		defer writers[i].Close()
	}
	var passed []int
	for _, end := range []*os.File{readers[0], writers[1], writers[2], readers[wordsPipe], readers[killPipe]} {
		passed = append(passed, int(end.Fd()))
		defer end.Close()
	}
	go feed(writers[0], command.Stdin)
	go feed(writers[wordsPipe], c.words(command))
	defer context.AfterFunc(ctx, func() { feed(writers[killPipe], "kill") })()
	mark := rand.Text()
	var copying sync.WaitGroup
	copying.Go(func() { copyToMark(stdout, readers[1], mark) })
	copying.Go(func() { copyToMark(stderr, readers[2], mark) })
	_ = send(c.control, 0, passed...) // if it fails, so does the next call
	exit, err := receive(c.control)
	// A command that is out of time ends alone. The other limits are those of the whole box.
	if err != nil || !command.Linger || ctx.Err() != nil && !errors.Is(context.Cause(ctx), Time) {
		c.halt()
	}
	for _, output := range writers[1:3] {
		_, _ = fmt.Fprintf(output, "%03d%s", exit.value, mark) // it is read until then
	}
	copying.Wait()
	if err != nil {
		return -1, fmt.Errorf("the sandbox ended during a command: %w", err)
	}
	return int(exit.value), nil
}

// words gives a command in the form that the first process reads.
func (c *cell) words(command Command) string {
	// The kernel counts threads, of which a Node process has a dozen. Bash and dash name this limit differently.
	script := fmt.Sprintf("{ ulimit -u %d || ulimit -p %[1]d; } 2>/dev/null; ", 16*command.Limits.Processes)
	shell := []string{"", "/bin/sh", "-c", script + prelude(command) + `exec "$@"`, "sh"}
	env := c.environment(command)
	if c.Log != nil {
		// A first shell whose input is a socket, as Node gives it, would not read the file.
		env = append(env, "BASH_ENV="+notFoundFile, "SHLVL=1")
	}
	if c.Log != nil && command.Args[0] != "bash" {
		// Nor does an interactive one, which takes a function from a variable. Dash would drop that.
		shell = append(shell, "/usr/bin/env", "BASH_FUNC_"+notFoundName+"%%="+notFoundHook)
	}
	return strings.Join(slices.Concat([]string{c.Inside(c.Workspace)}, env, shell, command.Args), "\x00")
}

// processes counts the processes in the cell, less the first.
func (c *cell) processes() int {
	first := c.first.Load()
	if first == nil {
		return 0
	}
	// There are none, once the cell has ended.
	all, _ := filepath.Glob("/proc/" + strconv.Itoa(first.Pid) + "/root/proc/[0-9]*")
	return len(all) - 1
}

func (c *cell) halt() {
	var patience time.Duration
	if first := c.first.Swap(nil); first != nil && first.Kill() == nil {
		patience = time.Minute // bubblewrap exits when all the others are gone
	}
	c.control.Close() // a nil file is no matter
	if c.bwrap != nil {
		c.bwrap.Stop(patience)
	}
	if c.listener != nil {
		c.listener.Close()
	}
	c.watching.Wait()
	c.bwrap, c.listener = nil, nil
}
