// Package proc supervises child processes. A child runs in a process group of
// its own, and whatever it started is killed when it exits or its context ends.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skilltck/conformance/internal/base/scratch"
)

// Child is a process that was started.
type Child struct {
	Stdin  io.WriteCloser // a pipe to the child; only Start sets it
	Stdout io.Reader      // a pipe from the child; only Start sets it
	Stderr Buffer         // its last 4 KiB; it stays empty if the command had a Stderr of its own

	cmd    *exec.Cmd
	kill   context.CancelFunc
	exited chan struct{}
}

// Start starts a command from [exec.Command] with pipes to its stdin and stdout.
// The caller must Stop it, or end ctx.
func Start(ctx context.Context, cmd *exec.Cmd) (*Child, error) {
	// The pipes are not exec's, which Wait would close with output still in them.
	childIn, toChild, inErr := os.Pipe()
	fromChild, childOut, outErr := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	cmd.Stdin, cmd.Stdout = childIn, childOut
	ctx, kill := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		toChild.Close()
		fromChild.Close()
	})
	c := &Child{Stdin: toChild, Stdout: fromChild, cmd: cmd, kill: kill}
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = c.start(ctx)
	}
	if err != nil {
		kill()
		return nil, err
	}
	return c, nil
}

func (c *Child) start(ctx context.Context) error {
	if c.cmd.Stderr == nil {
		c.cmd.Stderr, c.Stderr.Tail = &c.Stderr, 4<<10
	}
	c.cmd.SysProcAttr = cmp.Or(c.cmd.SysProcAttr, &syscall.SysProcAttr{})
	setApart(c.cmd.SysProcAttr)
	c.cmd.WaitDelay = cmp.Or(c.cmd.WaitDelay, time.Second) // for a grandchild that holds a pipe
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var killTree func()
	kill := func() { killTree() }
	forget, err := scratch.Make(func() error {
		err := c.cmd.Start()
		if err == nil {
			killTree = killerOf(c.cmd.Process)
		}
		return err
	}, kill)
	if err != nil {
		return err
	}
	c.exited = make(chan struct{})
	release := context.AfterFunc(ctx, kill)
	go func() {
		_ = c.cmd.Wait() // State tells how it ended
		release()
		kill()
		forget()
		close(c.exited)
	}()
	return nil
}

// State gives the child some time to exit. It returns how it did, or nil if it
// is still running.
func (c *Child) State(patience time.Duration) *os.ProcessState {
	select {
	case <-c.exited:
		return c.cmd.ProcessState
	case <-time.After(patience):
		return nil
	}
}

// Stop closes stdin, gives the child some time to exit, and kills what is left.
func (c *Child) Stop(patience time.Duration) {
	c.Stdin.Close()
	c.State(patience)
	c.kill()
	<-c.exited
}

// ErrTooMuch says that Run killed a child for writing more than its limit.
var ErrTooMuch = errors.New("too much output")

// Result is what a child left behind.
type Result struct {
	Stdout []byte           // up to the limit
	Stderr string           // its last 4 KiB
	State  *os.ProcessState // nil if the child did not start
}

// Run runs a command from [exec.Command] to its end. The error is why it did not
// start, the cause of ctx, or [ErrTooMuch]. An exit code other than 0 is no error.
func Run(ctx context.Context, cmd *exec.Cmd, limit int) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &Buffer{Head: limit, Limit: limit, Overflow: func() { cancel(ErrTooMuch) }}
	cmd.Stdout = stdout
	c := &Child{cmd: cmd}
	if err := c.start(ctx); err != nil {
		return Result{}, err
	}
	<-c.exited
	return Result{stdout.head, c.Stderr.String(), cmd.ProcessState}, context.Cause(ctx)
}

// Buffer keeps the start and the end of what a child writes. It is safe for concurrent use.
type Buffer struct {
	Head, Tail int    // how many bytes of each are kept
	Overflow   func() // if set, is called once more than Limit bytes are written
	Limit      int

	mu         sync.Mutex
	head, tail []byte
	total      int
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += len(p)
	if b.Overflow != nil && b.total > b.Limit {
		b.Overflow()
	}
	first := min(len(p), b.Head-len(b.head))
	b.head = append(b.head, p[:first]...)
	b.tail = append(b.tail, p[first:]...)
	b.tail = b.tail[max(len(b.tail)-b.Tail, 0):]
	return len(p), nil
}

// String returns what was kept. Between a start and an end it says how much is missing.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	missing := b.total - len(b.head) - len(b.tail)
	if missing == 0 || b.Head == 0 {
		return string(b.head) + string(b.tail)
	}
	// The cuts may fall inside a character.
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", b.head, missing, b.tail), "")
}

// Reset forgets what was written.
func (b *Buffer) Reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.head, b.tail, b.total = nil, nil, 0
}
