//go:build unix

package mcp

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

func shell(script string, args ...string) skillconfig.MCPServer {
	return skillconfig.MCPServer{Name: "shed", Transport: skillconfig.Stdio, Command: "sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

// The scripts leave a grandchild that holds a FIFO open, so the FIFO's end is
// the grandchild's.
func TestNoChildOutlivesTheAdapter(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]string{
		"a good server": `exec "$2"`,
		"a silent one":  `trap '' TERM; sleep 600`,
		"one that dies": `exit 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fifo := filepath.Join(t.TempDir(), "fifo")
			require.NoError(t, syscall.Mkfifo(fifo, 0o600))
			good := serve(t, stdio, "hoe")
			config := shell(`exec 3>"$1"; sleep 600 & echo >&3; `+then, fifo, good.Command)
			config.Env = good.Env

			r := newRig(t, time.Hour)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			connected := make(chan error, 1)
			go func() {
				connected <- r.Connect(ctx, &skillconfig.Config{Name: "a/b", MCPServers: []skillconfig.MCPServer{config}})
			}()
			held, err := os.Open(fifo)
			require.NoError(t, err)
			defer held.Close()
			_, err = held.Read(make([]byte, 1))
			require.NoError(t, err)
			if name == "a silent one" {
				interrupt()
			}
			assert.Equal(t, name == "a good server", <-connected == nil)
			r.Close()

			ended := make(chan error, 1)
			go func() {
				_, err := io.ReadAll(held)
				ended <- err
			}()
			select {
			case err := <-ended:
				assert.NoError(t, err)
			case <-time.After(patience):
				t.Error("a grandchild is still running")
			}
		})
	}
}

func TestWhatAFaultyProcessIsSaidToHaveDone(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`exit 0`:                                    "the process ended with exit status 0$",
		`echo Listening; cat >/dev/null`:            "wrote something to stdout that is not MCP",
		`echo 2027-01-01 up; cat >/dev/null`:        "wrote something to stdout that is not MCP",
		`echo 8080; cat >/dev/null`:                 "wrote something to stdout that is not MCP",
		`echo '[1/2] the end'; cat >/dev/null`:      "wrote something to stdout that is not MCP",
		`seq 5 >&2; exit 9`:                         `the process ended with exit status 9; its stderr ends: 3 \| 4 \| 5$`,
		`printf '%s%4088s\n' "$KEY" '' >&2; exit 9`: `exit status 9$`, // the tail starts inside the key
	} {
		config := shell(script)
		config.Env = map[string]string{"KEY": "hunter2-hunter2"}
		assert.Regexp(t, want, newRig(t, 0).connect(t, config), script)
	}
	assert.ErrorContains(t, newRig(t, 50*time.Millisecond).connect(t, shell("sleep 600")), "no answer within 50ms")
}
