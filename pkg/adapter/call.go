package adapter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/plain"
)

// conn speaks the protocol with one process.
type conn struct {
	client  *Client
	number  int // for the trace
	process *process

	readsResources bool // as the process said in the handshake

	mu     sync.Mutex // one request is in flight
	lastID int
	broken error // once set, the process is gone
}

// call sends one request. The fields of any extra params are added to it.
func call[P, R any](ctx context.Context, c *conn, m method[P, R], params P, extra ...any) (result R, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken != nil {
		return result, c.broken
	}
	if err := c.client.costs.refuse(string(m)); err != nil {
		return result, err
	}
	c.lastID++
	id := json.RawMessage(strconv.Itoa(c.lastID))
	sent := must(json.Marshal(message{JSONRPC: "2.0", ID: id, Method: string(m), Params: merge(append(extra, params))}))
	c.client.trace(c.number, "->", sent)
	received, err := c.process.exchange(ctx, append(sent, '\n'))
	c.client.costs.note(string(m), err)
	if err == nil {
		c.client.trace(c.number, "<-", received)
		if result, err = decodeReply[R](received, c.lastID); err == nil {
			return result, nil
		}
	}
	if _, answered := errors.AsType[*rpcError](err); answered {
		return result, c.explain(err, sent, received)
	}
	c.process.stop(0)
	c.broken = c.explain(err, sent, received)
	return result, c.broken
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
func (c *conn) explain(err error, sent, received []byte) error {
	const width = 600
	got := "nothing"
	if received != nil {
		got = plain.Line(plain.Cut(string(received[:min(len(received), 8*width)]), width))
	}
	text := fmt.Sprintf("%s\nsent:     %s\nreceived: %s", plain.Cut(err.Error(), 2*width), plain.Cut(string(sent), width), got)
	if errors.Is(err, errSilent) {
		text += "\nhint:     end each reply with a newline, and flush stdout"
	}
	if log := c.process.log(); log != "" {
		text += "\nstderr:   " + strings.ReplaceAll(log, "\n", "\n          ")
	}
	return errors.New(text)
}

// costs gives up on a method that keeps using up the timeout or the size limit,
// so that an adapter that always hangs does not hold the run for an hour.
type costs struct {
	mu     sync.Mutex
	inARow map[string]int
}

const maxCostlyInARow = 16

func (c *costs) note(method string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, errSilent) || errors.Is(err, errTooLong) {
		c.inARow[method]++
	} else {
		delete(c.inARow, method)
	}
}

func (c *costs) refuse(method string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inARow[method] >= maxCostlyInARow {
		return fmt.Errorf("not sent: the adapter gave no reply to %d %s requests in a row", maxCostlyInARow, method)
	}
	return nil
}
