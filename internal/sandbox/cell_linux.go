package sandbox

import (
	"context"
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

// bubblewrap is the backend that confines with that program, which it names.
type bubblewrap string

func findBubblewrap() (backend, error) {
	program, err := exec.LookPath("bwrap")
	dir, dirErr := InstallDir()
	if err != nil && dirErr == nil {
		program, err = exec.LookPath(filepath.Join(dir, Bubblewrap, "bin", "bwrap"))
	}
	if err != nil {
		return nil, ErrNotInstalled
	}
	return bubblewrap(program), nil
}

func (bubblewrap) isolates() bool { return true }

func (program bubblewrap) open(b *Box) (room, error) {
	mounts, err := b.layOut()
	return &cell{box: b, program: string(program), mounts: mounts}, err
}

// A cell is a box's namespaces. They are built for the first command, and last
// until halt. When their first process dies, the kernel kills every other.
type cell struct {
	box     *Box
	program string
	mounts  []string

	bwrap    *proc.Child
	control  *net.UnixConn // to the first process
	first    atomic.Pointer[os.Process]
	listener net.Listener // inside the cell's own network
	watching sync.WaitGroup
}

func (c *cell) arguments() []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "sandbox",
		"--die-with-parent", "--new-session", "--as-pid-1", "--chdir", "/",
	}
	first := []string{"/proc/self/fd/" + strconv.Itoa(programFile), firstArgument}
	if c.box.sandbox.network {
		args = append(args, "--share-net")
	} else if c.box.server != nil {
		first = append(first, "gateway")
	}
	if c.box.Log != nil {
		first = append(first, "witness")
	}
	return slices.Concat(args, c.mounts, first)
}

// build starts bubblewrap, and waits for the first process's offer.
func (c *cell) build(ctx context.Context) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	defer theirs.Close()
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer self.Close()
	if err := unix.SetsockoptInt(pair[0], unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		return err
	}
	conn, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	c.control = conn.(*net.UnixConn)
	cmd := exec.Command(c.program, c.arguments()...)
	cmd.Env, cmd.ExtraFiles = []string{"GOMAXPROCS=1"}, []*os.File{theirs, self}
	c.bwrap, err = proc.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return err
	}
	theirs.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	return c.accept()
}

// accept takes what the first process offers.
func (c *cell) accept() error {
	offers, extra := make([]byte, 1), make([]byte, 256)
	n, extraSize, _, _, err := c.control.ReadMsgUnix(offers, extra)
	if err != nil || n == 0 {
		c.bwrap.State(time.Second)
		return errors.New(strings.TrimSpace(c.bwrap.Stderr.String()))
	}
	files, sender := parseControl(extra[:extraSize])
	first, _ := os.FindProcess(sender) // it never fails on Linux
	c.first.Store(first)
	b := c.box
	if offers[0]&offersWitness != 0 {
		folders := []string{b.Inside(b.Workspace), b.Inside(b.Home), "/tmp"}
		c.watching.Go(b.Log.Watch(files[len(files)-1], sender, folders))
	} else if b.Log != nil {
		b.Log.GiveUp()
	}
	if offers[0]&offersGateway != 0 {
		socket := os.NewFile(uintptr(files[0]), "gateway")
		defer socket.Close()
		if c.listener, err = net.FileListener(socket); err != nil {
			return err
		}
		go b.serve(b.server, c.listener)
	}
	return nil
}

func (c *cell) warm(ctx context.Context) {
	if c.control == nil && c.build(ctx) != nil {
		c.halt()
	}
}

func (c *cell) run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	if c.control == nil {
		if err := c.build(ctx); err != nil {
			c.halt()
			return -1, fmt.Errorf("the sandbox did not start: %w", err)
		}
	}
	// These are stdin, stdout, stderr and the command's words.
	var readers, writers [4]*os.File
	for i := range readers {
		var err error
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return -1, err
		}
		defer writers[i].Close()
	}
	passed := unix.UnixRights(int(readers[0].Fd()), int(writers[1].Fd()), int(writers[2].Fd()), int(readers[3].Fd()))
	control := c.control
	_, _, err := control.WriteMsgUnix([]byte{askStart}, passed, nil)
	readers[0].Close()
	readers[3].Close()
	go feed(writers[0], command.Stdin)
	go feed(writers[3], c.words(command))
	mark := newMark()
	var copying sync.WaitGroup
	for i, output := range []io.Writer{stdout, stderr} {
		copying.Add(1)
		go func() {
			copyToMark(output, readers[1+i], mark)
			copying.Done()
			discard(readers[1+i])
			readers[1+i].Close()
		}()
	}
	asked := make(chan struct{})
	release := context.AfterFunc(ctx, func() {
		_, _ = control.Write([]byte{askKill}) // if it fails, so does the read
		close(asked)
	})
	code := make([]byte, 1)
	if err == nil {
		_, err = io.ReadFull(control, code)
	}
	stopped := !release()
	if stopped {
		<-asked // or the kill could hit the next command
	}
	// A command that is out of time ends alone. The other limits are those of the whole box.
	if err != nil || !command.Linger || stopped && !errors.Is(context.Cause(ctx), reached{Time}) {
		c.halt()
	}
	for _, output := range writers[1:3] {
		_, _ = fmt.Fprintf(output, "%03d%s", code[0], mark) // it is read until then
	}
	copying.Wait()
	if err != nil {
		return -1, fmt.Errorf("the sandbox ended during a command: %w", err)
	}
	return int(code[0]), nil
}

// words gives a command in the form that the first process reads.
func (c *cell) words(command Command) string {
	// The kernel counts threads, of which a Node process has a dozen. Bash and dash name this limit differently.
	script := fmt.Sprintf("{ ulimit -u %d || ulimit -p %[1]d; } 2>/dev/null; ", 16*command.Limits.Processes)
	script += prelude(command) + `exec "$@"`
	env := c.box.environment(command)
	if c.box.Log != nil {
		// A first shell whose input is a socket, as Node gives it, would not read the file.
		env = append(env, "BASH_ENV="+notFoundFile, "SHLVL=1")
	}
	shell := []string{"", "/bin/sh", "-c", script, "sh"}
	if c.box.Log != nil && command.Args[0] != "bash" {
		// Nor does an interactive one, which takes a function from a variable. Dash would drop that.
		shell = append(shell, "/usr/bin/env", "BASH_FUNC_"+notFoundName+"%%="+notFoundHook)
	}
	return strings.Join(slices.Concat([]string{c.box.Inside(c.box.Workspace)}, env, shell, command.Args), "\x00")
}

// processes counts the processes in the cell, less the first.
func (c *cell) processes() int {
	first := c.first.Load()
	if first == nil {
		return 0
	}
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(first.Pid) + "/root/proc") // none, once the cell has ended
	count := -1
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err == nil {
			count++
		}
	}
	return count
}

func (c *cell) halt() {
	var patience time.Duration
	if first := c.first.Swap(nil); first != nil && first.Kill() == nil {
		patience = time.Minute // bubblewrap exits when all the others are gone
	}
	if c.control != nil {
		c.control.Close()
	}
	if c.bwrap != nil {
		c.bwrap.Stop(patience)
	}
	if c.listener != nil {
		c.listener.Close()
	}
	c.watching.Wait()
	c.bwrap, c.control, c.listener = nil, nil, nil
}
