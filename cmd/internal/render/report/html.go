package report

import (
	_ "embed"
	"html/template"
	"slices"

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

//go:embed matrix.html
var matrixPage string

// HTML is the matrix as one page.
func (m *Matrix) HTML() ([]byte, error) {
	funcs := template.FuncMap{
		"percent": percent, "triggers": triggers,
		"about": func(profile contract.Profile) string { return about[profile] },
		"width": func(share float64) int { return int(100 * share) },
		"at": func(rows []sectionRow, level conformance.Level) []sectionRow {
			return slice.Filter(rows, func(row sectionRow) bool { return row.Level == level })
		},
		"levels": func() []conformance.Level { return levels },
	}
	sections, title := m.sections(), "Skill loaders, side by side"
	if slices.ContainsFunc(sections, func(s section) bool { return s.Profile == "agent" }) {
		title = "Agents and skill loaders, side by side"
	}
	return page.Render(matrixPage, funcs, struct {
		*Matrix
		Title, Legend, Contagion string
		Sections                 []section
	}{m, title, legend, contagion, sections})
}

const (
	byTheFormat = " by the open Agent Skills format."
	noStandard  = " This follows one library's API, and is no standard."
)

// about tells a reader who has not run the kit what a profile asks.
var about = map[contract.Profile]string{
	contract.ProfileLoading:    "Which SKILL.md files a library loads, and with which values," + byTheFormat,
	contract.ProfileInventory:  "Whether each file that did not load is reported with its reason." + noStandard,
	contract.ProfileValidation: "Whether a validator tells valid skills from invalid ones," + byTheFormat,
	contract.ProfileActivation: "What the catalogue and the skill tool give a model." + noStandard,
	contract.ProfileConfig:     "Whether skill YAML is parsed and checked.",
	contract.ProfileRefresh:    "Whether tool sets follow the tool registry and MCP notifications.",
	contract.ProfilePackage:    "Whether a package has the right safe mode, resource classes and Package ID.",
	contract.ProfileAgent:      "What a whole agent sends to its model, seen from a scripted model on the other end.",
}
