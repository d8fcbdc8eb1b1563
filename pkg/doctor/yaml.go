package doctor

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillpack"
)

// maxYAML is the size of the largest YAML that we read: a package document.
const maxYAML = 16 << 20

func (e *examined) examineYAML(env map[string]string) {
	data, _ := textfile.Read(e.Location, maxYAML)
	text, _, err := textfile.Decode(data)
	if err != nil {
		text = data // it is read as far as it goes, so that it is reported
	}
	var faults diag.List
	switch isSkill, isPackage := formatOf(textfile.LF(string(text))); {
	case e.IsRoot && isPackage:
		pack, err := skillpack.Parse(data)
		if invalid, ok := errors.AsType[*skillpack.ValidationError](err); ok {
			faults = invalid.Faults
		} else {
			faults = pack.Warnings
		}
	case e.IsRoot, isSkill:
		_, faults = skillconfig.LoadAll([]string{e.Location}, env)
	default:
		return
	}
	e.checked = true
	for _, fault := range faults {
		fault.Location = e.Location
		e.findings = append(e.findings, Finding{Diagnostic: fault})
	}
}

var skillYAMLKeys = strings.Fields(
	"skill cleveragents name description tools includes mcpservers inlinetools agentskillfolders")

// formatOf tells skill YAML from a repository's other YAML by its top-level keys. It tells a package
// document only from skill YAML, since many agents' settings have a name and instructions too.
func formatOf(text string) (isSkill, isPackage bool) {
	values := topLevel(text)
	present := slices.Collect(maps.Keys(values))
	unknown := len(slice.Filter(present, func(key string) bool { return !slices.Contains(skillYAMLKeys, key) }))
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(present, key) })
	}
	if has("inlinetools", "agentskillfolders") {
		return true, false
	}
	wrapped := has("skill") && (values["skill"] == "" || values["skill"][0] == '{')
	namespaced := strings.Contains(values["name"], "/") && !strings.ContainsAny(values["name"], " .")
	lists := has("tools", "includes", "mcpservers")
	isSkill = unknown == 0 && (wrapped || has("name") && lists) || namespaced && 2*unknown <= len(values)
	isPackage = has("instructions") || has("resources", "safemode") && !namespaced
	return isSkill && !has("instructions"), isPackage && !wrapped && !lists
}

// topLevel gives the rest of the line of each key that starts one, by that key in lower case and
// with no _. It reads lines, not YAML, since the file may be the broken one. The keys of
// indented JSON, which stand as deep as its first, count too.
func topLevel(text string) map[string]string {
	values, indent := map[string]string{}, ""
	if rest, isJSON := strings.CutPrefix(text, "{\n"); isJSON {
		indent = rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	}
	for line := range strings.Lines(text) {
		key, value, ok := strings.Cut(strings.TrimPrefix(line, indent), ":")
		if ok && key != "" && !strings.ContainsAny(key[:1], " \t#-") {
			value, _, _ = strings.Cut(value, " #")
			values[strings.ToLower(strings.ReplaceAll(strings.Trim(key, `"' `), "_", ""))] = strings.TrimSpace(value)
		}
	}
	return values
}
