package adapter

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
)

// process is one running adapter.
type process struct {
	*proc.Child
	client         *Client
	number         int  // for the trace
	readsResources bool // as it said in the handshake
	large          largeTurn

	mu      sync.Mutex // one request is in flight
	replies *bufio.Reader
	lastID  int
	broken  error // once set, the child is gone
}

func (c *Client) spawn() (*process, error) {
	child, err := proc.Start(c.ctx, exec.Command(c.options.Command[0], c.options.Command[1:]...))
	if err != nil {
		return nil, fmt.Errorf("%w; no shell reads the command, so give each word apart, "+
			"and for a script put its interpreter first, as in: python3 adapter.py", err)
	}
	p := &process{Child: child, client: c, large: largeTurn{turn: c.large}}
	p.replies = bufio.NewReaderSize(child.Stdout, 64<<10)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = append(c.all, p)
	p.number = len(c.all)
	return p, nil
}

// call sends one request, whose params are the fields of all the given structs.
func call[R any](ctx context.Context, p *process, method string, params ...any) (result R, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := cmp.Or(p.broken, p.client.givenUp(method)); err != nil {
		return result, err
	}
	p.lastID++
	id := json.RawMessage(strconv.Itoa(p.lastID))
	sent := must(json.Marshal(message{JSONRPC: "2.0", ID: id, Method: method, Params: merge(params)}))
	p.client.trace(p.number, "->", sent)
	received, err := p.exchange(ctx, append(sent, '\n'))
	p.client.noteCost(method, err)
	if err == nil {
		p.client.trace(p.number, "<-", received)
		if result, err = decodeReply[R](received, p.lastID); err == nil {
			return result, nil
		}
	}
	if _, answered := errors.AsType[*rpcError](err); answered {
		return result, p.explain(err, sent, received)
	}
	p.Stop(0)
	p.broken = p.explain(err, sent, received)
	return result, p.broken
}

func (p *process) usable() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.broken == nil
}

// merge joins the fields of several structs in one JSON object.
func merge(parts []any) json.RawMessage {
	var fields [][]byte
	for _, part := range parts {
		if object := must(json.Marshal(part)); len(object) > len("{}") {
			fields = append(fields, object[1:len(object)-1])
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(",")))
}

// explain adds what was sent, what came back, and the end of stderr.
func (p *process) explain(err error, sent, received []byte) error {
	const width = 600
	got := "nothing"
	if received != nil {
		got = plain.Line(plain.Cut(string(received[:min(len(received), 8*width)]), width))
	}
	text := plain.Cut(err.Error(), 2*width) + "\nsent:     " + plain.Cut(string(sent), width) + "\nreceived: " + got
	if errors.Is(err, errSilent) {
		text += "\nhint:     end each reply with a newline, and flush stdout"
	}
	if log := p.log(); log != "" {
		text += "\nstderr:   " + strings.ReplaceAll(log, "\n", "\n          ")
	}
	return errors.New(text)
}

// errSilent marks a request that got no reply in time.
var errSilent = errors.New("the adapter did not answer")

// exchange writes a line and reads one. If ctx ends, it stops the child, which ends the read.
func (p *process) exchange(ctx context.Context, request []byte) ([]byte, error) {
	// The write blocks if the child does not read, and fails if it has exited:
	// both show up below.
	go func() { _, _ = p.Stdin.Write(request) }()
	inTime := context.AfterFunc(ctx, func() { p.Stop(0) })
	line, err := readLine(p.replies, func() error { return p.large.take(ctx) })
	switch {
	case !inTime() || ctx.Err() != nil:
		return nil, fmt.Errorf("%w: %s", errSilent, context.Cause(ctx).Error())
	case err == nil:
		return line, nil
	case errors.Is(err, errTooLong):
		return nil, fmt.Errorf("the adapter wrote %w", err)
	}
	if state := p.State(2 * time.Second); state != nil {
		return nil, fmt.Errorf("the adapter ended without an answer (%s)", state)
	}
	return nil, errors.New("the adapter closed its stdout without an answer")
}

// log is the last lines of stderr.
func (p *process) log() string {
	const keep = 15
	lines := strings.Split(strings.TrimSpace(p.Stderr.String()), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(len(lines)-keep, 0):], "\n"), "\ufffd")
}

// largeLine is the size from which a line is read by one process at a time.
const largeLine = 1 << 20

// largeTurn is one process's access to the single turn, shared by all those of a
// client, at holding a large reply. It keeps the turn until its user is done.
type largeTurn struct {
	turn chan struct{}
	held atomic.Bool
}

func (t *largeTurn) take(ctx context.Context) error {
	if t.held.Load() {
		return nil
	}
	select {
	case t.turn <- struct{}{}:
		t.held.Store(true)
		runtime.GC() // or the last large reply would stay until the heap has doubled
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *largeTurn) giveBack() {
	if t.held.Swap(false) {
		<-t.turn
	}
}
