package mcp

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/mcptest"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// patience is how long a test waits for what must happen.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	os.Exit(m.Run())
}

// The ways to reach a test server. A stateless one speaks the protocol of
// 2026-07-28, in which a client must subscribe to changes.
const (
	stdio      = "stdio"
	sse        = "sse"
	streamable = "streamable-http"
	stateless  = "stateless"
)

// testServer is a running server named "shed".
type testServer struct {
	skillconfig.MCPServer
	file string
	http *httptest.Server // nil for stdio
}

func serve(t *testing.T, way string, tools string) *testServer {
	t.Helper()
	s := &testServer{file: filepath.Join(t.TempDir(), "tools")}
	s.offer(t, tools)
	if way == stdio {
		self, err := os.Executable()
		require.NoError(t, err)
		env := map[string]string{mcptest.Variable: s.file, "GORACE": "atexit_sleep_ms=0"}
		s.MCPServer = skillconfig.MCPServer{Name: "shed", Transport: skillconfig.Stdio, Command: self, Env: env}
		return s
	}
	s.MCPServer, s.http = listen(t, way, handlerFor(way, mcptest.New(t.Context(), s.file)))
	return s
}

func handlerFor(way string, server *sdk.Server) http.Handler {
	get := func(*http.Request) *sdk.Server { return server }
	if way == sse {
		return sdk.NewSSEHandler(get, nil)
	}
	return sdk.NewStreamableHTTPHandler(get, &sdk.StreamableHTTPOptions{Stateless: way == stateless})
}

// listen serves a handler on loopback.
func listen(t *testing.T, way string, handler http.Handler) (skillconfig.MCPServer, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(func() { kill(server) })
	config := skillconfig.MCPServer{Name: "shed", Transport: skillconfig.StreamableHTTP, URL: server.URL}
	if way == sse {
		config.Transport = skillconfig.SSE
	}
	return config, server
}

func kill(server *httptest.Server) {
	server.Config.Close()
	server.Close()
}

func (s *testServer) offer(t *testing.T, tools string) {
	t.Helper()
	require.NoError(t, atomicfile.Write(s.file, []byte(tools)))
}

// rig is an adapter wired to both registries.
type rig struct {
	*Adapter
	tools  *registry.Tools
	skills *registry.Skills
}

func newRig(t *testing.T, timeout time.Duration) *rig {
	t.Helper()
	r := &rig{tools: new(registry.Tools)}
	r.Adapter = NewAdapter(Options{Tools: r.tools, Timeout: timeout})
	t.Cleanup(r.Close)
	r.skills = registry.NewSkills(registry.Options{Tools: r.tools, Servers: r.Adapter})
	return r
}

// connect registers, connects and refreshes the skill "garden/work".
func (r *rig) connect(t *testing.T, servers ...skillconfig.MCPServer) error {
	t.Helper()
	skill := &skillconfig.Config{Name: "garden/work", MCPServers: servers}
	r.skills.Register(skill)
	err := r.Connect(t.Context(), skill)
	r.skills.RefreshAll()
	return err
}

func (r *rig) hook(t *testing.T, options HookOptions) *Hook {
	t.Helper()
	hook := NewHook(r.Adapter, r.skills, options)
	t.Cleanup(hook.Cancel)
	return hook
}

// state gives the tools of "garden/work", or its problems.
func (r *rig) state() string {
	set, _ := r.skills.ToolSet("garden/work")
	words := append([]string{}, set.Problems...)
	for _, tool := range set.Tools {
		words = append(words, tool.Name)
	}
	return strings.Join(words, " ")
}

func (r *rig) await(t *testing.T, pattern string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Regexp(c, "^"+pattern+"$", r.state()) }, patience, 5*time.Millisecond)
}

// registered returns the tools of the test servers that the tool registry has.
func (r *rig) registered() (names []string) {
	for name := range strings.FieldsSeq("a b c d hoe rake read_soil saw spade") {
		if tool, ok := r.tools.Lookup("shed/" + name); ok {
			names = append(names, tool.Name)
		}
	}
	return names
}
