package report

import (
	_ "embed"
	"html/template"
	"slices"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/contract"
)

//go:embed report.html
var reportPage string

// HTML is the report as one page.
func HTML(r *conformance.Report, rerun Rerun) ([]byte, error) {
	return page.Render(reportPage, template.FuncMap{
		"implementation": implementation, "caveat": caveat, "complaints": complaints, "totals": totals,
		"profileLabel": profileLabel, "score": score, "notes": notes,
		"rerun": rerun, "clean": plain.Block, "headline": headline, "profileName": profileName,
		"warnings": warnings, "unobserved": unobserved, "reach": reachOf, "reachSentence": reachSentence,
		"contagion": contagionSentence,
		"tag":       func(s conformance.ScenarioResult) label { return scenarioLabel(r, s) },
		"urgent":    func(s conformance.ScenarioResult) bool { return r.Fails(s) || s.Status == conformance.Error },
		"failures": func(profile contract.Profile) [][]conformance.ScenarioResult {
			return byCause(r.Scenarios, func(s conformance.ScenarioResult) bool {
				return s.Profile == profile && (wrong(s) || s.Status == conformance.Error)
			})
		},
		"scenarios": func(profile contract.Profile, status conformance.Status) []conformance.ScenarioResult {
			return slices.DeleteFunc(slices.Clone(r.Scenarios), func(s conformance.ScenarioResult) bool {
				return s.Profile != profile || s.Status != status
			})
		},
	}, r)
}
