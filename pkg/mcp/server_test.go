package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

func TestAServerThatDiesFailsItsSkill(t *testing.T) {
	t.Parallel()
	for way, want := range map[string]string{
		stdio:      "the process ended with exit status 3; its stderr ends: told to exit; the secret was \\[hidden\\]",
		sse:        "closed the connection",
		streamable: "cannot be reached: .*",
		stateless:  "cannot be reached: .*",
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			server := serve(t, way, "hoe")
			if way == stdio {
				server.Env["SECRET"] = "hunter2"
			}
			r := connectInHaste(t, server.MCPServer)
			r.hook(t, HookOptions{})
			if way == stdio {
				server.offer(t, "!exit")
			} else {
				kill(server.http)
			}
			r.await(t, "MCP server shed: "+want)
			assert.Empty(t, r.registered())
		})
	}
}

// connectInHaste connects with the shortest timeout that the machine allows.
func connectInHaste(t *testing.T, server skillconfig.MCPServer) *rig {
	t.Helper()
	for timeout := 300 * time.Millisecond; ; timeout *= 3 {
		r := newRig(t, timeout)
		err := r.connect(t, server)
		if err == nil {
			return r
		}
		require.Less(t, timeout, patience, err)
	}
}

func silence(_ http.ResponseWriter, req *http.Request) {
	_, _ = io.Copy(io.Discard, req.Body) // or the server would not notice the client leave
	<-req.Context().Done()
}

func TestASilentServerTimesOut(t *testing.T) {
	t.Parallel()
	for _, way := range []string{sse, streamable} {
		config, _ := listen(t, way, http.HandlerFunc(silence))
		assert.EqualError(t, newRig(t, 50*time.Millisecond).connect(t, config), "skill garden/work: MCP server shed: no answer within 50ms")
	}
}

func TestCloseInterruptsConnect(t *testing.T) {
	t.Parallel()
	r := newRig(t, time.Hour)
	config, _ := listen(t, streamable, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		go r.Close()
		silence(w, req)
	}))
	assert.ErrorContains(t, r.connect(t, config), "MCP server shed: interrupted")
}

// lister serves tools/list from a function, and announces nothing.
func lister(t *testing.T, list func(ctx context.Context, cursor string) (*sdk.ListToolsResult, error)) skillconfig.MCPServer {
	t.Helper()
	server := sdk.NewServer(&sdk.Implementation{Name: "lister"}, &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if params, ok := req.GetParams().(*sdk.ListToolsParams); ok {
				return list(ctx, params.Cursor)
			}
			return next(ctx, method, req)
		}
	})
	config, _ := listen(t, stateless, handlerFor(stateless, server))
	return config
}

func page(next string, names ...string) *sdk.ListToolsResult {
	result := &sdk.ListToolsResult{NextCursor: next}
	result.TTLMs = 3_600_000
	for _, name := range names {
		result.Tools = append(result.Tools, &sdk.Tool{Name: name})
	}
	return result
}

func TestAnIdleServerIsProbed(t *testing.T) {
	t.Parallel()
	var mood atomic.Value
	mood.Store("hoe")
	r := connectInHaste(t, lister(t, func(ctx context.Context, _ string) (*sdk.ListToolsResult, error) {
		for mood.Load() == "silent" && ctx.Err() == nil && t.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return page("", mood.Load().(string)), nil
	}))
	r.hook(t, HookOptions{})
	mood.Store("rake")
	r.await(t, "shed/rake")
	mood.Store("silent")
	r.await(t, "MCP server shed: no answer within .*")
	mood.Store("spade")
	r.await(t, "shed/spade")
}

func TestFaultyLists(t *testing.T) {
	t.Parallel()
	many := make([]string, maxTools+1)
	for i := range many {
		many[i] = strconv.Itoa(i)
	}
	for _, tc := range []struct {
		reason string
		page   *sdk.ListToolsResult
		err    error
		want   string
	}{
		{"a name twice", page("", "hoe", "axe", "hoe"), nil, "shed/axe shed/hoe"},
		{"a cursor that loops", page("again", "hoe"), nil, "MCP server shed: gives the same page of tools again and again"},
		{"too many", page("", many...), nil, "MCP server shed: lists more than 10000 tools or pages, which is the limit"},
		{"an error that repeats a header", nil, errors.New("bad token hunter2-hunter2"), `MCP server shed: calling "tools/list": bad token [hidden]`},
	} {
		config := lister(t, func(context.Context, string) (*sdk.ListToolsResult, error) { return tc.page, tc.err })
		config.Headers = map[string]string{"Authorization": "Bearer hunter2-hunter2"}
		r := newRig(t, 0)
		_ = r.connect(t, config) // the skill's state says the same
		assert.Equal(t, tc.want, r.state(), tc.reason)
	}
}

func TestAServerNeedNotHaveTools(t *testing.T) {
	t.Parallel()
	server := sdk.NewServer(&sdk.Implementation{Name: "prompts"}, nil)
	server.AddPrompt(&sdk.Prompt{Name: "first"}, nil)
	config, _ := listen(t, sse, handlerFor(sse, server))
	r := newRig(t, 0)
	heard := make(chan string, 10)
	r.Listen(func(method string) { heard <- method })
	require.NoError(t, r.connect(t, config))
	assert.Empty(t, r.state())

	server.AddPrompt(&sdk.Prompt{Name: "second"}, nil)
	assert.Equal(t, "notifications/prompts/list_changed", <-heard, "listeners hear other notifications too")
}
