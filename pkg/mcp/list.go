package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/pkg/registry"
)

// maxTools bounds both the tools of one server and the pages that they are on.
const maxTools = 10_000

// listTools returns a server's tools from all pages, sorted by name.
func listTools(ctx context.Context, session *sdk.ClientSession, emptyCursors *atomic.Int64) ([]registry.Tool, error) {
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return nil, nil // a server of prompts or resources only
	}
	list := toolList{names: map[string]bool{}, cursors: map[string]bool{}}
	for cursor, more := "", true; more; {
		before := emptyCursors.Load()
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if cursor == emptyCursor && refusesCursor(session, err) {
			break
		}
		if err != nil {
			return nil, err
		}
		next := page.NextCursor
		if next == "" && emptyCursors.Load() > before {
			next = emptyCursor
		}
		more, err = list.add(page.Tools, cursor, next)
		if err != nil {
			return nil, err
		}
		cursor = next
	}
	slices.SortFunc(list.tools, func(a, b registry.Tool) int { return strings.Compare(a.Name, b.Name) })
	return list.tools, nil
}

// refusesCursor reports whether err is a server's answer to a cursor that it does
// not know. Only the newer protocol is sure to have a code for that.
func refusesCursor(session *sdk.ClientSession, err error) bool {
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	return answered && (answer.Code == jsonrpc.CodeInvalidParams || session.InitializeResult().ProtocolVersion <= earlierProtocol)
}

// toolList is the pages that were read so far.
type toolList struct {
	tools          []registry.Tool
	names, cursors map[string]bool
	pages          int
}

// add takes the page that cursor gave, and reports whether to ask for next. Many
// servers send an empty cursor on their last page, and answer it with their first.
func (l *toolList) add(page []*sdk.Tool, cursor, next string) (more bool, err error) {
	known := len(l.tools)
	for _, tool := range page {
		if !l.names[tool.Name] {
			l.names[tool.Name] = true
			l.tools = append(l.tools, convert(tool))
		}
	}
	l.cursors[cursor] = true
	l.pages++
	switch {
	case cursor == emptyCursor && len(l.tools) == known && (len(page) > 0 || next == emptyCursor):
		return false, nil
	case max(len(l.tools), l.pages) > maxTools:
		return false, refusal(fmt.Sprintf("lists more than %d tools or pages, which is the limit", maxTools))
	case next != "" && next != emptyCursor && l.cursors[next]:
		return false, refusal("gives the same page of tools again and again")
	}
	return next != "", nil
}

// convert takes a tool to write unless it says otherwise, as MCP does.
func convert(tool *sdk.Tool) registry.Tool {
	schema, _ := json.Marshal(tool.InputSchema) // it was decoded from JSON
	return registry.Tool{
		Name:        tool.Name,
		Description: tool.Description,
		Writes:      new(tool.Annotations == nil || !tool.Annotations.ReadOnlyHint),
		InputSchema: schema,
	}
}

// uncached keeps the SDK from caching lists of tools. Its cache would keep an
// answer that a notification overtook, and would hide a server's death.
func uncached(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if page, ok := result.(*sdk.ListToolsResult); ok && page != nil {
			page.TTLMs = 0
		}
		return result, err
	}
}
