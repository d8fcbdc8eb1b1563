package registry

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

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
	return t.Description == other.Description && t.Source == other.Source &&
		sameFlag(t.Writes, other.Writes) && sameFlag(t.Checkpointable, other.Checkpointable) &&
		bytes.Equal(t.InputSchema, other.InputSchema)
}

func sameFlag(a, b *bool) bool { return a == b || a != nil && b != nil && *a == *b }

// ToolSource is what a refresh needs of a tool registry.
type ToolSource interface {
	Lookup(name string) (Tool, bool)
}

// Tools is a tool registry. The zero value is empty and ready to use.
//
// Beside single tools it holds groups, such as the tools of one MCP server,
// which are replaced as a whole. Where several offer one name, a single tool
// wins, and then the group whose name sorts first.
type Tools struct {
	mu     sync.RWMutex
	offers map[string]map[string]Tool // by tool name, then by group
	groups map[string][]string        // the tool names in each group
}

// ungrouped is the group of single tools. No other sorts before it.
const ungrouped = ""

// Register adds single tools, in place of any of the same name.
func (r *Tools) Register(tools ...Tool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, tool := range tools {
		r.offer(ungrouped, tool)
	}
}

// Remove takes away the single tool of that name, if there is one.
func (r *Tools) Remove(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.withdraw(ungrouped, name)
}

// SetGroup replaces the tools of a group in one step.
func (r *Tools) SetGroup(group string, tools []Tool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	group = "/" + group // so that it is never ungrouped
	for _, name := range r.groups[group] {
		r.withdraw(group, name)
	}
	delete(r.groups, group)
	for _, tool := range tools {
		r.offer(group, tool)
		r.groups[group] = append(r.groups[group], tool.Name)
	}
}

// Lookup returns the tool of that name.
func (r *Tools) Lookup(name string) (tool Tool, found bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var first string
	for group, offered := range r.offers[name] {
		if !found || group < first {
			first, tool, found = group, offered, true
		}
	}
	return tool, found
}

// Names returns the names of all tools, sorted.
func (r *Tools) Names() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Sorted(maps.Keys(r.offers))
}

func (r *Tools) offer(group string, tool Tool) {
	if r.offers == nil {
		r.offers, r.groups = map[string]map[string]Tool{}, map[string][]string{}
	}
	if r.offers[tool.Name] == nil {
		r.offers[tool.Name] = map[string]Tool{}
	}
	r.offers[tool.Name][group] = tool
}

func (r *Tools) withdraw(group, name string) {
	delete(r.offers[name], group)
	if len(r.offers[name]) == 0 {
		delete(r.offers, name)
	}
}
