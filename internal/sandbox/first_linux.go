package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilltck/conformance/internal/witness"
)

// The first process of a cell is our own program, with this argument. It hands
// out what only a process of the cell can make, and then runs commands.
const firstArgument = "--skilltck-sandbox"

// What the first process inherits.
const (
	controlFile = 3
	programFile = 4
)

// A message is what passes the control socket. The first process sends one with the
// gateway's socket and the witness's listener, if it has them. After that it is sent
// the pipes of each command, and answers with the exit code.
type message struct {
	value  byte
	files  []int
	sender int // its process, as the receiver knows it
}

// witnessing is the value of a first message whose last file is the witness's listener.
const witnessing = 1

// A command's pipes are its stdin, stdout and stderr, and these.
const (
	wordsPipe = 3 // has its folder, its variables, an empty word and its arguments
	killPipe  = 4 // any text in it ends the command's process group
	pipes     = 5
)

func send(socket *os.File, value byte, files ...int) error {
	return unix.Sendmsg(int(socket.Fd()), []byte{value}, unix.UnixRights(files...), nil, unix.MSG_NOSIGNAL)
}

func receive(socket *os.File) (message, error) {
	value, extra := make([]byte, 1), make([]byte, 256)
	n, extraSize, _, _, err := unix.Recvmsg(int(socket.Fd()), value, extra, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receive(socket)
	}
	if n <= 0 {
		return message{}, cmp.Or(err, io.EOF)
	}
	m := message{value: value[0]}
	parts, _ := unix.ParseSocketControlMessage(extra[:extraSize]) // the kernel wrote them
	for _, part := range parts {
		if files, err := unix.ParseUnixRights(&part); err == nil {
			m.files = files
		}
		if credentials, err := unix.ParseUnixCredentials(&part); err == nil {
			m.sender = int(credentials.Pid)
		}
	}
	return m, nil
}

// This is done in init so that it works in any program, a test binary too. Init
// runs locked to one thread, which the witness's filter needs.
func init() {
	if len(os.Args) >= 2 && os.Args[1] == firstArgument {
		fmt.Fprintln(os.Stderr, serveCell())
		syscall.Exit(1) // os.Exit would make a test binary write its coverage
	}
}

// serveCell runs commands until it is killed, or nobody listens any more.
func serveCell() error {
	unix.CloseOnExec(controlFile)
	unix.Close(programFile)
	// This keeps commands from our program's file, memory and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1)) // no signal from a command ends the cell
	control := os.NewFile(controlFile, "control")
	err := offer(control)
	for err == nil {
		var command message
		if command, err = receive(control); err == nil {
			err = send(control, byte(execute(command.files)))
		}
	}
	return err
}

func offer(control *os.File) error {
	var files []int
	if slices.Contains(os.Args, "gateway") {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		address := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: privatePort}
		if err := cmp.Or(err, unix.Bind(socket, address), unix.Listen(socket, unix.SOMAXCONN)); err != nil {
			return fmt.Errorf("the gateway cannot listen: %w", err)
		}
		defer unix.Close(socket)
		files = append(files, socket)
	}
	if slices.Contains(os.Args, "witness") {
		if listener, err := witness.Install(); err == nil {
			defer unix.Close(listener)
			return send(control, witnessing, append(files, listener)...)
		}
	}
	return send(control, 0, files...)
}

// execute runs a command to its end, and returns its exit code.
func execute(pipes []int) int {
	for _, pipe := range pipes[:wordsPipe] {
		defer unix.Close(pipe)
	}
	words := os.NewFile(uintptr(pipes[wordsPipe]), "words")
	defer words.Close()
	data, _ := io.ReadAll(words) // it fails only if we are about to be killed
	env, args, _ := strings.Cut(string(data), "\x00\x00")
	dir, env, _ := strings.Cut(env, "\x00")
	pid, err := syscall.ForkExec("/bin/sh", strings.Split(args, "\x00"), &syscall.ProcAttr{
		Dir: dir, Env: strings.Split(env, "\x00"), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(pipes[0]), uintptr(pipes[1]), uintptr(pipes[2])},
	})
	kill := os.NewFile(uintptr(pipes[killPipe]), "kill")
	if err != nil {
		const cannotStart = 126
		kill.Close()
		_, _ = unix.Write(pipes[2], []byte("cannot start the command: "+err.Error()+"\n"))
		return cannotStart
	}
	go func() {
		defer kill.Close()
		if asked, _ := io.ReadAll(kill); len(asked) > 0 {
			_ = unix.Kill(-pid, unix.SIGKILL) // it may have just ended
		}
	}()
	var status unix.WaitStatus
	for ended := 0; ended != pid; {
		ended, _ = unix.Wait4(-1, &status, 0, nil) // this collects orphans too
	}
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
