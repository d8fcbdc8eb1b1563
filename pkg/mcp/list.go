package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/pkg/registry"
)

// maxTools bounds both the tools of one server and the pages that they are on.
const maxTools = 10_000

// listTools returns a server's tools from all pages, sorted by name.
func listTools(ctx context.Context, session *sdk.ClientSession) ([]registry.Tool, error) {
	if offers := session.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return nil, nil // a server of prompts or resources only
	}
	var tools []registry.Tool
	cursors := map[string]bool{}
	for cursor := ""; ; {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			tools = append(tools, convert(tool))
		}
		cursors[cursor] = true
		cursor = page.NextCursor
		switch {
		case max(len(tools), len(cursors)) > maxTools:
			return nil, refusal(fmt.Sprintf("lists more than %d tools or pages, which is the limit", maxTools))
		case cursor == "":
			slices.SortStableFunc(tools, func(a, b registry.Tool) int { return strings.Compare(a.Name, b.Name) })
			return slices.CompactFunc(tools, func(a, b registry.Tool) bool { return a.Name == b.Name }), nil
		case cursors[cursor]:
			return nil, refusal("gives the same page of tools again and again")
		}
	}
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
