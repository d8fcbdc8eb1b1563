package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilltck/conformance/internal/witness"
)

// The first process of a cell is our own program, with this argument. It hands
// out what only a process of the cell can make, and then starts commands.
const firstArgument = "--skilltck-sandbox"

// What the first process inherits.
const (
	controlFile = 3
	programFile = 4
)

// The messages on the control socket are of one byte. The first process sends an
// offer, and later the exit code of each command.
const (
	offersGateway = 1 << iota // with a socket that listens on privatePort
	offersWitness             // with the witness's listener

	askStart = 's' // with the command's stdin, stdout and stderr, and a pipe that holds its words
	askKill  = 'k' // ends the command's process group
)

// This is done in init so that it works in any program, a test binary too. Init
// runs locked to one thread, which the witness's filter needs.
func init() {
	if len(os.Args) < 2 || os.Args[1] != firstArgument {
		return
	}
	if err := serveCell(slices.Contains(os.Args, "gateway"), slices.Contains(os.Args, "witness")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0) // os.Exit would make a test binary write its coverage
}

func serveCell(gateway, witnessed bool) error {
	unix.CloseOnExec(controlFile)
	unix.Close(programFile)
	// This keeps commands from our program's file, memory and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	var running started
	signals := make(chan os.Signal, 1)
	signal.Notify(signals) // no signal from a command ends the cell
	go func() {
		for range signals {
			running.reap()
		}
	}()
	if err := offer(gateway, witnessed); err != nil {
		return err
	}
	for {
		ask, extra := make([]byte, 1), make([]byte, 256)
		n, extraSize, _, _, err := unix.Recvmsg(controlFile, ask, extra, unix.MSG_CMSG_CLOEXEC)
		switch {
		case err == unix.EINTR:
		case n <= 0:
			return err
		case ask[0] == askStart:
			files, _ := parseControl(extra[:extraSize])
			running.start(files)
		default:
			running.kill()
		}
	}
}

func offer(gateway, witnessed bool) error {
	var offers byte
	var files []int
	if gateway {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err == nil {
			err = unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: privatePort})
		}
		if err == nil {
			err = unix.Listen(socket, unix.SOMAXCONN)
		}
		if err != nil {
			return fmt.Errorf("the gateway cannot listen: %w", err)
		}
		offers, files = offers|offersGateway, append(files, socket)
	}
	if witnessed {
		if listener, err := witness.Install(); err == nil {
			offers, files = offers|offersWitness, append(files, listener)
		}
	}
	defer closeAll(files)
	return unix.Sendmsg(controlFile, []byte{offers}, unix.UnixRights(files...), nil, 0)
}

// parseControl returns the descriptors that came with a message, and its sender.
func parseControl(extra []byte) (files []int, sender int) {
	messages, _ := unix.ParseSocketControlMessage(extra) // the kernel wrote them
	for _, message := range messages {
		if rights, err := unix.ParseUnixRights(&message); err == nil {
			files = append(files, rights...)
		}
		if credentials, err := unix.ParseUnixCredentials(&message); err == nil {
			sender = int(credentials.Pid)
		}
	}
	return files, sender
}

func closeAll(files []int) {
	for _, file := range files {
		unix.Close(file)
	}
}

// started is the command that runs now.
type started struct {
	mu  sync.Mutex
	pid int // 0 if there is none
}

// start reads a command's folder, its variables, an empty word and its arguments.
func (s *started) start(files []int) {
	defer closeAll(files[:3])
	pipe := os.NewFile(uintptr(files[3]), "words")
	defer pipe.Close()
	data, _ := io.ReadAll(pipe) // it fails only if we are about to be killed
	env, args, _ := strings.Cut(string(data), "\x00\x00")
	dir, env, _ := strings.Cut(env, "\x00")
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	s.pid, err = syscall.ForkExec("/bin/sh", strings.Split(args, "\x00"), &syscall.ProcAttr{
		Dir: dir, Env: strings.Split(env, "\x00"), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(files[0]), uintptr(files[1]), uintptr(files[2])},
	})
	if err != nil {
		const cannotStart = 126
		_, _ = unix.Write(files[2], []byte("cannot start the command: "+err.Error()+"\n"))
		s.report(cannotStart)
	}
}

func (s *started) kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pid != 0 {
		_ = unix.Kill(-s.pid, unix.SIGKILL) // it may have just ended
	}
}

// reap collects the processes that have ended, orphans included.
func (s *started) reap() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		switch {
		case pid <= 0:
			return
		case pid == s.pid && status.Signaled():
			s.report(128 + int(status.Signal()))
		case pid == s.pid:
			s.report(status.ExitStatus())
		}
	}
}

func (s *started) report(code int) {
	s.pid = 0
	_, _ = unix.Write(controlFile, []byte{byte(code)}) // if nobody listens, the next read ends us
}
