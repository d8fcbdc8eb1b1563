package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

func Example() {
	server := sdk.NewServer(&sdk.Implementation{Name: "shed"}, nil)
	addTool := func(name string) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	addTool("spade")
	web := httptest.NewServer(sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil))
	defer web.Close()

	skill := &skillconfig.Config{
		Name:       "garden/digging",
		MCPServers: []skillconfig.MCPServer{{Name: "shed", Transport: skillconfig.SSE, URL: web.URL}},
	}
	adapter := mcp.NewAdapter(mcp.Options{})
	defer adapter.Close()
	if err := adapter.Connect(context.Background(), skill); err != nil {
		fmt.Println(err)
		return
	}
	skills := registry.NewSkills(registry.Options{Servers: adapter})
	skills.Register(skill)
	fmt.Println(skills.RefreshAll().Changes[0].Added)

	changes := make(chan registry.Change, 1)
	hook := mcp.NewHook(adapter, skills, mcp.HookOptions{
		Debounce: 50 * time.Millisecond,
		OnRefresh: func(result registry.Result) {
			for _, change := range result.Changes {
				changes <- change
			}
		},
	})
	defer hook.Cancel()
	addTool("fork")
	fmt.Println((<-changes).Added)
	// Output:
	// [shed/spade]
	// [shed/fork]
}
