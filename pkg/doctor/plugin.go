package doctor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// This file holds a plugin to Agent Plugins 1.0, sections 4 to 8 of
// https://github.com/agentplugins/agent-plugins-spec. It does not read mcp.json.

const (
	pluginSchema = "https://" + discover.PluginSchemaHost + "/schemas/1.0.0/plugin.schema.json"
	schemaFix    = `write "$schema": "` + pluginSchema + `"`
)

var pluginName = lazy.Regexp(`^[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$`)

// checkPluginFields checks a plugin.json that names the format's schema.
func (e *examined) checkPluginFields(text string, fields map[string]any) {
	if _, named := fields["name"]; !named {
		fields["name"] = nil
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		problem, fix, fatal := pluginFieldProblem(key, fields[key])
		if problem == "" {
			continue
		}
		message := fmt.Sprintf("%q %s", plain.Cut(key, 80), problem)
		if fatal {
			e.add(placeOfQuoted(text, key), rule.PluginField, message+", so clients reject the whole plugin", fix)
		} else {
			e.warn(placeOfQuoted(text, key), rule.PluginField, message+", so clients ignore it", fix)
		}
	}
}

// pluginFieldProblem says what is wrong with a field, if anything, and whether
// a client must then reject the plugin.
func pluginFieldProblem(key string, value any) (problem, fix string, fatal bool) {
	text, isText := value.(string)
	object, isObject := value.(map[string]any)
	switch key {
	case "$schema":
		if text != pluginSchema {
			return "is not that of Agent Plugins 1.0", schemaFix, true
		}
	case "name":
		if !pluginName().MatchString(text) || strings.Contains(text, "--") || strings.Contains(text, "..") {
			return "is missing, or is no valid name",
				"use 1 to 64 of a-z, 0-9, single hyphens and single dots, with a letter or digit at each end", true
		}
	case "version", "description", "homepage", "repository", "license":
		if !isText {
			return "is not a string", "write one text in quotes", true
		}
	case "keywords":
		list, isList := value.([]any)
		if !isList || !allAre[string](list) {
			return "is not a list of strings", `write it as in ["seeds", "garden"]`, true
		}
	case "author":
		others := slices.DeleteFunc(slices.Collect(maps.Keys(object)), func(key string) bool {
			return key == "name" || key == "email" || key == "url"
		})
		if !isObject || len(others) > 0 || !allAre[string](slices.Collect(maps.Values(object))) {
			return "is not an object with only the strings name, email and url", `write it as in {"name": "Ada"}`, true
		}
	case "extensions":
		if !isObject || !allAre[map[string]any](slices.Collect(maps.Values(object))) {
			return "is not an object of objects", `write it as in {"com.example.client": {"setting": true}}`, false
		}
	case "skills":
		return "is no field of Agent Plugins 1.0", "remove it, and keep each skill at skills/NAME/SKILL.md", false
	default:
		return "is no field of Agent Plugins 1.0", "correct its name, or move it under its client in extensions", false
	}
	return "", "", false
}

func allAre[T any](values []any) bool {
	return !slices.ContainsFunc(values, func(value any) bool {
		_, ok := value.(T)
		return !ok
	})
}

// checkPluginPaths reports what a client must not follow: a symlink that leads
// out of the plugin, and a skills that is no folder.
func (e *examined) checkPluginPaths() {
	staysInside := func(path string) bool {
		full := filepath.Join(e.portable, path)
		resolved, err := filepath.Rel(e.portable, filetree.Real(full))
		if !filetree.Exists(full) || err == nil && filepath.IsLocal(resolved) {
			return true
		}
		e.add(start, rule.PluginLayout, fmt.Sprintf("%q leads out of the plugin, so clients refuse it", path),
			"replace the symlink with a copy")
		return false
	}
	if !staysInside("plugin.json") || !staysInside("skills") {
		return
	}
	skills := filepath.Join(e.portable, "skills")
	if info, err := os.Stat(skills); err == nil && !info.IsDir() {
		e.add(start, rule.PluginLayout, `"skills" is not a folder, so clients load no skill`, "make it a folder")
	}
	entries, _ := os.ReadDir(skills)
	for _, entry := range entries {
		staysInside("skills/" + entry.Name() + "/" + skillmd.FileName)
	}
}

// checkPluginSkills reports the skills of a plugin that are not at skills/NAME.
func checkPluginSkills(all []*examined) {
	portable := map[string]bool{}
	for _, e := range all {
		portable[e.portable] = e.portable != ""
	}
	for _, e := range all {
		if e.Kind != discover.Skill || !portable[e.Plugin] {
			continue
		}
		path, _ := filepath.Rel(e.Plugin, filetree.Real(e.Location))
		// A folder such as .claude or com.example.client is one client's own.
		top, _, inFolder := strings.Cut(filepath.ToSlash(path), "/")
		isClients := inFolder && strings.Contains(top, ".")
		isExample := strings.HasPrefix(filetree.Real(e.Outer), filepath.Join(e.Plugin, "skills")) && e.Outer != ""
		hasPlace := filetree.Exists(filepath.Join(e.Plugin, "skills", filepath.Base(filepath.Dir(path)), skillmd.FileName))
		if isClients || isExample || hasPlace && inFolder {
			continue
		}
		e.findings = slices.DeleteFunc(e.findings, func(f Finding) bool { return f.Rule == rule.AgentFolder.ID })
		e.warn(start, rule.PluginLayout, "clients of Agent Plugins miss a skill that is not at skills/NAME/SKILL.md",
			"move it to skills/"+e.folderName()+"/SKILL.md beside plugin.json")
		e.blame(e.Plugin, 0)
	}
}

// warn is add for a case that is only a warning under a rule of errors.
func (e *examined) warn(at diag.Diagnostic, r rule.Rule, message, fix string) {
	r.Severity = diag.Warning
	e.add(at, r, message, fix)
}
