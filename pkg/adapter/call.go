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

	"github.com/skilltck/conformance/internal/plain"
)

// conn speaks the protocol with one process.
type conn struct {
	client  *Client
	number  int // for the trace
	process *process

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
		if result, err = decodeReply[R](received, id); err == nil {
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

func decodeReply[R any](line []byte, id json.RawMessage) (result R, err error) {
	var reply message
	switch err := json.Unmarshal(line, &reply); {
	case err != nil && bytes.Contains(line, []byte(`"jsonrpc"`)):
		return result, fmt.Errorf("the adapter's reply is not JSON-RPC: %w; write each reply as one JSON object on a line of its own", err)
	case err != nil, reply.Result == nil && reply.Error == nil && reply.ID == nil:
		return result, errors.New("the adapter wrote a line that is not a reply; " +
			"stdout is for one reply a line, so send logs, also the loader's own, to stderr")
	case reply.Error != nil && bytes.Equal(reply.ID, id):
		return result, fmt.Errorf(`the adapter answered with a JSON-RPC error, which means that it broke (a rejected input goes in the result): %w`, reply.Error)
	case !bytes.Equal(reply.ID, id):
		return result, fmt.Errorf("the adapter's reply does not have the request's id, %s", id)
	case reply.Result == nil:
		return result, errors.New(`the adapter's reply has neither "result" nor "error"`)
	}
	if result, err = decodeResult[R](reply.Result); err != nil {
		err = fmt.Errorf("the adapter's result does not fit the protocol (skilltck adapter --schema): %w", err)
	} else if w, ok := any(result).(welcome); ok && w.Protocol != protocolVersion {
		err = fmt.Errorf("the adapter speaks protocol %d, and this kit speaks %d", w.Protocol, protocolVersion)
	}
	return result, err
}

// explain adds what was sent, what came back, and the end of stderr.
func (c *conn) explain(err error, sent, received []byte) error {
	const width = 600
	got := "nothing"
	if received != nil {
		got = plain.Line(plain.Cut(string(received), width))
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
