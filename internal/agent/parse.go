package agent

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

var (
	wires      = []string{"messages", "responses", "chat", "gemini"}
	registries = []string{"npm", "pypi", "conda"}

	// These become folder names and arguments of an installer.
	plainName   = lazy.Regexp(`^[A-Za-z0-9][\w.+-]*$`)
	packageName = lazy.Regexp(`^(@[\w.-]+/)?[A-Za-z0-9][\w.-]*$`)
	numbers     = lazy.Regexp(`^\d+(\.\d+)*$`)
	variable    = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

// reader gathers every fault of one preset file.
type reader struct{ faults diag.List }

// parse reads a preset. Its error is a [diag.List].
func parse(location, text string) (*Preset, error) {
	root, faults := yamldoc.Parse(text)
	r := &reader{faults: faults}
	var preset *Preset
	if len(faults) == 0 {
		preset = r.preset(root)
	}
	if len(r.faults) > 0 {
		for i := range r.faults {
			r.faults[i].Location = location
		}
		slices.SortStableFunc(r.faults, func(a, b diag.Diagnostic) int { return a.Line - b.Line })
		return nil, r.faults
	}
	preset.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(textfile.LF(text))))
	return preset, nil
}

func (r *reader) fault(at *yamldoc.Node, message, fix string) {
	r.faults = append(r.faults, diag.Diagnostic{Line: at.Line, Column: at.Column, Rule: "preset", Severity: diag.Error, Message: message, Fix: fix})
}

func (r *reader) preset(root *yamldoc.Node) *Preset {
	version := root.Get("version")
	if version != nil && version.Text != "1" {
		r.fault(version, "this skilltck reads only presets of version 1", "write version: 1, or install a newer skilltck")
		return nil
	}
	required := []string{"version", "name", "command", "wire", "skills", "activate"}
	if !r.mapping(root, "a preset", required, "install", "model", "env", "files", "read", "write", "shell", "finish", "test_args", "plugin_args") {
		return nil
	}
	p := &Preset{
		Name:       r.matching(root, "name", plainName().MatchString, "use letters, digits and hyphens"),
		Wire:       strings.ToLower(r.matching(root, "wire", isWire, "write one of "+strings.Join(wires, ", "))),
		Model:      r.text(root.Get("model"), "model"),
		Package:    r.install(root.Get("install")),
		Command:    r.list(root.Get("command"), "command"),
		TestArgs:   r.list(root.Get("test_args"), "test_args"),
		PluginArgs: r.list(root.Get("plugin_args"), "plugin_args"),
		Env:        r.table(root.Get("env"), "env", variable().MatchString, "name a variable with letters, digits and underscores"),
		Files:      r.table(root.Get("files"), "files", isBelow, "write a path below HOME, such as .config/agent.json"),
		Skills:     r.folders(root.Get("skills")),
		Read:       r.call(root, "read", "path"),
		Write:      r.call(root, "write", "path", "content"),
		Shell:      r.call(root, "shell", "command"),
		Finish:     r.call(root, "finish", "answer"),
	}
	if activate := r.call(root, "activate"); activate != nil {
		p.Activate = *activate
		if !activate.Uses("name") && !activate.Uses("location") {
			r.fault(root.Get("activate"), "activate does not say which skill", `put "{name}" or "{location}" in its input`)
		}
	}
	if p.PluginArgs != nil && !strings.Contains(strings.Join(p.PluginArgs, " "), "{plugin}") {
		r.fault(root.Get("plugin_args"), "plugin_args does not say which plugin", `write it as [--plugin-dir, "{plugin}"]`)
	}
	if len(r.faults) == 0 && (len(p.Command) == 0 || p.Command[0] == "") {
		r.fault(root.Get("command"), "command names no program", `write the program and its arguments, as in [agent, -p, "{prompt}"]`)
	}
	return p
}

func (r *reader) install(node *yamldoc.Node) *Package {
	if node.IsNull() || !r.mapping(node, "install", []string{"version"}, slices.Concat(registries, []string{"program", "node", "python", "needs", "unpacks"})...) {
		return nil
	}
	named := slices.DeleteFunc(slices.Clone(registries), func(registry string) bool { return node.Get(registry).IsNull() })
	if len(named) != 1 {
		r.fault(node, "install must name one package", "give exactly one of "+strings.Join(registries, ", "))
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
		Node:     r.matching(node, "node", numbers().MatchString, "write the oldest version, such as 22"),
		Python:   r.matching(node, "python", numbers().MatchString, "write the oldest version, such as 3.12"),
		Program:  r.paths(node.Get("program"), "program"),
		Needs:    r.table(node.Get("needs"), "needs", plainName().MatchString, "write a program's name, as in {rg: ripgrep}"),
		Unpacks:  r.matching(node, "unpacks", isBelow, "write a folder below HOME, such as .cache/agent"),
	}
}

func (r *reader) folders(node *yamldoc.Node) Folders {
	if node.IsNull() || !r.mapping(node, "skills", nil, "project", "user") {
		return Folders{}
	}
	faults := len(r.faults)
	folders := Folders{Project: r.paths(node.Get("project"), "project"), User: r.paths(node.Get("user"), "user")}
	if len(r.faults) == faults && len(folders.Project)+len(folders.User) == 0 {
		r.fault(node, "skills names no folder", "say where the agent looks, as in {project: [.agents/skills]}")
	}
	return folders
}

func (r *reader) call(parent *yamldoc.Node, key string, needed ...string) *Call {
	node := parent.Get(key)
	if node.IsNull() || !r.mapping(node, key, []string{"tool", "input"}) || node.Get("input").IsNull() {
		return nil
	}
	input, ok := node.Get("input").Value().(map[string]any)
	if !ok {
		r.fault(node.Get("input"), "input must be a mapping, not "+node.Get("input").Describe(), "write the tool's arguments by name")
		return nil
	}
	call := &Call{Tool: r.text(node.Get("tool"), "tool"), Input: input}
	for _, name := range needed {
		if !call.Uses(name) {
			r.fault(node, key+" lacks {"+name+"}", `put "{`+name+`}" in its input, in quotes`)
		}
	}
	return call
}

// mapping checks a mapping's keys, and reports whether the node is a mapping at all.
func (r *reader) mapping(node *yamldoc.Node, what string, required []string, optional ...string) bool {
	if node.Kind != yamldoc.Mapping {
		r.fault(node, what+" must be a mapping, not "+node.Describe(), "docs/agent-profile.md has an example")
		return false
	}
	known := slices.Concat(required, optional)
	for _, pair := range node.Pairs {
		if slices.Contains(known, pair.Key.Text) {
			continue
		}
		fix := "the keys are " + strings.Join(known, ", ")
		if nearest, likely := suggest.Nearest(pair.Key.Text, known); likely {
			fix = "did you mean " + nearest + "?"
		}
		r.fault(pair.Key, fmt.Sprintf("%s has no key %q", what, pair.Key.Text), fix)
	}
	for _, key := range required {
		if node.Get(key).IsNull() {
			r.fault(node, what+" needs "+key, "add it; docs/agent-profile.md has an example")
		}
	}
	return true
}

// text returns a scalar as it was typed, so that the version 1.10 is not 1.1.
func (r *reader) text(node *yamldoc.Node, what string) string {
	if node == nil {
		return ""
	}
	if node.Kind != yamldoc.Scalar {
		r.fault(node, what+" must be text, not "+node.Describe(), "put it in quotes if it starts with { or [")
	}
	return node.Text
}

func (r *reader) matching(parent *yamldoc.Node, key string, valid func(string) bool, fix string) string {
	node := parent.Get(key)
	text := r.text(node, key)
	if !node.IsNull() && node.Kind == yamldoc.Scalar && !valid(text) {
		r.fault(node, fmt.Sprintf("%s cannot be %q", key, text), fix)
	}
	return text
}

func (r *reader) list(node *yamldoc.Node, what string) []string {
	if node.IsNull() {
		return nil
	}
	if node.Kind != yamldoc.Sequence {
		r.fault(node, what+" must be a list, not "+node.Describe(), "write it as [first, second]")
	}
	var texts []string
	for _, item := range node.Items {
		texts = append(texts, r.text(item, "an item of "+what))
	}
	return texts
}

func (r *reader) paths(node *yamldoc.Node, what string) []string {
	paths := r.list(node, what)
	for i, path := range paths {
		if node.Items[i].Kind == yamldoc.Scalar && !isBelow(path) {
			r.fault(node.Items[i], fmt.Sprintf("%s cannot hold the path %q", what, path), "write a relative path with no ~ or ..")
		}
		paths[i] = filepath.ToSlash(filepath.Clean(path))
	}
	return paths
}

func (r *reader) table(node *yamldoc.Node, what string, validKey func(string) bool, fix string) map[string]string {
	if node.IsNull() {
		return nil
	}
	if node.Kind != yamldoc.Mapping {
		r.fault(node, what+" must be a mapping, not "+node.Describe(), "write it as {KEY: value}")
	}
	table := map[string]string{}
	for _, pair := range node.Pairs {
		if !validKey(pair.Key.Text) {
			r.fault(pair.Key, fmt.Sprintf("%s cannot have the key %q", what, pair.Key.Text), fix)
		}
		table[pair.Key.Text] = r.text(pair.Value, pair.Key.Text)
	}
	return table
}

func isWire(name string) bool { return slices.Contains(wires, strings.ToLower(name)) }

func isBelow(path string) bool { return filepath.IsLocal(path) && !strings.HasPrefix(path, "~") }
