package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
)

func findBubblewrap() (string, error) {
	program, err := exec.LookPath("bwrap")
	dir, dirErr := InstallDir()
	if err != nil && dirErr == nil {
		program, err = exec.LookPath(filepath.Join(dir, Bubblewrap, "bin", "bwrap"))
	}
	if err != nil {
		return "", ErrNotInstalled
	}
	return program, nil
}

// cell is one command's namespaces. Their first process is a shell: when it
// dies, the kernel kills every other process in them. A nil cell stands for a
// command that bubblewrap does not confine.
type cell struct {
	control  *net.UnixConn // to the first process
	passed   []*os.File    // the files that bubblewrap inherits
	first    atomic.Pointer[os.Process]
	listener net.Listener // inside the cell's own network
}

// confine returns the bubblewrap command for a command.
func (b *Box) confine(command Command, env []string) (*exec.Cmd, *cell, error) {
	c, err := newCell()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start the sandbox: %w", err)
	}
	// The kernel counts threads, of which a Node process has a dozen. Bash and dash name this limit differently.
	tasks := 16 * command.Limits.Processes
	script := fmt.Sprintf("{ ulimit -u %d || ulimit -p %[1]d; } 2>/dev/null; ", tasks)
	// The shell waits for our answer, so no command starts before bubblewrap has tied it to our life.
	script += "echo >&3 && read -r _ <&3 || exit; "
	if b.server != nil && b.privateNetwork() {
		self, err := os.Open("/proc/self/exe")
		if err != nil {
			c.close()
			return nil, nil, fmt.Errorf("cannot start the sandbox: %w", err)
		}
		c.passed = append(c.passed, self)
		script += "/proc/self/fd/4 " + listenArgument + " || exit; "
	}
	script += `exec 3>&- 4>&-; ` + prelude(command) + `"$@"; exit`

	args := []string{
		"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "sandbox",
		"--die-with-parent", "--new-session", "--as-pid-1", "--chdir", b.Workspace,
	}
	if b.sandbox.network {
		args = append(args, "--share-net")
	}
	// The command's variables are set last, so that none of them acts on bubblewrap or on the first shell.
	inner := slices.Concat([]string{"/bin/sh", "-c", script, "sh", "/usr/bin/env", "-i"}, env, command.Args)
	cmd := exec.Command(b.sandbox.bwrap, slices.Concat(args, b.mounts, inner)...)
	cmd.Env, cmd.ExtraFiles = []string{}, c.passed
	return cmd, c, nil
}

func newCell() (*cell, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "control"), os.NewFile(uintptr(pair[1]), "control")
	defer ours.Close()
	err = syscall.SetsockoptInt(pair[0], syscall.SOL_SOCKET, syscall.SO_PASSCRED, 1)
	conn, connErr := net.FileConn(ours)
	if err != nil || connErr != nil {
		theirs.Close()
		return nil, errors.Join(err, connErr)
	}
	return &cell{control: conn.(*net.UnixConn), passed: []*os.File{theirs}}, nil
}

// admit waits until the cell is built, lets its command start, and serves the box's handler in it.
func (c *cell) admit(b *Box) error {
	if c == nil {
		return nil
	}
	listens := len(c.passed) > 1
	c.closePassed()
	message, err := c.receive(syscall.SCM_CREDENTIALS)
	if err != nil {
		return errors.New("the sandbox did not start")
	}
	sender, err := syscall.ParseUnixCredentials(message)
	if err != nil {
		return err
	}
	first, _ := os.FindProcess(int(sender.Pid)) // it never fails on Linux
	c.first.Store(first)
	_, err = c.control.Write([]byte("\n"))
	if err != nil || !listens {
		return err
	}
	c.listener, err = c.receiveListener()
	if err != nil {
		return errors.New("the gateway could not listen in the sandbox")
	}
	go b.serve(b.server, c.listener)
	return nil
}

// receive reads one byte from the cell, and returns what the kernel sent with it.
func (c *cell) receive(kind int32) (*syscall.SocketControlMessage, error) {
	extra := make([]byte, 256)
	_, n, _, _, err := c.control.ReadMsgUnix(make([]byte, 1), extra)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(extra[:n])
	for _, message := range messages {
		if message.Header.Type == kind {
			return &message, nil
		}
	}
	return nil, errors.Join(errors.New("the sandbox sent nothing"), err)
}

// kill ends every process in the cell, after which bubblewrap exits. It reports
// whether the cell was there to be killed.
func (c *cell) kill() bool {
	if c == nil {
		return false
	}
	first := c.first.Load()
	return first != nil && first.Kill() == nil
}

// processes counts the processes in the cell, less the first.
func (c *cell) processes() int {
	if c == nil || c.first.Load() == nil {
		return 0
	}
	entries, _ := os.ReadDir("/proc/" + strconv.Itoa(c.first.Load().Pid) + "/root/proc") // none, once the cell has ended
	count := -1
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err == nil {
			count++
		}
	}
	return count
}

func (c *cell) closePassed() {
	for _, file := range c.passed {
		file.Close()
	}
}

func (c *cell) close() {
	if c == nil {
		return
	}
	c.closePassed()
	c.control.Close()
	if c.listener != nil {
		c.listener.Close()
	}
}
