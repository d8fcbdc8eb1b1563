// Package agent finds, installs and launches real agent CLIs.
//
// An agent is described by a [Preset], which is data: the built-in ones are the
// files in presets/, and a user can name a file of the same form. [Select] finds
// the programs, and [Agent.Run] starts one in a sandbox, with an HTTP handler of
// the caller's in place of its model.
package agent

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// Preset says how to install, start and drive one agent. docs/agent-profile.md is its manual.
type Preset struct {
	Name       string            // what reports call the agent
	Package    *Package          // where the agent comes from, or nil
	Command    []string          // the program and its arguments, with placeholders
	TestArgs   []string          // added in behaviour tests, to allow the shell and writing
	PluginArgs []string          // added for each Claude Code plugin, at {plugin}; nil if the agent loads none
	CaseArgs   []string          // added for a plugin's case, with its {tools} and {instructions}
	Wire       string            // messages, responses, chat or gemini
	Model      string            // the model to name when a script plays it
	Env        map[string]string // variables for the agent, with placeholders
	Files      map[string]string // the content of files below HOME, with placeholders
	Skills     Folders           // where the agent looks for skills
	Activate   Call              // loads a skill, by {name} or {location}
	Read       *Call             // reads the file {path}; nil if the preset does not say
	Write      *Call             // writes {content} to {path}; nil if the preset does not say
	Shell      *Call             // runs {command}; nil if the preset does not say
	Finish     *Call             // gives {answer}, for an agent that ends only on a call
	Path       string            // a user's preset file; empty for a built-in one
	Dir        string            // that file's folder
	Digest     string            // identifies the preset's text, for a recording's key

	// WorkspaceFiles is as Files, below the workspace.
	WorkspaceFiles map[string]string
	// Resource reads the {file} of the skill {name}, in an agent that has a tool for that.
	Resource *Call
	// Invoke is what a user types to activate the skill {name}. It is empty if there is no way.
	Invoke string
	// Trust holds those arguments of Command that mark the project as trusted.
	Trust []string
	// ModelAlias is the name to ask for in place of {model}, where no witness sees the
	// commands. An agent may give a model that it knows a tool whose calls cannot be read.
	ModelAlias string
	// Ask names the tool with which the model asks the user a question, if there is one.
	Ask string
	// MCP is nil if the agent cannot be given MCP servers.
	MCP *MCP
}

// MCP says how an agent is given MCP servers that speak streamable HTTP.
type MCP struct {
	Server string            // one server's entry, with {server} and {server_url}; {servers} joins all by commas
	Args   []string          // added to the command; one that has {server} is repeated for each server
	Env    map[string]string // variables for the agent
	Files  map[string]string // the content of files below HOME
}

// Folders are slash-separated paths. The first of each kind is the one that skilltck uses.
type Folders struct {
	Project []string // below the workspace
	User    []string // below HOME
}

// Package is a pinned release of an agent.
type Package struct {
	Registry string   // npm, pypi or conda
	Name     string   // its name in the registry
	Version  string   // the exact version
	AsOf     string   // a date; dependencies that were published later are not installed
	Program  []string // patterns for the program in the installation, tried before the usual places
	Node     string   // the oldest Node.js that runs it, if it needs one
	Python   string   // the oldest Python that installs it
	// Needs maps each program that the agent would download to its package in conda-forge and Debian.
	Needs map[string]string
	// Unpacks is a folder below HOME that the agent fills when it first starts. It
	// is filled once, on installing, and linked into each fresh HOME.
	Unpacks string
}

//go:embed presets/*.yaml
var presetFiles embed.FS

// Names returns the names of the built-in presets, sorted.
func Names() []string {
	entries, _ := presetFiles.ReadDir("presets") // the folder is embedded
	return slice.Map(entries, func(entry fs.DirEntry) string { return strings.TrimSuffix(entry.Name(), ".yaml") })
}

// Load reads the built-in preset of that name, or else the preset file at that
// path. A path has a dot or a slash in it, so a file never stands in for a name.
func Load(nameOrPath string) (*Preset, error) { return load(nameOrPath, requiredKeys) }

// LoadDraft is [Load] for a preset that is being written, which needs only command and wire.
func LoadDraft(nameOrPath string) (*Preset, error) {
	return load(nameOrPath, []string{"command", "wire"})
}

func load(nameOrPath string, required []string) (*Preset, error) {
	if !strings.ContainsAny(nameOrPath, `./\`) {
		return loadBuiltIn(nameOrPath)
	}
	text, err := textfile.ReadText(nameOrPath, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no preset file %s; the built-in agents are %s",
			nameOrPath, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the preset %s: %w", nameOrPath, textfile.Cause(err))
	}
	preset, err := parse(nameOrPath, text, required)
	if err != nil {
		return nil, err
	}
	preset.Path = nameOrPath
	preset.Dir, err = filepath.Abs(filepath.Dir(nameOrPath))
	return preset, err
}

func loadBuiltIn(name string) (*Preset, error) {
	path := "presets/" + strings.ToLower(name) + ".yaml"
	text, err := presetFiles.ReadFile(path)
	if err == nil {
		return parse(path, string(text), requiredKeys)
	}
	if nearest, likely := suggest.Nearest(name, Names()); likely {
		return nil, fmt.Errorf("there is no agent %q; did you mean %s?", name, nearest)
	}
	return nil, fmt.Errorf("there is no agent %q; name one of %s, or a preset file such as ./mine.yaml",
		name, strings.Join(Names(), ", "))
}

// ReleasedDigest returns the Digest that a built-in preset had in 0.2.0, under which the
// recordings of that release replay. For any other preset it is Digest.
func (p *Preset) ReleasedDigest() string {
	if p.Path != "" {
		return p.Digest
	}
	return cmp.Or(releasedDigests[p.Name], p.Digest)
}

var releasedDigests = map[string]string{
	"claude":   "5205332f65cf3222",
	"cline":    "6b40b9410e44fcab",
	"codex":    "7b02b05e8257c34e",
	"copilot":  "e9472268526f1dc6",
	"crush":    "30be50ffcff35781",
	"gemini":   "7fe72987ccad749a",
	"opencode": "473882f53085dc8c",
	"pi":       "1769fdb058a3a96c",
	"qwen":     "b7104a40d81c0f8f",
	"vibe":     "f26d352c69a133df",
}

// All stands for every built-in agent, or for every installed one.
const All = "all"

// SplitNames takes apart values that join names with commas, and drops repeats.
func SplitNames(values []string) []string {
	var names []string
	for name := range strings.SplitSeq(strings.Join(values, ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// BuiltinName is what users call the built-in loop.
const BuiltinName = "builtin"

// Builtin describes the folder and the tools of package loop. It has no program.
func Builtin() *Preset {
	return &Preset{
		Name:     BuiltinName,
		Skills:   Folders{Project: []string{".agents/skills"}},
		Activate: Call{Tool: "skill", Input: map[string]any{"name": "{name}"}},
		Read:     &Call{Tool: "read", Input: map[string]any{"path": "{path}"}},
		Write:    &Call{Tool: "write", Input: map[string]any{"path": "{path}", "content": "{content}"}},
		Shell:    &Call{Tool: "bash", Input: map[string]any{"command": "{command}"}},
	}
}
