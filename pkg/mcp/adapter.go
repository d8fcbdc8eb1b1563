// Package mcp keeps skills' tool sets in step with live MCP servers.
//
// An [Adapter] connects to the servers that skills name, over stdio, SSE or
// streamable HTTP, and serves their tools to package registry. A [Hook] listens
// to the adapter: after notifications/tools/list_changed it has the tools
// fetched again and refreshes every skill, once for a whole burst.
//
// Connecting runs whatever command a skill names, so connect only skills that
// you trust. A command starts in its skill's folder, with this process's
// environment and the skill's env. [Adapter.Close] ends it and all that it
// started. Headers are sent to the URL's own scheme, host and port only. Errors
// never hold the values of env or headers, nor more of a URL than its host.
//
// A server that dies or stays silent on server/discover is dialled a second time,
// with the handshake of the earlier protocol. One that dies later is not started
// again: its skills fail until [Adapter.Connect] is called for them anew. A server
// may list at most 10,000 tools, on at most 10,000 pages.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// ToolsListChanged is the notification by which a server says that its tools
// have changed. The adapter also dispatches it for a server that has died, or
// that was found to have changed its tools without a word.
const ToolsListChanged = "notifications/tools/list_changed"

// DefaultTimeout leaves time for a launcher such as npx to fetch a server.
const DefaultTimeout = 30 * time.Second

// parallel is how many servers are started or asked at once.
const parallel = 16

// Options configures an [Adapter].
type Options struct {
	// Tools, if set, is kept in step with the servers' filtered tools, so that
	// any skill can refer to them as server/tool.
	Tools *registry.Tools
	// Timeout is how long a server may take to connect, and to list its tools.
	// An idle server is asked for them this often, to learn that it still
	// answers. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Adapter holds the connections to MCP servers, and passes their notifications
// to listeners. It is a [registry.ServerSource], and safe for concurrent use.
type Adapter struct {
	timeout time.Duration
	life    context.Context // ends with Close
	end     context.CancelCauseFunc

	busy sync.Mutex // held by Connect, Sync and Close, so that an old list never replaces a newer

	mu        sync.Mutex
	servers   map[string]*server        // by identity
	uses      map[string]map[string]use // by the name that a skill gives a server, then by the skill
	listeners []*func(method string)
}

// use is one skill's use of a server.
type use struct {
	id     string
	filter *skillconfig.ToolFilter
}

// NewAdapter returns an adapter with no connections.
func NewAdapter(options Options) *Adapter {
	a := &Adapter{servers: map[string]*server{}, uses: map[string]map[string]use{}}
	a.timeout = cmp.Or(max(options.Timeout, 0), DefaultTimeout)
	a.life, a.end = context.WithCancelCause(context.Background())
	if options.Tools != nil {
		options.Tools.Follow(a)
	}
	return a
}

// Listen has listener called with the method of every notification, until stop
// is called. A listener must return quickly.
func (a *Adapter) Listen(listener func(method string)) (stop func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners = append(a.listeners, &listener)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.listeners = slices.DeleteFunc(a.listeners, func(l *func(string)) bool { return l == &listener })
	}
}

// Dispatch calls every listener with a notification's method, known or not, in
// the order in which they were added.
func (a *Adapter) Dispatch(method string) {
	a.mu.Lock()
	listeners := slices.Clone(a.listeners)
	a.mu.Unlock()
	for _, listener := range listeners {
		(*listener)(method)
	}
}

// Connect starts or contacts the servers of the skills, and fetches their
// tools. Skills that describe a server alike share one connection. For a skill
// that was connected before, dead servers are tried again and those that it no
// longer names are let go. ctx bounds the call, not the connections.
//
// The error names each server that failed. The others stay connected, and a
// refresh fails only the skills that need a failed one.
func (a *Adapter) Connect(ctx context.Context, skills ...*skillconfig.Config) error {
	a.busy.Lock()
	defer a.busy.Unlock()
	if a.life.Err() != nil {
		return errors.New("the MCP adapter is closed")
	}
	fresh, unused := a.assign(skills)
	each(unused, (*server).close)
	each(fresh, func(s *server) { s.connect(ctx) })

	var failures []error
	for _, skill := range skills {
		for _, config := range skill.MCPServers {
			if _, err := a.ServerTools(skill.Name, config.Name); err != nil {
				failures = append(failures, fmt.Errorf("skill %s: MCP server %s: %w", skill.Name, config.Name, err))
			}
		}
	}
	return errors.Join(failures...)
}

// assign gives the skills their servers. It returns those that must now be
// connected, and those that are dead or that no skill uses any more.
func (a *Adapter) assign(skills []*skillconfig.Config) (fresh, unused []*server) {
	a.mu.Lock()
	defer a.mu.Unlock()
	given, used := map[string]bool{}, map[string]bool{}
	for _, skill := range skills {
		given[skill.Name] = true
	}
	for _, bySkill := range a.uses {
		maps.DeleteFunc(bySkill, func(skill string, _ use) bool { return given[skill] })
		for _, use := range bySkill {
			used[use.id] = true
		}
	}
	for _, skill := range skills {
		for _, config := range skill.MCPServers {
			id := identity(config, skill.Dir)
			if old := a.servers[id]; old != nil && old.life.Err() != nil {
				unused = append(unused, old)
				delete(a.servers, id)
			}
			if a.servers[id] == nil {
				s := &server{adapter: a, config: config, dir: skill.Dir}
				s.life, s.end = context.WithCancelCause(a.life)
				s.last.Store(&answer{err: registry.ErrNotConnected})
				a.servers[id], fresh = s, append(fresh, s)
			}
			if a.uses[config.Name] == nil {
				a.uses[config.Name] = map[string]use{}
			}
			a.uses[config.Name][skill.Name], used[id] = use{id, config.ToolFilter}, true
		}
	}
	for id, s := range a.servers {
		if !used[id] {
			unused = append(unused, s)
			delete(a.servers, id)
		}
	}
	return fresh, unused
}

// Sync fetches the tools of each server that has announced a change since it
// was last asked. A [Hook] calls it before each refresh.
func (a *Adapter) Sync(ctx context.Context) {
	a.busy.Lock()
	defer a.busy.Unlock()
	each(a.stale(), func(s *server) { s.fetch(ctx) })
}

func (a *Adapter) stale() []*server {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(a.servers)), func(s *server) bool { return s.news.Load() == nil })
}

// ServerTools implements [registry.ServerSource].
func (a *Adapter) ServerTools(skill, server string) (tools []registry.Tool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	use, ok := a.uses[server][skill]
	if !ok {
		return nil, registry.ErrNotConnected
	}
	last := a.servers[use.id].last.Load()
	for _, name := range slices.Sorted(maps.Keys(last.tools)) {
		if tool := last.tools[name]; use.filter.Allows(name) {
			tool.Name = server + "/" + name
			tools = append(tools, tool)
		}
	}
	return tools, last.err
}

// Lookup implements [registry.ToolSource]. If several skills have a server of
// the name, the first of them by name that has the tool gives it.
func (a *Adapter) Lookup(name string) (registry.Tool, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	server, own, _ := strings.Cut(name, "/")
	for _, skill := range slices.Sorted(maps.Keys(a.uses[server])) {
		use := a.uses[server][skill]
		if tool, ok := a.servers[use.id].last.Load().tools[own]; ok && use.filter.Allows(own) {
			tool.Name = name
			return tool, true
		}
	}
	return registry.Tool{}, false
}

// Close ends every connection and every process that the adapter started, and
// takes their tools out of the tool registry. It may be called more than once,
// but not by a listener.
func (a *Adapter) Close() {
	a.end(errors.New("interrupted"))
	a.busy.Lock()
	defer a.busy.Unlock()
	a.mu.Lock()
	servers := slices.Collect(maps.Values(a.servers))
	clear(a.servers)
	clear(a.uses)
	a.mu.Unlock()
	each(servers, (*server).close)
}

func each(servers []*server, do func(*server)) {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, s := range servers {
		group.Go(func() error {
			do(s)
			return nil
		})
	}
	_ = group.Wait() // no function above fails
}
