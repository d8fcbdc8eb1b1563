package fake

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/judge/world"
)

const mcpPath = prefix + "mcp/"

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
func (f *Fakes) Tools() (tools []world.Tool) {
	for _, fake := range f.World.MCP {
		at := slices.IndexFunc(tools, func(tool world.Tool) bool { return tool.When == fake.When })
		if at < 0 {
			at, tools = len(tools), append(tools, world.Tool{When: fake.When})
		}
		tools[at].Description = cmp.Or(tools[at].Description, fake.Description)
		if tools[at].Input == nil {
			tools[at].Input = fake.Input
		}
	}
	for i, tool := range tools {
		server, name := tool.Names()
		tools[i].Description = cmp.Or(tool.Description, "The tool "+name+" of "+server+".")
		if tool.Input == nil {
			tools[i].Input = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":true}`)
		}
	}
	return tools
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
	var input any
	decoder := json.NewDecoder(strings.NewReader(call.Input))
	decoder.UseNumber()
	_ = decoder.Decode(&input) // what is no JSON has no fields
	text, err := fake.Answer(input)
	call.Unmatched, call.Violation = err != nil, fake.Violation(input)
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
