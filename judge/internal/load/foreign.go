package load

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/repo"
)

var (
	topKey   = lazy.Regexp(`(?m)^["']?(\w+)["']?\s*:`)
	evalName = lazy.Regexp(`(?i)^(?:.*[._-])?evals?\.ya?ml$`)
)

// toolOf names the tool whose suite a JSON or YAML file is, or returns "".
func toolOf(file, text string) string {
	name := strings.ToLower(filepath.Base(file))
	switch {
	case strings.HasPrefix(name, "promptfooconfig"):
		return "promptfoo"
	case name == "criteria.json" && strings.Contains(text, `"checklist"`):
		return "Tessl"
	case !isYAML(file):
		return ""
	}
	has := map[string]bool{}
	for _, m := range topKey().FindAllStringSubmatch(text, -1) {
		has[m[1]] = true
	}
	switch {
	case has["stimuli"]:
		return "Vally"
	case has["skill"] && has["tasks"]:
		return "waza"
	case has["cases"] && (has["engine"] || has["schema_version"] && name == "eval.yaml"):
		return "skill-up"
	case has["providers"] && has["tests"]:
		return "promptfoo"
	case evalName().MatchString(name) && repo.PlaceOf(file) == repo.AmongTests:
		return "an unknown tool"
	}
	return ""
}

// warnOfOtherTools names, in one line, the suites that were found and not read.
func (l *loader) warnOfOtherTools() {
	var parts []string
	first := ""
	for _, tool := range slices.Sorted(maps.Keys(l.foreign)) {
		files := l.foreign[tool]
		if first == "" {
			first = files[0]
		}
		if len(files) > 3 {
			files = append(files[:2:2], plain.Count(len(files)-2, "other file"))
		}
		parts = append(parts, tool+" ("+strings.Join(files, ", ")+")")
	}
	if parts != nil {
		message := "not run: the suites of " + strings.Join(parts, ", ")
		l.warn(diag.Diagnostic{Location: first, Rule: "other-tool", Message: message})
	}
}
