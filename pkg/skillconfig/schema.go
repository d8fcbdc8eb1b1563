package skillconfig

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// document reads a skill from under its optional header and wrapper.
func (r *reader) document(root value) *Config {
	const wrapperKey, headerKey = "skill", "cleveragents"
	if root.Get(wrapperKey) != nil {
		return r.skill(r.record(root, wrapperKey, headerKey).get(wrapperKey))
	}
	root.Pairs = slices.DeleteFunc(root.Pairs, func(p yamldoc.Pair) bool { return p.Key.Text == headerKey })
	return r.skill(root)
}

func (r *reader) skill(v value) *Config {
	const fix = `write the skill as keys and values, starting with "name: namespace/name"`
	switch {
	case v.IsNull():
		r.report(v, rule.ConfigEmpty, "the skill is empty", fix)
		return nil
	case v.Kind != yamldoc.Mapping:
		r.report(v, rule.ConfigType, "a skill must be a mapping, but this is "+v.Describe(), fix)
		return nil
	}
	rec := r.record(v, "name", "description", "tools", "inline_tools", "includes", "mcp_servers", "agent_skill_folders")
	repeated := rule.ConfigDuplicate.AsWarning()
	return &Config{
		Name:              r.qualifiedName(rec),
		Description:       r.text(rec.get("description")),
		Tools:             named(r, rec.get("tools"), r.toolRef, repeated),
		InlineTools:       named(r, rec.get("inline_tools"), r.inlineTool, repeated),
		Includes:          named(r, rec.get("includes"), r.include, repeated),
		MCPServers:        named(r, rec.get("mcp_servers"), r.server, rule.ConfigDuplicate),
		AgentSkillFolders: list(r, rec.get("agent_skill_folders"), r.folder),
	}
}

// named is list for entries that have names, and reports each repeated one.
func named[T any](r *reader, v value, read func(value) (T, string), repeat diag.Rule) []T {
	lines := map[string]int{}
	return list(r, v, func(item value) T {
		entry, name := read(item)
		if line, repeated := lines[name]; repeated && name != "" {
			r.report(item, repeat, fmt.Sprintf("the entry on line %d has this name too", line),
				"keep one of the two, or rename one")
		} else {
			lines[name] = item.Line
		}
		return entry
	})
}

func (r *reader) toolRef(v value) (ToolRef, string) {
	rec := r.record(v, "name", "description", "writes", "checkpointable")
	ref := ToolRef{
		Name:           r.qualifiedName(rec),
		Description:    r.text(rec.get("description")),
		Writes:         r.flag(rec.get("writes")),
		Checkpointable: r.flag(rec.get("checkpointable")),
	}
	return ref, ref.Name
}

func (r *reader) inlineTool(v value) (InlineTool, string) {
	rec := r.record(v, "name", "description", "source", "code", "input_schema", "writes", "checkpointable")
	isTrue := func(flag *bool) bool { return flag != nil && *flag }
	tool := InlineTool{
		Name:           r.required(rec, "name", "give the tool a name"),
		Description:    r.text(rec.get("description")),
		Source:         r.required(rec, "source", `write "source: custom"`),
		Code:           r.required(rec, "code", `write the tool's code under "code: |"`),
		InputSchema:    r.schema(rec.get("input_schema")),
		Writes:         isTrue(r.flag(rec.get("writes"))),
		Checkpointable: isTrue(r.flag(rec.get("checkpointable"))),
	}
	if at := rec.get("source"); tool.Source != "" && tool.Source != "custom" {
		r.report(at, rule.ConfigValue, "must be custom for an inline tool, but is "+at.quoted(), `write "source: custom"`)
	}
	return tool, tool.Name
}

func (r *reader) include(v value) (Include, string) {
	rec := r.record(v, "name", "description")
	include := Include{Name: r.qualifiedName(rec), Description: r.text(rec.get("description"))}
	return include, include.Name
}

func (r *reader) folder(v value) SkillFolder {
	rec := r.record(v, "path", "name")
	return SkillFolder{Path: r.required(rec, "path", "give the path of the folder that holds SKILL.md"), Name: r.text(rec.get("name"))}
}

func (r *reader) server(v value) (MCPServer, string) {
	rec := r.record(v, "name", "transport", "command", "args", "env", "url", "headers", "tool_filter")
	server := MCPServer{
		Name:      r.required(rec, "name", "give the server a name; its tools are called name/tool"),
		Transport: Transport(r.required(rec, "transport", "set transport to stdio, sse or streamable-http")),
		Args:      r.texts(rec.get("args")),
		Env:       r.secrets(rec.get("env")),
		Headers:   r.secrets(rec.get("headers")),
	}
	if at := rec.get("tool_filter"); !at.IsNull() {
		filter := r.record(at, "include", "exclude")
		server.ToolFilter = &ToolFilter{Include: r.texts(filter.get("include")), Exclude: r.texts(filter.get("exclude"))}
	}
	if at := rec.get("name"); strings.ContainsFunc(server.Name, func(c rune) bool { return c == '/' || unicode.IsSpace(c) }) {
		r.report(at, rule.ConfigName, at.quoted()+" holds a slash or a space",
			"use one word; the server's tools are called name/tool")
	}
	switch server.Transport {
	case Stdio:
		server.Command = r.required(rec, "command", "give the program that is the server, with its arguments under args")
		server.URL = r.text(rec.get("url"))
		r.unused(rec, server.Transport, "url", "headers")
	case SSE, StreamableHTTP:
		server.URL = r.address(rec)
		server.Command = r.text(rec.get("command"))
		r.unused(rec, server.Transport, "command", "args", "env")
	case "":
	default:
		at, known := rec.get("transport"), []string{string(Stdio), string(SSE), string(StreamableHTTP)}
		fix := yamldoc.Choices(at.Text, known, "transports")
		if strings.EqualFold(at.Text, "http") { // what several clients call it
			fix = yamldoc.Choices(string(StreamableHTTP), known, "transports")
		}
		r.report(at, rule.ConfigValue, at.quoted()+" is not a transport", fix)
	}
	return server, server.Name
}

// address reads a server's url. Messages leave it out, since it may hold a token.
func (r *reader) address(rec record) string {
	address := r.required(rec, "url", "give the server's address")
	if address == "" || strings.Contains(address, "${") { // an unset variable has its warning
		return address
	}
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		r.report(rec.get("url"), rule.ConfigValue, "must be an http or https address",
			"write it in full, as in https://example.com/mcp")
	}
	return address
}

func (r *reader) unused(rec record, transport Transport, keys ...string) {
	for _, key := range keys {
		if at := rec.get(key); !at.IsNull() {
			r.report(at, rule.ConfigUnusedKey, fmt.Sprintf("the %s transport does not use it", transport),
				"remove it, or change the transport")
		}
	}
}

var qualified = lazy.Regexp(`^(?:[a-z0-9][a-z0-9._-]*:)?[a-z0-9][a-z0-9_-]*/[a-z0-9][a-z0-9_-]*$`)

// qualifiedName reads the name of a skill or of a registered tool.
func (r *reader) qualifiedName(rec record) string {
	name := r.required(rec, "name", `write "name: namespace/name"`)
	if name == "" || qualified().MatchString(name) {
		return name
	}
	at := rec.get("name")
	fix := "use lower-case letters, digits, - and _ on both sides of one slash, with server: before them if need be"
	for _, mended := range []string{strings.ToLower(at.Text), "local/" + strings.ToLower(at.Text)} {
		if qualified().MatchString(mended) {
			fix = fmt.Sprintf("did you mean %s?", mended)
		}
	}
	r.report(at, rule.ConfigName, at.quoted()+" is not of the form namespace/name", fix)
	return name
}
