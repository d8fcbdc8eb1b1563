package doctor

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

type object = map[string]any

// SARIF returns the report as a SARIF 2.1.0 log, which code scanning services
// read. Paths in the working folder are relative to it.
func (r *Report) SARIF() ([]byte, error) {
	rules, results := slice.Map(Rules(), sarifRule), make([]object, len(r.Findings))
	for i, f := range r.Findings {
		place := object{"artifactLocation": object{"uri": fileURI(f.Location)}, "region": region(f)}
		results[i] = object{
			"ruleId":    f.Rule,
			"level":     f.Severity,
			"message":   object{"text": sarifText.Replace(withFix(f))},
			"locations": []object{{"physicalLocation": place}},
		}
	}
	data, err := json.MarshalIndent(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "skilltck", "version": version.Number, "rules": rules}},
			"invocations": []object{{"executionSuccessful": r.Complete()}},
			"columnKind":  "unicodeCodePoints",
			"results":     results,
		}},
	}, "", "  ")
	return append(data, '\n'), err
}

// sarifRule has each text that GitHub's code scanning requires of a rule.
func sarifRule(r Rule) object {
	meaning := "This is a warning: the file loads with skilltck, but may not work as meant in another client."
	if r.Severity == diag.Error {
		meaning = "This is an error: the file will not load, or breaks a MUST of its format."
	}
	description := sarifText.Replace(r.Summary) + ". " + meaning
	help := description + " Each finding says what to change." +
		" If there is only one right answer, skilltck doctor --diff shows it and --fix applies it."
	if r != rule.RootMissing {
		help += " To switch the rule off, pass --ignore " + r.ID + "."
	}
	return object{
		"id":                   r.ID,
		"shortDescription":     object{"text": sarifText.Replace(r.Summary)},
		"fullDescription":      object{"text": description},
		"help":                 object{"text": help},
		"defaultConfiguration": object{"level": r.Severity},
	}
}

// region runs from a finding to the end of its line, or of its link. Code scanning
// needs all four numbers, so a finding on a whole file marks the first character.
func region(f Finding) object {
	line, start := max(f.Line, 1), max(f.Column, 1)
	source := []rune(strings.TrimRightFunc(f.Source, unicode.IsSpace))
	marked := string(source[min(start-1, len(source)):])
	if end := strings.IndexAny(marked, ")> "); end > 0 && strings.HasPrefix(f.Rule, "link-") {
		marked = marked[:end]
	}
	end := start + max(utf8.RuneCountInString(marked), 1)
	return object{"startLine": line, "startColumn": start, "endLine": line, "endColumn": end}
}

// sarifText keeps a file's text from being read as a placeholder or a link.
var sarifText = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

func withFix(f Finding) string {
	return strings.TrimSuffix(plain.Line(f.Message)+"\nFix: "+plain.Line(f.Fix), "\nFix: ")
}

func fileURI(location string) string {
	path := portablePath(location)
	if filepath.IsAbs(filepath.FromSlash(path)) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	return (&url.URL{Path: path}).String()
}

// The escapes of GitHub's workflow commands.
var (
	githubData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub returns the findings as workflow commands, one a line, which GitHub
// Actions shows beside the lines of a pull request. Errors come first.
func (r *Report) GitHub() string {
	lines := map[diag.Severity][]string{}
	for _, f := range r.Findings {
		place := githubProperty.Replace(plain.Line(portablePath(f.Location)))
		if f.Line > 0 {
			place += fmt.Sprintf(",line=%d,col=%d", f.Line, max(f.Column, 1))
		}
		line := fmt.Sprintf("::%s file=%s,title=%s::%s\n", f.Severity, place, f.Rule, githubData.Replace(withFix(f)))
		lines[f.Severity] = append(lines[f.Severity], line)
	}
	return strings.Join(append(lines[diag.Error], lines[diag.Warning]...), "")
}
