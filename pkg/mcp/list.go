package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/pkg/registry"
)

// maxTools bounds both the tools of one server and the pages that they are on.
const maxTools = 10_000

// listTools returns a server's tools from all pages.
func listTools(ctx context.Context, session *sdk.ClientSession, empty *atomic.Int64) (map[string]registry.Tool, error) {
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return nil, nil // a server of prompts or resources only
	}
	tools, asked := map[string]registry.Tool{}, map[string]bool{}
	isEarlier := session.InitializeResult().ProtocolVersion <= earlierProtocol
	for cursor, pages := "", 1; ; pages++ {
		emptyBefore, known := empty.Load(), len(tools)
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		// Only the newer protocol is sure to have a code for a cursor that the server does not know.
		answer, refused := errors.AsType[*jsonrpc.Error](err)
		if refused && cursor == emptyCursor && (answer.Code == jsonrpc.CodeInvalidParams || isEarlier) {
			return tools, nil
		} else if err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			if _, repeated := tools[tool.Name]; !repeated {
				schema, _ := json.Marshal(tool.InputSchema)                         // it was decoded from JSON
				writes := tool.Annotations == nil || !tool.Annotations.ReadOnlyHint // as MCP has it
				tools[tool.Name] = registry.Tool{Description: tool.Description, Writes: &writes, InputSchema: schema}
			}
		}
		next := page.NextCursor
		if next == "" && empty.Load() > emptyBefore {
			next = emptyCursor
		}
		// Many servers send an empty cursor on their last page, and answer it with their first.
		startsOver := cursor == emptyCursor && len(tools) == known && (len(page.Tools) > 0 || next == emptyCursor)
		switch {
		case max(len(tools), pages) > maxTools:
			return nil, refusal(fmt.Sprintf("lists more than %d tools or pages, which is the limit", maxTools))
		case next == "" || startsOver:
			return tools, nil
		case next != emptyCursor && asked[next]:
			return nil, refusal("gives the same page of tools again and again")
		}
		cursor, asked[next] = next, true
	}
}

// By the protocol of 2026-07-28 an empty cursor is a cursor, and only a missing
// one ends a list. The SDK can neither tell the two apart nor send the first, so
// we do both around it.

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
	io.ReadCloser
	count *atomic.Int64
	tail  []byte // in which a field may have begun
}

func (c *cursorCounter) Read(p []byte) (int, error) {
	const keep = 64
	n, err := c.ReadCloser.Read(p)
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
