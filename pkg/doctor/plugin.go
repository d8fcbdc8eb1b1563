package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

const maxManifest = 8 << 20

// manifest holds what plugin.json and marketplace.json say about skills.
type manifest struct {
	Skills   any // a path, or a list of them
	Metadata struct{ PluginRoot string }
	Plugins  []struct {
		Source any // a path, or an object for a plugin that lies elsewhere
		Skills any
	}
}

// examineManifest looks for the skills and plugins that a manifest names.
func (e *examined) examineManifest() {
	text, err := textfile.ReadText(e.Location, maxManifest)
	if err != nil {
		message := "the manifest cannot be read: " + textfile.Cause(err).Error()
		e.add(start, rule.PluginManifest, message, "save it as UTF-8 text")
		return
	}
	var m manifest
	// A value of another type than ours is left to the plugin's own validator.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &m)); ok {
		e.add(placeIn([]byte(text), max(int(syntax.Offset)-1, 0)), rule.PluginManifest,
			"the manifest is not valid JSON: "+syntax.Error(), "correct it; JSON has no comments and no trailing commas")
		return
	}
	root := filepath.Dir(e.Location)
	if discover.HoldsManifests(e.folders[len(e.folders)-1]) {
		root = filepath.Join(root, "..")
	} else if e.examineRootManifest(text) {
		return
	}
	missing := func(name, problem string) {
		e.add(placeOfQuoted(text, name), rule.PluginManifest,
			fmt.Sprintf("the manifest names %q, which %s", plain.Cut(name, 80), problem),
			"correct the path, which starts at the plugin's root, or remove it")
	}
	checkSkillPaths(root, m.Skills, missing)
	for _, plugin := range m.Plugins {
		source, local := plugin.Source.(string)
		dir := filepath.Join(root, source)
		if !strings.HasPrefix(source, ".") {
			dir = filepath.Join(root, m.Metadata.PluginRoot, source)
		}
		switch {
		case !local || strings.Contains(source, ":"):
		case !filetree.Exists(dir):
			missing(source, "does not exist")
		default:
			checkSkillPaths(dir, plugin.Skills, missing)
		}
	}
}

// placeOfQuoted returns the first place of a key or a string in JSON, or else its start.
func placeOfQuoted(text, name string) diag.Diagnostic {
	return placeIn([]byte(text), max(strings.Index(text, `"`+name+`"`), 0))
}

func checkSkillPaths(root string, paths any, missing func(name, problem string)) {
	list, isList := paths.([]any)
	if !isList {
		list = []any{paths}
	}
	for _, item := range list {
		name, isText := item.(string)
		switch dir := filepath.Join(root, name); {
		case !isText || strings.ContainsAny(name, "*$"):
		case filepath.Clean(name) == "skills":
			// This is where skills are by default, and generators name it for any plugin.
		case !filetree.Exists(dir):
			missing(name, "does not exist")
		case !holdsAnySkill(dir):
			missing(name, "holds no "+skillmd.FileName)
		}
	}
}

func holdsAnySkill(dir string) bool {
	for path := range filetree.Files(dir) { // which gives dir itself if that is a file
		if filepath.Base(path) == skillmd.FileName {
			return true
		}
	}
	return false
}

// The rest of this file holds a plugin to Agent Plugins 1.0, sections 4 to 8 of
// https://github.com/agentplugins/agent-plugins-spec. It does not read mcp.json.

const (
	pluginSchema = "https://" + discover.PluginSchemaHost + "/schemas/1.0.0/plugin.schema.json"
	schemaFix    = `write "$schema": "` + pluginSchema + `"`
)

var pluginName = lazy.Regexp(`^[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$`)

// examineRootManifest checks a plugin.json at a plugin's root. It returns false for
// one that names no schema of Agent Plugins, as those of some clients never did.
func (e *examined) examineRootManifest(text string) (done bool) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(text), &fields) // its syntax was checked
	if fields == nil {
		e.add(start, rule.PluginManifest, "the manifest is not a JSON object", schemaFix+` and a "name" between { and }`)
		return true
	}
	if schema, _ := fields["$schema"].(string); !strings.Contains(schema, discover.PluginSchemaHost) {
		e.add(placeOfQuoted(text, "$schema"), rule.PluginField.AsWarning(),
			`"$schema" does not name Agent Plugins 1.0, so clients of that format reject the plugin`, schemaFix)
		e.blame("$schema", 0)
		return false
	}
	if _, named := fields["name"]; !named {
		fields["name"] = nil
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		problem, fix, fatal := pluginFieldProblem(key, fields[key])
		message := fmt.Sprintf("%q %s", plain.Cut(key, 80), problem)
		if fatal {
			e.add(placeOfQuoted(text, key), rule.PluginField, message+", so clients reject the whole plugin", fix)
		} else if problem != "" {
			e.add(placeOfQuoted(text, key), rule.PluginField.AsWarning(), message+", so clients ignore it", fix)
		}
	}
	e.portable = filetree.Real(filepath.Dir(e.Location))
	e.checkPluginPaths()
	return true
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
		if list, isList := value.([]any); !isList || !allAre[string](slices.Values(list)) {
			return "is not a list of strings", `write it as in ["seeds", "garden"]`, true
		}
	case "author":
		others := maps.Clone(object)
		maps.DeleteFunc(others, func(key string, _ any) bool { return key == "name" || key == "email" || key == "url" })
		if !isObject || len(others) > 0 || !allAre[string](maps.Values(object)) {
			return "is not an object with only the strings name, email and url", `write it as in {"name": "Ada"}`, true
		}
	case "extensions":
		if !isObject || !allAre[map[string]any](maps.Values(object)) {
			return "is not an object of objects", `write it as in {"com.example.client": {"setting": true}}`, false
		}
	case "skills":
		return "is no field of Agent Plugins 1.0", "remove it, and keep each skill at skills/NAME/SKILL.md", false
	default:
		return "is no field of Agent Plugins 1.0", "correct its name, or move it under its client in extensions", false
	}
	return "", "", false
}

func allAre[T any](values iter.Seq[any]) bool {
	return !slices.ContainsFunc(slices.Collect(values), func(value any) bool {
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
		path, _ := filepath.Rel(e.Plugin, e.Real)
		// A folder such as .claude or com.example.client is one client's own.
		top, _, inFolder := strings.Cut(filepath.ToSlash(path), "/")
		isClients := inFolder && strings.Contains(top, ".")
		isExample := strings.HasPrefix(filetree.Real(e.Outer), filepath.Join(e.Plugin, "skills")) && e.Outer != ""
		hasPlace := filetree.Exists(filepath.Join(e.Plugin, "skills", filepath.Base(filepath.Dir(path)), skillmd.FileName))
		if isClients || isExample || hasPlace && inFolder {
			continue
		}
		e.drop(func(f Finding) bool { return f.Rule == rule.AgentFolder.ID })
		e.add(start, rule.PluginLayout.AsWarning(),
			"clients of Agent Plugins miss a skill that is not at skills/NAME/SKILL.md",
			"move it to skills/"+e.folderName()+"/SKILL.md beside plugin.json")
		e.blame(e.Plugin, 0)
	}
}
