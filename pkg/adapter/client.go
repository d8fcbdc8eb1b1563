package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/pkg/contract"
)

// Options say how to run an adapter.
type Options struct {
	// Command is the program and its arguments. No shell reads them.
	Command []string
	// Dir is its working folder. The default is ours.
	Dir string
	// Processes is how many may run at once. The default is 8. The second and
	// later ones start only while all others have been busy for as long as a
	// start takes.
	Processes int
	// StartTimeout is how long a process has to answer initialize. The default
	// is 30 seconds.
	StartTimeout time.Duration
	// Trace, if not nil, gets a line for each message.
	Trace io.Writer
}

// maxFailedStarts in a row end all further tries.
const maxFailedStarts = 3

// Client is a running adapter. It is a [contract.Pool], whose instances have
// the interface of every profile.
type Client struct {
	options Options
	info    contract.Info
	ctx     context.Context // ends the processes
	cancel  context.CancelFunc
	costs   costs

	idle chan *conn    // released, and possibly broken
	turn chan struct{} // held by the one caller that may take or start a process

	large chan struct{} // held by the one process that has a large reply

	// These belong to the holder of turn.
	live         int
	startup      time.Duration
	failedStarts int
	startErr     error

	mu  sync.Mutex // guards all, and the trace
	all []*conn
}

// Start runs an adapter and shakes hands with it. The caller must Close it. If
// ctx ends first, its processes are killed.
func Start(ctx context.Context, options Options) (*Client, error) {
	if len(options.Command) == 0 {
		return nil, errors.New("the adapter has no command")
	}
	options.Processes = cmp.Or(max(options.Processes, 0), 8)
	options.StartTimeout = cmp.Or(options.StartTimeout, 30*time.Second)
	c := &Client{
		options: options, costs: costs{inARow: map[string]int{}},
		idle: make(chan *conn, options.Processes), turn: make(chan struct{}, 1), large: make(chan struct{}, 1),
	}
	c.ctx, c.cancel = context.WithCancel(ctx)
	first, info, err := c.start(ctx)
	if err != nil {
		c.Close()
		return nil, err
	}
	// The protocol has no methods for a whole agent.
	info.Profiles = slices.DeleteFunc(info.Profiles, func(p contract.Profile) bool { return p == contract.ProfileAgent })
	c.info = info
	c.idle <- first
	return c, nil
}

// Info is what the first process said of itself.
func (c *Client) Info(context.Context) (contract.Info, error) { return c.info, nil }

// Acquire returns a process for the caller's sole use.
func (c *Client) Acquire(ctx context.Context) (contract.Implementation, func(), error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
	conn, err := c.next(ctx)
	if err != nil {
		return nil, nil, err
	}
	conn.process.Stderr.Reset()
	return conn, sync.OnceFunc(func() {
		conn.process.large.giveBack()
		c.idle <- conn
	}), nil
}

func (c *Client) next(ctx context.Context) (*conn, error) {
	for {
		mayStart := c.live < c.options.Processes && c.failedStarts < maxFailedStarts
		var stalled <-chan time.Time
		switch {
		case c.live == 0 && !mayStart:
			return nil, c.startErr
		case c.live == 0:
			stalled = time.After(0)
		case mayStart:
			stalled = time.After(max(c.startup, 25*time.Millisecond))
		}
		select {
		case conn := <-c.idle:
			// A process that exited while idle is handed out all the same: it was
			// meant to stay, and the next request shows that it did not.
			if conn.usable() {
				return conn, nil
			}
			c.live--
		case <-stalled:
			if c.live > 0 && len(c.large) > 0 {
				continue // another process would only wait for its turn
			}
			if conn, _, err := c.start(ctx); err == nil {
				return conn, nil
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *conn) usable() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.broken == nil
}

func (c *Client) start(ctx context.Context) (*conn, contract.Info, error) {
	began := time.Now()
	conn, info, err := c.shakeHands(ctx)
	if err != nil {
		c.failedStarts++
		c.startErr = fmt.Errorf("cannot start the adapter %s: %w", proc.Join(c.options.Command...), err)
		return nil, info, c.startErr
	}
	c.live, c.failedStarts, c.startup = c.live+1, 0, time.Since(began)
	return conn, info, nil
}

func (c *Client) shakeHands(ctx context.Context) (*conn, contract.Info, error) {
	process, err := startProcess(c.ctx, c.options.Command, c.options.Dir, c.large)
	if err != nil {
		return nil, contract.Info{}, err
	}
	c.mu.Lock()
	conn := &conn{client: c, number: len(c.all) + 1, process: process}
	c.all = append(c.all, conn)
	c.mu.Unlock()

	ctx, cancel := guard.WithTimeout(ctx, c.options.StartTimeout)
	defer cancel()
	reply, err := call(ctx, conn, initialize, hello{protocolVersion})
	if err != nil {
		process.stop(0)
	}
	conn.readsResources = reply.ReadsResources
	process.large.giveBack()
	return conn, reply.Info, err
}

// Close ends every process, and all that they started.
func (c *Client) Close() {
	c.mu.Lock()
	var stopping sync.WaitGroup
	for _, conn := range c.all {
		stopping.Go(func() { conn.process.stop(500 * time.Millisecond) })
	}
	c.mu.Unlock()
	stopping.Wait()
	c.cancel()
}

func (c *Client) trace(process int, arrow string, line []byte) {
	if c.options.Trace != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		fmt.Fprintf(c.options.Trace, "[%d] %s %s\n", process, arrow, plain.Line(string(line)))
	}
}
