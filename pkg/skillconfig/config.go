// Package skillconfig reads skill YAML: a skill as a named set of tools.
//
//	name: local/release
//	tools:
//	  - name: builtin/shell_execute
//	    writes: true
//	includes:
//	  - name: local/checks
//
// The keys are the JSON names of [Config] and its parts. They may be written in
// camelCase, and may stand under a "skill:" key; a "cleveragents:" header is
// ignored. Keys inside env, headers and input_schema are the author's, and are
// left alone.
//
// ${VAR} in a value is replaced from the environment that the caller passes,
// after the YAML is parsed, so a variable can never add a key. One that is not
// set stays as written, with a warning.
//
// Every fault is reported at once, as a [diag.Diagnostic] with its line, its
// field path and a fix. Messages never hold the value of a variable, of env or
// of headers.
//
// A file may be UTF-8, or UTF-16 with a byte order mark, of at most 4 MiB.
// Variables may add at most 16 MiB of text. Errors and warnings each stop at 100.
package skillconfig

import (
	"slices"
)

// Config is one skill. After [Parse] or [Load] no list in it is nil.
type Config struct {
	Name              string        `json:"name"` // namespace/name, or server:namespace/name
	Description       string        `json:"description,omitempty"`
	Tools             []ToolRef     `json:"tools"`
	InlineTools       []InlineTool  `json:"inline_tools"`
	Includes          []Include     `json:"includes"`
	MCPServers        []MCPServer   `json:"mcp_servers"`
	AgentSkillFolders []SkillFolder `json:"agent_skill_folders"`

	// Dir is the folder of the file that [Load] read. Skill folders are relative
	// to it, and stdio servers start in it. Empty means the working folder.
	Dir string `json:"-"`
}

// ToolRef names a tool that is defined elsewhere. Its other fields, where set,
// override that tool's within this skill.
type ToolRef struct {
	Name           string `json:"name"`
	Description    string `json:"description,omitempty"`
	Writes         *bool  `json:"writes,omitempty"`
	Checkpointable *bool  `json:"checkpointable,omitempty"`
}

// InlineTool is a tool that the skill defines itself. Its code is only text here.
type InlineTool struct {
	Name           string         `json:"name"`
	Description    string         `json:"description,omitempty"`
	Source         string         `json:"source"` // always "custom"
	Code           string         `json:"code"`
	InputSchema    map[string]any `json:"input_schema,omitempty"` // a JSON Schema; numbers are json.Number
	Writes         bool           `json:"writes"`
	Checkpointable bool           `json:"checkpointable"`
}

// Include names a skill whose tools this skill has too.
type Include struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Transport is how an MCP server is reached.
type Transport string

// The transports.
const (
	Stdio          Transport = "stdio"
	SSE            Transport = "sse"
	StreamableHTTP Transport = "streamable-http"
)

// MCPServer is a server whose tools the skill has. The values of Env and
// Headers are often secrets.
type MCPServer struct {
	Name       string            `json:"name"`
	Transport  Transport         `json:"transport"`
	Command    string            `json:"command,omitempty"` // stdio
	Args       []string          `json:"args,omitempty"`    // stdio
	Env        map[string]string `json:"env,omitempty"`     // stdio
	URL        string            `json:"url,omitempty"`     // sse, streamable-http
	Headers    map[string]string `json:"headers,omitempty"` // sse, streamable-http
	ToolFilter *ToolFilter       `json:"tool_filter,omitempty"`
}

// ToolFilter selects a server's tools by their exact names.
type ToolFilter struct {
	Include []string `json:"include,omitempty"` // if not empty, only these
	Exclude []string `json:"exclude,omitempty"` // never these, even if included
}

// Allows reports whether the tool passes the filter. A nil filter allows all.
func (f *ToolFilter) Allows(tool string) bool {
	if f == nil {
		return true
	}
	return (len(f.Include) == 0 || slices.Contains(f.Include, tool)) && !slices.Contains(f.Exclude, tool)
}

// SkillFolder is a folder with a SKILL.md, which the skill offers as a tool.
type SkillFolder struct {
	Path string `json:"path"`
	Name string `json:"name,omitempty"` // in place of the name in SKILL.md
}
