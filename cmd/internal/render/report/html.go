package report

import (
	_ "embed"
	"html/template"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

//go:embed report.html
var reportPage string

// HTML is the report as one page.
func HTML(r *conformance.Report, rerun func(id string) string) ([]byte, error) {
	return page.Render(reportPage, template.FuncMap{
		"implementation": implementation, "caveat": caveat, "complaints": complaints, "totals": totals,
		"profileLabel": profileLabel, "score": score, "notes": notes,
		"rerun": rerun, "clean": plain.Block, "headline": headline, "profileName": profileName,
		"warnings": warnings, "unobserved": unobserved, "reach": reachOf, "reachSentence": reachSentence,
		"contagion": contagionSentence,
		"tag":       func(s result) label { return scenarioLabel(r, s) },
		"urgent":    func(s result) bool { return r.Fails(s) || s.Status == conformance.Error },
		"failures": func(profile contract.Profile) [][]result {
			return byCause(r.Scenarios, func(s result) bool { return s.Profile == profile && wrongOrBroken(s) })
		},
		"scenarios": func(profile contract.Profile, status conformance.Status) []result {
			return slice.Filter(r.Scenarios, func(s result) bool { return s.Profile == profile && s.Status == status })
		},
	}, r)
}
