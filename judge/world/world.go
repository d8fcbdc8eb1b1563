// Package world describes what surrounds a skill in a test: set-up, packages, fake
// programs and services, and a user who answers. Both arms get the same world.
//
// A world is read from YAML by a [Source], or written as a [World] in Go. It only
// describes: nothing in this package runs or connects to anything. docs/world.md
// is the manual.
package world

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// FileName is the name of the world that holds for all the tests beside it.
const FileName = "world.yaml"

// World has one field for each key of the YAML form, which is also its JSON form.
type World struct {
	Requires []string          `json:"requires,omitempty"` // programs that the sandbox must have
	Packages Packages          `json:"packages,omitzero"`
	Skills   []string          `json:"skills,omitempty"` // other skills of the repository, by name
	Env      map[string]string `json:"env,omitempty"`
	// Setup holds Bash scripts, which run in the workspace before the agent. Each
	// stops at the first command that fails.
	Setup []string `json:"setup,omitempty"`

	// In each of these, the first fake that fits a call answers it.
	Commands []Command  `json:"commands,omitempty"`
	HTTP     []Endpoint `json:"http,omitempty"`
	MCP      []Tool     `json:"mcp,omitempty"`

	User    User       `json:"user,omitzero"`
	History []Exchange `json:"history,omitempty"` // what was said before the prompt
}

// Packages are names with optional versions, as their registry's client takes them.
type Packages struct {
	PyPI []string `json:"pypi,omitempty"` // such as openpyxl==3.1.5
	NPM  []string `json:"npm,omitempty"`  // such as docx@9.5.1
}

// Command is the answer of a fake program.
type Command struct {
	When   string `json:"when"` // a command, which matches as in a "runs" item
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Exit   int    `json:"exit,omitempty"`
	Times  int    `json:"times,omitempty"` // how often it answers; 0 is without end
}

// Endpoint is the answer of a fake web service.
type Endpoint struct {
	When    string            `json:"when"`             // a method and a URL, as [ParseRequest] takes them
	Status  int               `json:"status,omitempty"` // 0 is 200
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Times   int               `json:"times,omitempty"`
}

// Tool is the answer of a fake MCP tool.
type Tool struct {
	When        string          `json:"when"` // server/tool
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"` // the JSON Schema of its input
	// Result may hold {{input.FIELD}}, and {{file:NAME}} for one of Files.
	Result string            `json:"result,omitempty"`
	Files  map[string]string `json:"files,omitempty"`
	Error  bool              `json:"error,omitempty"` // the result is an error
	Times  int               `json:"times,omitempty"`
	// Expect maps dotted paths in the input to a type's name, a /pattern/, a value or
	// a list of values. A call that breaks it fails the run.
	Expect map[string]any `json:"expect,omitempty"`
}

// Names splits When into the server's name and the tool's.
func (t Tool) Names() (server, tool string) {
	server, tool, _ = strings.Cut(t.When, "/")
	return server, tool
}

// User answers each time that the agent ends its turn.
type User struct {
	Replies []string `json:"replies,omitempty"` // given in order
	Persona string   `json:"persona,omitempty"` // whom the judge's model plays after those
}

// Exchange is an earlier message of the user, with the agent's answer.
type Exchange struct {
	User  string `json:"user"`
	Agent string `json:"agent"`
}

// IsZero reports whether the world says nothing.
func (w World) IsZero() bool { return len(w.Keys()) == 0 }

// Keys lists the keys that the world sets.
func (w World) Keys() (set []string) {
	for field, value := range reflect.ValueOf(w).Fields() {
		if value.IsZero() || value.Kind() != reflect.Struct && value.Len() == 0 {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		set = append(set, key)
	}
	return set
}

// NeedsAgent lists the keys that mean nothing to a model without tools.
func (w World) NeedsAgent() []string {
	w.User, w.History = User{}, nil
	return w.Keys()
}

// With returns a shared world with one scenario's own added, and changes neither.
// The scenario's fakes and replies come first, and its set-up runs last. Its
// variables, versions of packages and persona replace the shared ones.
func (w World) With(own World) World {
	w.Requires = union(w.Requires, own.Requires, strings.Clone)
	w.Skills = union(w.Skills, own.Skills, strings.Clone)
	w.Packages.PyPI = union(w.Packages.PyPI, own.Packages.PyPI, pypiName)
	w.Packages.NPM = union(w.Packages.NPM, own.Packages.NPM, npmName)
	if len(own.Env) > 0 {
		env := map[string]string{}
		maps.Copy(env, w.Env)
		maps.Copy(env, own.Env)
		w.Env = env
	}
	w.Setup = slices.Concat(w.Setup, own.Setup)
	w.Commands = slices.Concat(own.Commands, w.Commands)
	w.HTTP = slices.Concat(own.HTTP, w.HTTP)
	w.MCP = slices.Concat(own.MCP, w.MCP)
	w.User.Replies = slices.Concat(own.User.Replies, w.User.Replies)
	w.User.Persona = cmp.Or(own.User.Persona, w.User.Persona)
	w.History = slices.Concat(w.History, own.History)
	return w
}

// union joins two lists, without those of the first whose name is in the second.
func union(shared, own []string, name func(string) string) []string {
	replaced := func(entry string) bool {
		return slices.ContainsFunc(own, func(other string) bool { return name(other) == name(entry) })
	}
	return slices.Concat(slices.DeleteFunc(slices.Clone(shared), replaced), own)
}

// Call is one use of a fake, with its answer. Its JSON form is that of a report.
type Call struct {
	Kind Kind `json:"kind"`
	// Asked is the command line, the method and the URL, or server/tool.
	Asked  string `json:"asked"`
	Input  string `json:"input,omitempty"` // the body of a request, or the input of a tool
	Answer string `json:"answer"`
	Code   int    `json:"code,omitempty"` // the exit code or the status; 1 for a tool's error
	// Unmatched is set if no fake fitted. Answer is then the message that says so.
	Unmatched bool `json:"unmatched,omitempty"`
	// Violation says how the input broke the tool's Expect.
	Violation string `json:"violation,omitempty"`
	// Step is the index in the transcript of the tool call that led to it.
	Step int `json:"step"`
}

// Kind is a kind of fake, named by its key.
type Kind string

// The kinds.
const (
	CommandCall Kind = "commands"
	HTTPCall    Kind = "http"
	MCPCall     Kind = "mcp"
)

func pypiName(entry string) string {
	name := pypiPackage().ReplaceAllString(entry, "$1")
	return strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
}

func npmName(entry string) string { return npmPackage().ReplaceAllString(entry, "$1") }
