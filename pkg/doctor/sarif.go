package doctor

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/version"
)

type object = map[string]any

// SARIF returns the report as a SARIF 2.1.0 log, which code scanning services
// read. Paths in the working folder are relative to it.
func (r *Report) SARIF() ([]byte, error) {
	var rules []object
	for _, known := range Rules() {
		rules = append(rules, object{
			"id":                   known.ID,
			"shortDescription":     object{"text": known.Summary},
			"defaultConfiguration": object{"level": known.Severity},
		})
	}
	results := make([]object, len(r.Findings))
	for i, f := range r.Findings {
		place := object{"artifactLocation": object{"uri": fileURI(f.Location)}}
		if f.Line > 0 {
			region := object{"startLine": f.Line}
			if f.Column > 0 {
				region["startColumn"] = f.Column
			}
			place["region"] = region
		}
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

// sarifText keeps a file's text from being read as a placeholder or a link.
var sarifText = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`)

func withFix(f Finding) string {
	if f.Fix == "" {
		return plain.Line(f.Message)
	}
	return plain.Line(f.Message) + "\nFix: " + plain.Line(f.Fix)
}

func fileURI(location string) string {
	path := portablePath(location)
	if filepath.IsAbs(filepath.FromSlash(path)) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	return (&url.URL{Path: path}).String()
}
