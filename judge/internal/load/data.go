package load

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/repo"
)

func (l *loader) readData(file string, kind format) {
	switch parsed, err := l.parseData(file, kind); {
	case err != nil:
		l.unreadable(file, err)
	case parsed == nil:
	case parsed.Tool == "":
		l.readEvals(file, parsed)
	case !l.excludes(filepath.ToSlash(file)) && l.wantsByPlace(file, kind):
		l.foreign[parsed.Tool] = append(l.foreign[parsed.Tool], file)
	}
}

// parseData reads a file of evals or queries. For one that only might be a
// trigger set and is no test at all, it returns neither a file nor an error.
func (l *loader) parseData(file string, kind format) (*evals.File, error) {
	return l.data.Try(fmt.Sprint(kind, file), func() (*evals.File, error) {
		text, err := textfile.ReadText(file, MaxFileSize)
		var root *yamldoc.Node
		if err == nil && (kind == evalsFile || evals.MayHoldQueries(text)) {
			root, err = fields.Parse(text, extension(file))
		}
		if root != nil {
			if !strings.EqualFold(filepath.Base(file), "evals.json") { // there, "expected" is an answer
				evals.Route(root, func(name string) bool { return l.finder.Has(file, name) })
			}
			if parsed, err := evals.Parse(root); kind == evalsFile || err == nil && parsed.Queries != nil {
				return parsed, err
			}
		}
		if tool := toolOf(file, text); tool != "" && kind == maybeQueries {
			return &evals.File{Tool: tool}, nil
		}
		if err != nil && (kind == evalsFile || l.hasLabels(file, text)) {
			return nil, err
		}
		return nil, nil // a broken file of another kind is not ours to report
	})
}

var (
	queryLabel = lazy.Regexp(`(?:should_(?:not_)?trigger\w*|expected_skill)"?\s*:`)
	expected   = lazy.Regexp(`\bexpected"?\s*:\s*"?([\w:-]+)`)
)

// hasLabels reports whether a text that cannot be parsed is a broken trigger set.
func (l *loader) hasLabels(file, text string) bool {
	namesSkill := func(m []string) bool { return l.finder.Has(file, m[1]) }
	return queryLabel().MatchString(text) ||
		slices.ContainsFunc(expected().FindAllStringSubmatch(text, 100), namesSkill)
}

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
	case extension(file) != ".yaml" && extension(file) != ".yml":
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
		first = cmp.Or(first, files[0])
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
