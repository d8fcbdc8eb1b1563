package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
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
	defer func() { e.checked = len(e.findings) > 0 }()
	text, err := textfile.ReadText(e.Location, maxManifest)
	if err != nil {
		e.add(start, rule.PluginManifest, "the manifest cannot be read: "+textfile.Cause(err).Error(), "save it as UTF-8 text")
		return
	}
	var m manifest
	// A value of another type than ours is left to the plugin's own validator.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &m)); ok {
		e.add(placeIn(text, max(int(syntax.Offset)-1, 0)), rule.PluginManifest, "the manifest is not valid JSON: "+syntax.Error(), "correct it; JSON has no comments and no trailing commas")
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
			fmt.Sprintf("the manifest names %q, which %s", plain.Cut(name, 80), problem), "correct the path, which starts at the plugin's root, or remove it")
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

// examineRootManifest checks a plugin.json at a plugin's root. It returns false for
// one that names no schema of Agent Plugins, as those of some clients never did.
func (e *examined) examineRootManifest(text string) (done bool) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(text), &fields) // its syntax was checked
	switch schema, _ := fields["$schema"].(string); {
	case fields == nil:
		e.add(start, rule.PluginManifest, "the manifest is not a JSON object", schemaFix+` and a "name" between { and }`)
	case !strings.Contains(schema, discover.PluginSchemaHost):
		e.warn(placeOfQuoted(text, "$schema"), rule.PluginField,
			`"$schema" does not name Agent Plugins 1.0, so clients of that format reject the plugin`, schemaFix)
		e.blame("$schema", 0)
		return false
	default:
		e.portable = filetree.Real(filepath.Dir(e.Location))
		e.checkPluginFields(text, fields)
		e.checkPluginPaths()
	}
	return true
}

// placeOfQuoted returns the first place of a key or a string in JSON, or else its start.
func placeOfQuoted(text, name string) diag.Diagnostic {
	return placeIn(text, max(strings.Index(text, `"`+name+`"`), 0))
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
	if filepath.Base(dir) == skillmd.FileName || filetree.Exists(filepath.Join(dir, skillmd.FileName)) {
		return true
	}
	for path := range filetree.Files(dir) {
		if filepath.Base(path) == skillmd.FileName {
			return true
		}
	}
	return false
}

// placeIn returns the place of a byte in a text whose lines end in LF or CRLF.
func placeIn(text string, offset int) diag.Diagnostic {
	const longest = 4 << 10 // of the lines that a finding keeps a copy of
	from := strings.LastIndexByte(text[:offset], '\n') + 1
	at := diag.Diagnostic{Line: strings.Count(text[:from], "\n") + 1, Column: utf8.RuneCountInString(text[from:offset]) + 1}
	if line, _, _ := strings.Cut(text[from:], "\n"); len(line) <= longest {
		at.Source = strings.Clone(strings.TrimSuffix(line, "\r"))
	}
	return at
}
