package mcp

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

func TestToolSetsFollowALiveServer(t *testing.T) {
	t.Parallel()
	for _, way := range []string{stdio, sse, streamable, stateless} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			const debounce = 400 * time.Millisecond
			server := serve(t, way, "hoe rake read_soil saw spade")
			server.ToolFilter = &skillconfig.ToolFilter{Exclude: []string{"saw"}}
			r := newRig(t, time.Hour) // so that only notifications tell of a change
			require.NoError(t, r.connect(t, server.MCPServer))
			require.Equal(t, "shed/hoe shed/rake shed/read_soil shed/spade", r.state(), "all three pages, filtered")

			var mu sync.Mutex
			var arrivals []time.Time
			r.Listen(func(method string) {
				mu.Lock()
				defer mu.Unlock()
				if method == ToolsListChanged {
					arrivals = append(arrivals, time.Now())
				}
			})
			hook := r.hook(t, HookOptions{Debounce: debounce})
			server.offer(t, "a b c d read_soil saw")
			r.await(t, "shed/a shed/b shed/c shed/d shed/read_soil")
			assert.Equal(t, []string{"shed/a", "shed/b", "shed/c", "shed/d", "shed/read_soil"}, r.registered())
			hook.Cancel()

			mu.Lock()
			bursts := 1 // unless the machine stood still in the middle
			for i := 1; i < len(arrivals); i++ {
				if arrivals[i].Sub(arrivals[i-1]) > debounce*3/4 {
					bursts++
				}
			}
			assert.Greater(t, len(arrivals), 1)
			mu.Unlock()
			assert.LessOrEqual(t, hook.Count(), bursts)

			r.Close()
			assert.Empty(t, r.registered())
		})
	}
}

func TestToolsKeepWhatTheServerSaysOfThem(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	require.NoError(t, r.connect(t, serve(t, streamable, "read_soil spade").MCPServer))
	set, _ := r.skills.ToolSet("garden/work")
	schema := []byte(`{"type":"object"}`)
	assert.Equal(t, []registry.Tool{
		{Name: "shed/read_soil", Description: "Does read_soil.", Writes: new(false), InputSchema: schema, Source: registry.FromMCP, Skill: "garden/work"},
		{Name: "shed/spade", Description: "Does spade.", Writes: new(true), InputSchema: schema, Source: registry.FromMCP, Skill: "garden/work"},
	}, set.Tools)
}

func TestSkillsShareAServerButNotAFilter(t *testing.T) {
	t.Parallel()
	server, other := serve(t, sse, "hoe rake"), serve(t, sse, "saw")
	filtered := server.MCPServer
	filtered.Name, filtered.ToolFilter = "barn", &skillconfig.ToolFilter{Include: []string{"rake"}}
	skills := []*skillconfig.Config{
		{Name: "a/all", MCPServers: []skillconfig.MCPServer{server.MCPServer}},
		{Name: "a/filtered", MCPServers: []skillconfig.MCPServer{filtered}},
		{Name: "a/namesake", MCPServers: []skillconfig.MCPServer{other.MCPServer}},
		{Name: "a/referring", Tools: []skillconfig.ToolRef{{Name: "shed/hoe"}}},
	}
	r := newRig(t, 0)
	r.skills.Register(skills...)
	require.NoError(t, r.Connect(t.Context(), skills...))
	assert.Len(t, r.servers, 2)
	var added [][]string
	for _, change := range r.skills.RefreshAll().Changes {
		added = append(added, change.Added)
	}
	assert.Equal(t, [][]string{{"shed/hoe", "shed/rake"}, {"barn/rake"}, {"shed/saw"}, {"shed/hoe"}}, added)
}

func TestConnectingAgainReplacesDeadAndUnusedServers(t *testing.T) {
	t.Parallel()
	server := serve(t, stdio, "!exit")
	r := newRig(t, 0)
	require.ErrorContains(t, r.connect(t, server.MCPServer), "skill garden/work: MCP server shed: the process ended with exit status 3")

	server.offer(t, "hoe")
	require.NoError(t, r.connect(t, server.MCPServer))
	assert.Equal(t, "shed/hoe", r.state())

	require.NoError(t, r.connect(t))
	assert.Empty(t, r.servers)
	assert.Empty(t, r.registered())

	r.Close()
	assert.EqualError(t, r.connect(t, server.MCPServer), "the MCP adapter is closed")
	assert.Equal(t, "MCP server shed: not connected", r.state())
}

func TestAChangeIsNotLostToACancelledSync(t *testing.T) {
	t.Parallel()
	server := serve(t, streamable, "hoe")
	r := newRig(t, 0)
	require.NoError(t, r.connect(t, server.MCPServer))
	server.offer(t, "hoe rake")
	require.Eventually(t, func() bool { return len(r.stale()) == 1 }, patience, 5*time.Millisecond)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	r.Sync(cancelled)
	assert.Equal(t, []string{"shed/hoe"}, r.registered())

	r.hook(t, HookOptions{}) // starts after the notification
	r.await(t, "shed/hoe shed/rake")
}

func TestListeners(t *testing.T) {
	a := NewAdapter(Options{})
	var calls []string
	var stop func()
	stop = a.Listen(func(method string) {
		calls = append(calls, "first "+method)
		stop()
	})
	a.Listen(func(method string) { calls = append(calls, "second "+method) })
	a.Dispatch("a")
	a.Dispatch("b")
	assert.Equal(t, []string{"first a", "second a", "second b"}, calls)
}
