package mcp

import (
	"io"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// By the protocol of 2026-07-28 an empty cursor is a cursor, and only a missing
// one ends a list. The SDK can neither tell the two apart nor send the first, so
// this file does both around it.

// emptyCursor stands for the empty cursor on its way through the SDK.
const emptyCursor = "\x00empty"

// withEmptyCursor returns the request that is sent in place of req.
func withEmptyCursor(req sdk.Request) sdk.Request {
	type params struct {
		sdk.ParamsBase
		Cursor string `json:"cursor"`
	}
	if list, ok := req.GetParams().(*sdk.ListToolsParams); ok && list.Cursor == emptyCursor {
		empty := &params{ParamsBase: sdk.ParamsBase{Meta: list.Meta}}
		return &sdk.ClientRequest[*params]{Session: req.GetSession().(*sdk.ClientSession), Params: empty}
	}
	return req
}

var emptyCursorField = lazy.Regexp(`"nextCursor"\s*:\s*""`)

// cursorCounter counts the empty cursors in what a server sends. One too many,
// as from a tool's schema, only costs a request.
type cursorCounter struct {
	io.Reader
	count *atomic.Int64
	tail  []byte // in which a field may have begun
}

func (c *cursorCounter) Read(p []byte) (int, error) {
	const keep = 64
	n, err := c.Reader.Read(p)
	c.tail = append(c.tail, p[:n]...)
	text := c.tail
	from := max(len(text)-keep, 0)
	for _, field := range emptyCursorField().FindAllIndex(text, -1) {
		c.count.Add(1)
		from = max(from, field[1])
	}
	c.tail = append(c.tail[:0], text[from:]...)
	return n, err
}
