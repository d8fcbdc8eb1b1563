//go:build acceptance

package acceptance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/proc"
)

// onLoopback is loaded before a Node server. It moves the server from a fixed
// port on every interface to a free one on loopback, and prints that port.
const onLoopback = `const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port", this.address().port));
};
`

// TestToolsAgainstServerEverything lists the tools of a server that we did not
// write, over each transport.
func TestToolsAgainstServerEverything(t *testing.T) {
	program := repo(t, "build/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "loopback.cjs"), []byte(onLoopback), 0o644))
	skill := fmt.Sprintf(`name: test/everything
tools:
  - {name: pipe/echo, description: Overridden.}
mcp_servers:
  - {name: pipe, transport: stdio, command: node, args: [%q, stdio]}
  - {name: events, transport: sse, url: "%s/sse"}
  - {name: stream, transport: streamable-http, url: "%s/mcp"}
  - {name: few, transport: stdio, command: node, args: [%[1]q, stdio], tool_filter: {include: [echo, get-sum], exclude: [echo]}}
`, program, serveEverything(t, dir, program, "sse"), serveEverything(t, dir, program, "streamableHttp"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "skill.yaml"), []byte(skill), 0o644))

	got := skilltck(t, dir, "tools", "--connect", "--json", "skill.yaml")
	require.Zero(t, got.code, got.stdout+got.stderr)
	var report struct {
		Summary string
		Skills  []struct {
			Tools []struct{ Name, Description string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report))
	assert.Equal(t, "refreshed: 1, failed: 0, skipped: 0", report.Summary)

	tools, descriptions := map[string][]string{}, map[string]string{}
	for _, tool := range report.Skills[0].Tools {
		server, name, _ := strings.Cut(tool.Name, "/")
		tools[server], descriptions[tool.Name] = append(tools[server], name), tool.Description
	}
	// The server adds the last of these only once a client has arrived.
	assert.Subset(t, tools["pipe"], []string{"echo", "get-sum", "get-tiny-image", "simulate-research-query"})
	assert.Equal(t, tools["pipe"], tools["events"])
	assert.Equal(t, tools["pipe"], tools["stream"])
	assert.Equal(t, []string{"get-sum"}, tools["few"])
	assert.Equal(t, "Overridden.", descriptions["pipe/echo"])
	assert.Contains(t, descriptions["stream/echo"], "Echoes")
	t.Logf("%d tools on each transport", len(tools["pipe"]))
}

// serveEverything starts the server on HTTP, and returns its address.
func serveEverything(t *testing.T, dir, program, transport string) string {
	t.Helper()
	cmd := exec.Command("node", "--require", "./loopback.cjs", program, transport)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	child, err := proc.Start(t.Context(), cmd)
	require.NoError(t, err)
	t.Cleanup(func() { child.Stop(0) })
	for lines := bufio.NewScanner(child.Stdout); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatalf("the %s server ended before it listened", transport)
	return ""
}
