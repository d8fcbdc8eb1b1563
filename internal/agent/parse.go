package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

var (
	wires      = []string{"messages", "responses", "chat", "gemini"}
	registries = []string{"npm", "pypi", "conda"}

	requiredKeys = []string{"version", "name", "command", "wire", "skills", "activate"}
	optionalKeys = []string{
		"install", "model", "model_alias", "env", "files", "workspace_files", "read", "resource", "write", "shell",
		"finish", "ask", "mcp", "invoke", "trust", "test_args", "plugin_args", "case_args",
	}

	// These become folder names and arguments of an installer.
	plainName   = lazy.Regexp(`^[A-Za-z0-9][\w.+-]*$`)
	packageName = lazy.Regexp(`^(@[\w.-]+/)?[A-Za-z0-9][\w.-]*$`)
	numbers     = lazy.Regexp(`^\d+(\.\d+)*$`)
	variable    = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

// reader gathers every fault of one preset file.
type reader struct{ yamldoc.Reader }

// parse reads a preset. Its error is a [diag.List].
func parse(location, text string, required []string) (*Preset, error) {
	root, faults := yamldoc.Parse(text)
	r := &reader{yamldoc.Reader{Rule: "preset", Faults: faults}}
	known := slices.Concat(requiredKeys, optionalKeys)
	if len(faults) > 0 || !r.Version1(root, "a preset") || !r.mapping(root, "a preset", required, known...) {
		return nil, r.Err(location)
	}
	preset := r.preset(root)
	preset.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(textfile.LF(text))))
	return preset, r.Err(location)
}

func (r *reader) preset(root *yamldoc.Node) *Preset {
	p := &Preset{
		Name:       cmp.Or(r.matching(root, "name", plainName().MatchString, "use letters, digits and hyphens"), "agent"),
		Wire:       strings.ToLower(r.matching(root, "wire", isWire, "write one of "+strings.Join(wires, ", "))),
		Model:      r.Text(root.Get("model"), "model"),
		Package:    r.install(root.Get("install")),
		Command:    r.Texts(root.Get("command"), "command"),
		TestArgs:   r.Texts(root.Get("test_args"), "test_args"),
		PluginArgs: r.Texts(root.Get("plugin_args"), "plugin_args"),
		CaseArgs:   r.Texts(root.Get("case_args"), "case_args"),
		Env:        r.env(root),
		Files:      r.files(root),
		Skills:     r.folders(root.Get("skills")),
		Read:       r.call(root, "read", "path"),
		Write:      r.call(root, "write", "path", "content"),
		Shell:      r.call(root, "shell", "command"),
		Finish:     r.call(root, "finish", "answer"),
		Resource:   r.call(root, "resource", "name", "file"),
		Invoke:     r.matching(root, "invoke", holds("{name}"), `write what a user types, as in "/{name}"`),
		ModelAlias: r.matching(root, "model_alias", holds("{model}"), `write it as "other-{model}"`),
		Ask:        r.Text(root.Get("ask"), "ask"),
		MCP:        r.mcp(root.Get("mcp")),
		Trust:      r.Texts(root.Get("trust"), "trust"),
	}
	p.WorkspaceFiles = r.Table(root.Get("workspace_files"), "workspace_files", isBelow,
		"write a path below the workspace, such as .agent/config.json")
	for _, arg := range p.Trust {
		if slices.Index(p.Command, arg) < 1 {
			r.Fail(root.Get("trust"), fmt.Sprintf("command has no argument %q", arg),
				"list those arguments of command that mark the project as trusted")
		}
	}
	if activate := r.call(root, "activate"); activate != nil {
		p.Activate = *activate
		if !activate.Uses("name") && !activate.Uses("location") {
			r.Fail(root.Get("activate"), "activate does not say which skill", `put "{name}" or "{location}" in its input`)
		}
	}
	if p.PluginArgs != nil && !strings.Contains(strings.Join(p.PluginArgs, " "), "{plugin}") {
		r.Fail(root.Get("plugin_args"), "plugin_args does not say which plugin", `write it as [--plugin-dir, "{plugin}"]`)
	}
	if len(r.Faults) == 0 && (len(p.Command) == 0 || p.Command[0] == "") {
		r.Fail(root.Get("command"), "command names no program",
			`write the program and its arguments, as in [agent, -p, "{prompt}"]`)
	}
	return p
}

func (r *reader) env(parent *yamldoc.Node) map[string]string {
	return r.Table(parent.Get("env"), "env", variable().MatchString,
		"name a variable with letters, digits and underscores")
}

func (r *reader) files(parent *yamldoc.Node) map[string]string {
	return r.Table(parent.Get("files"), "files", isBelow, "write a path below HOME, such as .config/agent.json")
}

func (r *reader) mcp(node *yamldoc.Node) *MCP {
	if node.IsNull() || !r.mapping(node, "mcp", nil, "server", "args", "env", "files") {
		return nil
	}
	m := &MCP{
		Server: r.Text(node.Get("server"), "server"),
		Args:   r.Texts(node.Get("args"), "args"),
		Env:    r.env(node),
		Files:  r.files(node),
	}
	if !strings.Contains(fmt.Sprint(*m), "{server_url}") {
		r.Fail(node, "mcp does not say where a server is", "put {server_url} in server or in args")
	}
	return m
}

func (r *reader) install(node *yamldoc.Node) *Package {
	optional := slices.Concat(registries, []string{"as_of", "program", "node", "python", "needs", "unpacks"})
	if node.IsNull() || !r.mapping(node, "install", []string{"version"}, optional...) {
		return nil
	}
	named := slice.Filter(registries, func(registry string) bool { return !node.Get(registry).IsNull() })
	if len(named) != 1 {
		r.Fail(node, "install must name one package", "give exactly one of "+strings.Join(registries, ", "))
		return nil
	}
	if needs := node.Get("needs"); needs != nil {
		for _, pair := range needs.Pairs {
			r.matching(needs, pair.Key.Text, plainName().MatchString, "write the name of the program's package")
		}
	}
	return &Package{
		Registry: named[0],
		Name:     r.matching(node, named[0], packageName().MatchString, "write the package's name alone"),
		Version:  r.matching(node, "version", plainName().MatchString, "write one exact version, such as 1.2.3"),
		AsOf:     r.matching(node, "as_of", isDate, "write a date, such as 2026-12-25"),
		Node:     r.matching(node, "node", numbers().MatchString, "write the oldest version, such as 22"),
		Python:   r.matching(node, "python", numbers().MatchString, "write the oldest version, such as 3.12"),
		Program:  r.paths(node.Get("program"), "program"),
		Needs:    r.Table(node.Get("needs"), "needs", plainName().MatchString, "write a program's name, as in {rg: ripgrep}"),
		Unpacks:  r.matching(node, "unpacks", isBelow, "write a folder below HOME, such as .cache/agent"),
	}
}

func (r *reader) folders(node *yamldoc.Node) Folders {
	if node.IsNull() || !r.mapping(node, "skills", nil, "project", "user") {
		return Folders{}
	}
	faults := len(r.Faults)
	folders := Folders{Project: r.paths(node.Get("project"), "project"), User: r.paths(node.Get("user"), "user")}
	if len(r.Faults) == faults && len(folders.Project)+len(folders.User) == 0 {
		r.Fail(node, "skills names no folder", "say where the agent looks, as in {project: [.agents/skills]}")
	}
	return folders
}

func (r *reader) call(parent *yamldoc.Node, key string, needed ...string) *Call {
	node := parent.Get(key)
	if node.IsNull() || !r.mapping(node, key, []string{"tool", "input"}) {
		return nil
	}
	if !r.Is(node.Get("input"), yamldoc.Mapping, "input") {
		return nil
	}
	input, _ := node.Get("input").Value().(map[string]any)
	call := &Call{Tool: r.Text(node.Get("tool"), "tool"), Input: input}
	for _, name := range needed {
		if !call.Uses(name) {
			r.Fail(node, key+" lacks {"+name+"}", `put "{`+name+`}" in its input, in quotes`)
		}
	}
	return call
}

// mapping checks a mapping's keys, and reports whether the node is a mapping at all.
func (r *reader) mapping(node *yamldoc.Node, what string, required []string, optional ...string) bool {
	r.Known(node, what, slices.Concat(required, optional)...)
	if node.Kind != yamldoc.Mapping && !node.IsNull() {
		return false
	}
	for _, key := range required {
		if node.Get(key).IsNull() {
			r.Fail(node, what+" needs "+key, "add it; docs/agent-profile.md has an example")
		}
	}
	return true
}

func (r *reader) matching(parent *yamldoc.Node, key string, valid func(string) bool, fix string) string {
	node := parent.Get(key)
	text := r.Text(node, key)
	if !node.IsNull() && node.Kind == yamldoc.Scalar && !valid(text) {
		r.Fail(node, fmt.Sprintf("%s cannot be %q", key, text), fix)
	}
	return text
}

func (r *reader) paths(node *yamldoc.Node, what string) []string {
	paths := r.Texts(node, what)
	for i, path := range paths {
		if node.Items[i].Kind == yamldoc.Scalar && !isBelow(path) {
			r.Fail(node.Items[i], fmt.Sprintf("%s cannot hold the path %q", what, path), "write a relative path with no ~ or ..")
		}
		paths[i] = filepath.ToSlash(filepath.Clean(path))
	}
	return paths
}

func holds(mark string) func(string) bool {
	return func(text string) bool { return strings.Contains(text, mark) }
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isWire(name string) bool { return slices.Contains(wires, strings.ToLower(name)) }

func isBelow(path string) bool { return filepath.IsLocal(path) && !strings.HasPrefix(path, "~") }
