package registry

import (
	"bytes"
	"encoding/json"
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
	for _, source := range r.sources {
		if !found {
			tool, found = source.Lookup(name)
		}
	}
	return tool, found
}
