package adapter

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/proc"
)

// process is one running adapter.
type process struct {
	*proc.Child
	lines  chan []byte // closed when stdout ends
	ending error       // why stdout ended; read it once lines is closed
	large  largeTurn
	cancel context.CancelFunc
}

func startProcess(ctx context.Context, command []string, dir string, largeTurn chan struct{}) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	child, err := proc.Start(ctx, cmd)
	if err != nil {
		return nil, notStarted(command[0], err)
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &process{Child: child, lines: make(chan []byte), cancel: cancel}
	p.large.turn = largeTurn
	go p.read(ctx, bufio.NewReaderSize(child.Stdout, 64<<10))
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
		line, err := readLine(stdout, func() error { return p.large.take(ctx) })
		if err != nil {
			p.ending = err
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
	go func() { _, _ = p.Stdin.Write(request) }()
	select {
	case line, ok := <-p.lines:
		switch {
		case ok:
			return line, nil
		case errors.Is(p.ending, errTooLong):
			return nil, fmt.Errorf("the adapter wrote %w", errTooLong)
		}
		if state := p.State(2 * time.Second); state != nil {
			return nil, fmt.Errorf("the adapter ended without an answer (%s)", state)
		}
		return nil, errors.New("the adapter closed its stdout without an answer")
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %s", errSilent, context.Cause(ctx).Error())
	}
}

// stop ends the child, and the reading of its lines.
func (p *process) stop(patience time.Duration) {
	p.Stop(patience)
	p.cancel()
	for range p.lines {
		continue // until the reader, which may take the turn, has ended
	}
	p.large.giveBack()
}

// log is the last lines of stderr.
func (p *process) log() string {
	const keep = 15
	lines := strings.Split(strings.TrimSpace(p.Stderr.String()), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(len(lines)-keep, 0):], "\n"), "\ufffd")
}
