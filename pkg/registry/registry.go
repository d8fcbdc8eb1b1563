// Package registry keeps skills and tools, and works out which tools each
// skill has.
//
// [Skills] holds skills as package skillconfig reads them. A refresh recomputes
// a skill's [ToolSet] from these parts, of which a later one wins a name over an
// earlier one:
//
//  1. the tools of its includes, in their order and to any depth
//  2. the tools of its MCP servers, each named server/tool
//  3. its skill folders, one tool for each
//  4. its inline tools
//  5. its tool references, with their overrides
//
// A reference to a tool that parts 1 to 4 have brought overrides that tool. Any
// other is looked up in the tool registry; with no tool registry it is taken on
// trust, and no warning is given.
//
// A skill ends a refresh in one of three states. It has [Failed] if a tool, an
// include, a folder or a server is missing or broken, or if its includes form a
// cycle; it then has no tools, and only the skills that include it fail with
// it. It is [Skipped] if it needs a server that nobody has connected to; it then
// has the tools that could be worked out. Otherwise it is [Refreshed].
//
// Includes may bring a million tools in one refresh, counted over all skills. A
// skill that would need more fails.
//
// A refresh resolves each skill and reads each folder once, however many skills
// share them, and it never waits for a server: package mcp fetches tools
// beforehand. All methods are safe for concurrent use.
package registry

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

// ErrNotConnected is a [ServerSource]'s answer for a server that it was never
// asked to connect to. It makes a skill [Skipped]; any other error fails it.
var ErrNotConnected = errors.New("not connected")

// ServerSource is what a refresh needs of MCP servers. Package mcp has one.
type ServerSource interface {
	// ServerTools returns the tools last heard from one of a skill's servers,
	// filtered and named server/tool. It must not wait for the server.
	ServerTools(skill, server string) ([]Tool, error)
}

// Options says where a refresh gets tools. Neither source may call back into
// the [Skills] that uses it.
type Options struct {
	Tools   ToolSource   // nil: references are not checked
	Servers ServerSource // nil: skills with MCP servers are skipped
}

// Skills is a skill registry.
type Skills struct {
	mu      sync.RWMutex
	options Options
	configs map[string]*skillconfig.Config
	sets    map[string]ToolSet
}

// NewSkills returns an empty skill registry.
func NewSkills(options Options) *Skills {
	return &Skills{options: options, configs: map[string]*skillconfig.Config{}, sets: map[string]ToolSet{}}
}

// SetTools replaces the tool registry, from the next refresh on.
func (s *Skills) SetTools(tools ToolSource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options.Tools = tools
}

// Register adds skills, in place of any of the same name. The registry keeps
// them, so do not change them afterwards. Tool sets stay as they are until the
// next refresh.
func (s *Skills) Register(skills ...*skillconfig.Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, skill := range skills {
		s.configs[skill.Name] = skill
	}
}

// Remove takes a skill and its tool set away. Skills that include it fail at
// their next refresh.
func (s *Skills) Remove(name string) Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	change, _ := compare(s.sets[name], ToolSet{Skill: name, Status: Removed, Problems: []string{}})
	delete(s.configs, name)
	delete(s.sets, name)
	return change
}

// ToolSet returns what the last refresh of a skill found, if there was one.
func (s *Skills) ToolSet(name string) (ToolSet, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	set, ok := s.sets[name]
	return set, ok
}

// Refresh recomputes the tool set of one skill, from the present state of all
// that it includes. A skill that fails is part of the result. The error is a
// [*SkillExecutionError] for a name that is not registered.
func (s *Skills) Refresh(name string) (Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.configs[name] == nil {
		return Result{}, &SkillExecutionError{name, "not registered"}
	}
	return s.refresh([]string{name}), nil
}

// RefreshAll recomputes the tool set of every skill.
func (s *Skills) RefreshAll() Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refresh(slices.Sorted(maps.Keys(s.configs)))
}

func (s *Skills) refresh(names []string) Result {
	r := resolver{Options: s.options, configs: s.configs, seen: map[string]*resolution{}}
	result := Result{Sets: make([]ToolSet, 0, len(names))}
	for _, name := range names {
		set := r.resolve(s.configs[name]).ToolSet
		result.add(s.sets[name], set)
		s.sets[name] = set
	}
	return result
}

// Source is the part of a skill that brought a tool.
type Source string

// The sources. Their values are part of the JSON output.
const (
	FromReference Source = "reference"
	FromInline    Source = "inline"
	FromMCP       Source = "mcp"
	FromFolder    Source = "folder"
)

// Tool describes a tool. Nothing in this package runs one.
type Tool struct {
	Name           string          `json:"name"`
	Description    string          `json:"description"`
	Writes         *bool           `json:"writes"`         // nil if nobody has said
	Checkpointable *bool           `json:"checkpointable"` // likewise
	InputSchema    json.RawMessage `json:"-"`

	// A refresh sets these two.
	Source Source `json:"source"`
	Skill  string `json:"skill"` // the skill that brought the tool, or last overrode it
}

// sameAs reports whether a caller could not tell the two tools apart.
func (t Tool) sameAs(other Tool) bool {
	t.Skill = other.Skill
	return reflect.DeepEqual(t, other)
}

// ToolSource is what a refresh needs of a tool registry.
type ToolSource interface {
	Lookup(name string) (Tool, bool)
}

// Tools is a tool registry. The zero value is empty and ready to use.
type Tools struct {
	mu      sync.RWMutex
	own     map[string]Tool
	sources []ToolSource
}

// Register adds tools, in place of any of the same name.
func (r *Tools) Register(tools ...Tool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.own == nil {
		r.own = map[string]Tool{}
	}
	for _, tool := range tools {
		r.own[tool.Name] = tool
	}
}

// Follow adds the tools that a source has at the time of each lookup, such as those
// of MCP servers. A registered tool wins over them, and an earlier source over a later.
func (r *Tools) Follow(source ToolSource) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sources = append(r.sources, source)
}

// Lookup returns the tool of that name.
func (r *Tools) Lookup(name string) (Tool, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	tool, found := r.own[name]
	for i := 0; !found && i < len(r.sources); i++ {
		tool, found = r.sources[i].Lookup(name)
	}
	return tool, found
}
