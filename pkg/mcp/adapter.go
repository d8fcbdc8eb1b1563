package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	options Options
	life    context.Context // ends with Close
	end     context.CancelFunc

	busy sync.Mutex // held by Connect, Sync and Close, so that an old list never replaces a newer

	mu        sync.Mutex
	servers   map[string]*server          // by identity
	uses      map[string]map[string]*view // by skill, then by the skill's name for the server
	listeners []*func(method string)
}

// view is one skill's view of a server.
type view struct {
	server *server
	filter *skillconfig.ToolFilter
	tools  []registry.Tool
	err    error
}

// NewAdapter returns an adapter with no connections.
func NewAdapter(options Options) *Adapter {
	if options.Timeout <= 0 {
		options.Timeout = DefaultTimeout
	}
	a := &Adapter{options: options, servers: map[string]*server{}, uses: map[string]map[string]*view{}}
	a.life, a.end = context.WithCancel(context.Background())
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
	each(fresh, func(s *server) { s.connect(ctx, a.life) })
	a.publish(fresh)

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
// connected, and those that no skill uses any more.
func (a *Adapter) assign(skills []*skillconfig.Config) (fresh, unused []*server) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, skill := range skills {
		for name := range a.uses[skill.Name] {
			a.register(skill.Name, name, nil)
		}
		a.uses[skill.Name] = map[string]*view{}
		for _, config := range skill.MCPServers {
			id := identity(config, skill.Dir)
			if s := a.servers[id]; s == nil || s.dead() {
				if s != nil {
					unused = append(unused, s)
				}
				a.servers[id] = newServer(config, skill.Dir, a.options.Timeout, a.Dispatch)
				fresh = append(fresh, a.servers[id])
			}
			use := &view{server: a.servers[id], filter: config.ToolFilter}
			a.uses[skill.Name][config.Name] = use
			a.update(skill.Name, config.Name, use)
		}
	}
	used := map[*server]bool{}
	for _, uses := range a.uses {
		for _, use := range uses {
			use.server = a.servers[use.server.id] // in place of a dead one
			used[use.server] = true
		}
	}
	for id, s := range a.servers {
		if !used[s] {
			unused = append(unused, s)
			delete(a.servers, id)
		}
	}
	return slices.DeleteFunc(fresh, func(s *server) bool { return !used[s] }), unused
}

// Sync fetches the tools of each server that has announced a change since it
// was last asked. A [Hook] calls it before each refresh.
func (a *Adapter) Sync(ctx context.Context) {
	a.busy.Lock()
	defer a.busy.Unlock()
	stale := a.stale()
	each(stale, func(s *server) { s.fetch(ctx) })
	a.publish(stale)
}

func (a *Adapter) stale() []*server {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(a.servers)), func(s *server) bool { return !s.stale.Load() })
}

// publish passes what the servers last said on to the skills that use them.
func (a *Adapter) publish(servers []*server) {
	changed := make(map[*server]bool, len(servers))
	for _, s := range servers {
		changed[s] = true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for skill, uses := range a.uses {
		for name, use := range uses {
			if changed[use.server] {
				a.update(skill, name, use)
			}
		}
	}
}

func (a *Adapter) update(skill, name string, use *view) {
	var offered []registry.Tool
	offered, use.err = use.server.state()
	use.tools = nil
	for _, tool := range offered {
		if use.filter.Allows(tool.Name) {
			tool.Name = name + "/" + tool.Name
			use.tools = append(use.tools, tool)
		}
	}
	a.register(skill, name, use.tools)
}

func (a *Adapter) register(skill, name string, tools []registry.Tool) {
	if a.options.Tools != nil {
		a.options.Tools.SetGroup("mcp "+skill+" "+name, tools)
	}
}

// ServerTools implements [registry.ServerSource].
func (a *Adapter) ServerTools(skill, server string) ([]registry.Tool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	use := a.uses[skill][server]
	if use == nil {
		return nil, registry.ErrNotConnected
	}
	return use.tools, use.err
}

// Close ends every connection and every process that the adapter started, and
// takes their tools out of the tool registry. It may be called more than once,
// but not by a listener.
func (a *Adapter) Close() {
	a.end()
	a.busy.Lock()
	defer a.busy.Unlock()
	a.mu.Lock()
	servers := slices.Collect(maps.Values(a.servers))
	for skill, uses := range a.uses {
		for name := range uses {
			a.register(skill, name, nil)
		}
	}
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
