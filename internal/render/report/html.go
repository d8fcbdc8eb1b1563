package report

import (
	_ "embed"
	"html/template"
	"slices"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/page"
	"github.com/skilltck/conformance/pkg/contract"
)

//go:embed report.html
var reportPage string

// HTML is the report as one page.
func HTML(r *conformance.Report, rerun Rerun) ([]byte, error) {
	return page.Render(reportPage, template.FuncMap{
		"implementation": implementation, "caveat": caveat, "complaints": complaints, "totals": totals,
		"profileLabel": profileLabel, "scenarioLabel": scenarioLabel, "score": score, "notes": notes,
		"rerun": rerun, "clean": plain.Block, "headline": headline,
		"scenarios": func(profile contract.Profile, passed bool) []conformance.ScenarioResult {
			return byUrgency(slices.DeleteFunc(slices.Clone(r.Scenarios), func(s conformance.ScenarioResult) bool {
				return s.Profile != profile || s.Status == conformance.NotClaimed || (s.Status == conformance.Passed) != passed
			}))
		},
	}, r)
}

// byUrgency puts must before should.
func byUrgency(results []conformance.ScenarioResult) []conformance.ScenarioResult {
	rank := map[conformance.Level]int{conformance.Should: 1}
	slices.SortStableFunc(results, func(a, b conformance.ScenarioResult) int { return rank[a.Level] - rank[b.Level] })
	return results
}
