package fake

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/world"
)

const mcpPath = "/world/mcp/"

// Servers returns the URL of each MCP server by its name, for a handler at url.
func (f *Fakes) Servers(url string) map[string]string {
	servers := map[string]string{}
	for _, tool := range f.World.MCP {
		server, _ := tool.Names()
		servers[server] = url + mcpPath + server
	}
	return servers
}

// Tools returns each tool once, with the first description and schema that its fakes give.
func (f *Fakes) Tools() []world.Tool {
	byName := slice.GroupBy(f.World.MCP, func(fake world.Tool) string { return fake.When })
	return slice.Map(byName, func(fakes []world.Tool) world.Tool {
		server, name := fakes[0].Names()
		description := "The tool " + name + " of " + server + "."
		schema := `{"type":"object","properties":{},"additionalProperties":true}`
		for _, fake := range slices.Backward(fakes) {
			description, schema = cmp.Or(fake.Description, description), cmp.Or(string(fake.Input), schema)
		}
		return world.Tool{When: fakes[0].When, Description: description, Input: json.RawMessage(schema)}
	})
}

// CallTool answers a call of server/tool, whose input is JSON.
func (f *Fakes) CallTool(name, input string) (result string, failed bool) {
	call := world.Call{Kind: world.MCPCall, Asked: name, Input: cmp.Or(input, "{}")}
	call.Answer, call.Code, call.Unmatched = noAnswer(name), 1, true
	for i, fake := range f.World.MCP {
		if fake.When == name && f.take(call.Kind, i, fake.Times) {
			answer(&call, fake)
			break
		}
	}
	f.Cause(&call, nil) // only a model calls a tool
	f.note(call)
	return call.Answer, call.Code != 0
}

func answer(call *world.Call, fake world.Tool) {
	text, err := fake.Answer(call.Input)
	call.Unmatched, call.Violation = err != nil, fake.Violation(call.Input)
	switch {
	case call.Violation != "":
		call.Answer, call.Unmatched = "the input is not valid: "+call.Violation, false
	case err != nil:
		call.Answer = err.Error()
	case fake.Error:
		call.Answer = text
	default:
		call.Answer, call.Code = text, 0
	}
}

func (f *Fakes) mcpHandler() http.Handler {
	servers := map[string]*mcp.Server{}
	for _, tool := range f.Tools() {
		server, name := tool.Names()
		if servers[server] == nil {
			servers[server] = mcp.NewServer(&mcp.Implementation{Name: server, Version: "1.0.0"}, nil)
		}
		listed := &mcp.Tool{Name: name, Description: tool.Description, InputSchema: tool.Input}
		servers[server].AddTool(listed, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text, failed := f.CallTool(tool.When, string(r.Params.Arguments))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}, nil
		})
	}
	find := func(r *http.Request) *mcp.Server { return servers[r.PathValue("server")] }
	return mcp.NewStreamableHTTPHandler(find, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}
