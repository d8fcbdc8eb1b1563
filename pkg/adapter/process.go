package adapter

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/proc"
)

// process is one running adapter.
type process struct {
	stdin  io.WriteCloser
	lines  chan []byte   // closed when stdout ends
	ending error         // why stdout ended; read it once lines is closed
	exited chan struct{} // closed when the child and its descendants are gone
	status string        // how it exited; read it once exited is closed
	stderr proc.Tail
	kill   context.CancelFunc
}

func startProcess(ctx context.Context, command []string, dir string) (*process, error) {
	// Not StdoutPipe, which Wait would close with a last reply still in it.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	ctx, kill := context.WithCancel(ctx)
	p := &process{lines: make(chan []byte), exited: make(chan struct{}), kill: kill}
	cmd := proc.Command(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, childEnd, &p.stderr
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	context.AfterFunc(ctx, func() { stdout.Close() })
	if err != nil {
		kill()
		return nil, notStarted(command[0], err)
	}
	go func() {
		_ = cmd.Wait() // ProcessState says it all
		proc.Kill(cmd)
		p.status = cmd.ProcessState.String()
		close(p.exited)
	}()
	go p.read(ctx, bufio.NewReaderSize(stdout, 64<<10))
	return p, nil
}

// notStarted adds the usual reason why a program that the user can see did not run.
func notStarted(program string, err error) error {
	info, missing := os.Stat(program)
	switch {
	case missing == nil && info.Mode().IsRegular():
		return fmt.Errorf("%w; if it is a script, put its interpreter first, as in: python3 adapter.py", err)
	case missing != nil && strings.Contains(program, " "):
		return fmt.Errorf("%w; no shell reads the command, so give the program and each argument as words of their own", err)
	}
	return err
}

func (p *process) read(ctx context.Context, stdout *bufio.Reader) {
	defer close(p.lines)
	for {
		var line []byte
		if line, p.ending = readLine(stdout); p.ending != nil {
			return
		}
		select {
		case p.lines <- line:
		case <-ctx.Done():
			return
		}
	}
}

// errSilent marks a request that got no reply in time.
var errSilent = errors.New("the adapter did not answer")

// exchange writes a line and reads one.
func (p *process) exchange(ctx context.Context, request []byte) ([]byte, error) {
	// The write blocks if the child does not read, and fails if it has exited:
	// both show up below.
	go func() { _, _ = p.stdin.Write(request) }()
	select {
	case line, ok := <-p.lines:
		switch {
		case ok:
			return line, nil
		case errors.Is(p.ending, errTooLong):
			return nil, fmt.Errorf("the adapter wrote %w", errTooLong)
		case p.waitForExit(2 * time.Second):
			return nil, fmt.Errorf("the adapter ended without an answer (%s)", p.status)
		}
		return nil, errors.New("the adapter closed its stdout without an answer")
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %s", errSilent, context.Cause(ctx).Error())
	}
}

func (p *process) waitForExit(patience time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

// stop closes stdin, gives the child some time to exit, and kills what is left.
func (p *process) stop(patience time.Duration) {
	p.stdin.Close()
	p.waitForExit(patience)
	p.kill()
	<-p.exited
}

// log is the last lines of stderr.
func (p *process) log() string {
	const keep = 15
	lines := strings.Split(strings.TrimSpace(p.stderr.String()), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(len(lines)-keep, 0):], "\n"), "\ufffd")
}
