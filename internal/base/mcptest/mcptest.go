// Package mcptest is a real MCP server for tests, on the official SDK. Its
// tools are the words of a file, so a test changes them in the same way whether
// the server is in its own process or a child.
//
// A tool whose name starts with "read" is read-only. In a tool's description,
// the server repeats $SECRET. The word "!exit" makes the process exit with
// status 3.
package mcptest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Variable names the file of tools for [ServeIfAsked].
const Variable = "MCPTEST_TOOLS"

// ServeIfAsked turns a test binary that has Variable set into a stdio server,
// and then does not return. Call it before the tests start.
func ServeIfAsked() {
	path := os.Getenv(Variable)
	if path == "" {
		return
	}
	ctx := context.Background()
	if err := New(ctx, path).Run(ctx, &sdk.StdioTransport{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(0)
}

// New returns a server that follows the file until ctx ends. It lists two tools
// a page, and announces each tool that comes or goes by itself.
func New(ctx context.Context, path string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "mcptest"}, &sdk.ServerOptions{
		PageSize:     2,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})
	var tools []string
	// follow adds and removes tools until they are the file's, with a pause after each.
	follow := func(pause time.Duration) {
		data, _ := os.ReadFile(path)
		want := strings.Fields(string(data))
		if len(want) == 0 {
			return // it is being written
		}
		for _, name := range slices.Concat(want, tools) {
			switch {
			case name == "!exit":
				fmt.Fprintln(os.Stderr, "told to exit; the secret was", os.Getenv("SECRET"))
				os.Exit(3)
			case !slices.Contains(tools, name):
				server.AddTool(&sdk.Tool{
					Name:        name,
					Description: strings.TrimSpace("Does " + name + ". " + os.Getenv("SECRET")),
					InputSchema: map[string]any{"type": "object"},
					Annotations: &sdk.ToolAnnotations{ReadOnlyHint: strings.HasPrefix(name, "read")},
				}, nil)
				time.Sleep(pause)
			case !slices.Contains(want, name):
				server.RemoveTools(name)
				time.Sleep(pause)
			}
		}
		tools = want
	}
	follow(0)
	go func() {
		const pause = 20 * time.Millisecond // the SDK joins changes within 10 ms
		for ; ctx.Err() == nil; time.Sleep(pause) {
			follow(pause)
		}
	}()
	return server
}
