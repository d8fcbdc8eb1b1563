// Package proc supervises child processes. A child runs in a process group of
// its own, and whatever it started is killed when it exits or its context ends.
package proc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/skilltck/conformance/internal/base/scratch"
)

// Child is a process that was started.
type Child struct {
	Stdin  io.WriteCloser // a pipe to the child; only Start sets it
	Stdout io.Reader      // a pipe from the child; only Start sets it
	Stderr Tail           // stays empty if the command had a Stderr of its own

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
		c.cmd.Stderr = &c.Stderr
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
	stdout := &capped{limit: limit, cancel: cancel}
	cmd.Stdout = stdout
	c := &Child{cmd: cmd}
	if err := c.start(ctx); err != nil {
		return Result{}, err
	}
	<-c.exited
	return Result{stdout.data, c.Stderr.String(), cmd.ProcessState}, context.Cause(ctx)
}

// capped keeps the start of a child's output, and ends a child that writes more.
type capped struct {
	data   []byte
	limit  int
	cancel context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.data)
	c.data = append(c.data, p[:min(len(p), room)]...)
	if len(p) > room {
		c.cancel(ErrTooMuch)
	}
	return len(p), nil
}

// Tail is a writer that keeps the last 4 KiB of a child's stderr.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(len(p)-keep, 0):]...)
	t.data = t.data[max(len(t.data)-keep, 0):]
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

// Reset forgets what was written.
func (t *Tail) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = nil
}
