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

	idle  chan *process // released, and possibly broken
	turn  chan struct{} // held by the one caller that may take or start a process
	large chan struct{} // held by the one process that has a large reply

	// These belong to the holder of turn.
	live         int
	startup      time.Duration
	failedStarts int
	startErr     error

	mu     sync.Mutex // guards these, and the trace
	all    []*process
	costly map[string]int // by method, the requests in a row that got no reply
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
		options: options, costly: map[string]int{},
		idle: make(chan *process, options.Processes), turn: make(chan struct{}, 1), large: make(chan struct{}, 1),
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
	p, err := c.next(ctx)
	if err != nil {
		return nil, nil, err
	}
	p.Stderr.Reset()
	return p, sync.OnceFunc(func() {
		p.large.giveBack()
		c.idle <- p
	}), nil
}

func (c *Client) next(ctx context.Context) (*process, error) {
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
		case p := <-c.idle:
			// A process that exited while idle is handed out all the same: it was
			// meant to stay, and the next request shows that it did not.
			if p.usable() {
				return p, nil
			}
			c.live--
		case <-stalled:
			if c.live > 0 && len(c.large) > 0 {
				continue // another process would only wait for its turn
			}
			if p, _, err := c.start(ctx); err == nil {
				return p, nil
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// start runs a process and shakes hands with it.
func (c *Client) start(ctx context.Context) (*process, contract.Info, error) {
	began := time.Now()
	var reply welcome
	p, err := c.spawn()
	if err == nil {
		ctx, cancel := guard.WithTimeout(ctx, c.options.StartTimeout)
		defer cancel()
		defer p.large.giveBack()
		if reply, err = call[welcome](ctx, p, "initialize", hello{protocolVersion}); err != nil {
			p.Stop(0)
		}
	}
	if err != nil {
		c.failedStarts++
		c.startErr = fmt.Errorf("cannot start the adapter %s: %w", proc.Join(c.options.Command...), err)
		return nil, reply.Info, c.startErr
	}
	c.live, c.failedStarts, c.startup = c.live+1, 0, time.Since(began)
	p.readsResources = reply.ReadsResources
	return p, reply.Info, nil
}

func (c *Client) noteCost(method string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.costly[method]++
	if !errors.Is(err, errSilent) && !errors.Is(err, errTooLong) {
		delete(c.costly, method)
	}
}

// givenUp refuses a method that keeps using up the timeout or the size limit, so
// that an adapter that always hangs does not hold the run for an hour.
func (c *Client) givenUp(method string) error {
	const most = 16
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.costly[method] >= most {
		return fmt.Errorf("not sent: the adapter gave no reply to %d %s requests in a row", most, method)
	}
	return nil
}

// Close ends every process, and all that they started.
func (c *Client) Close() {
	c.mu.Lock()
	var stopping sync.WaitGroup
	for _, p := range c.all {
		stopping.Go(func() { p.Stop(500 * time.Millisecond) })
	}
	c.mu.Unlock()
	stopping.Wait()
	c.cancel()
}

func (c *Client) trace(number int, arrow string, line []byte) {
	if c.options.Trace != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		fmt.Fprintf(c.options.Trace, "[%d] %s %s\n", number, arrow, plain.Line(string(line)))
	}
}
