package comparison

import (
	"cmp"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/compare"
)

//go:embed grid.html
var gridTemplate string

type row struct {
	compare.Skill
	Cells []cell
	rank  int
}

type cell struct {
	Text   string
	Tone   term.Tone
	Detail string
}

// HTML draws the report as a grid of skills and loaders, the worst skills first.
func HTML(report *compare.Report) ([]byte, error) {
	weights := map[term.Tone]int{term.Bad: 100, term.Warn: 1}
	habits := make([]string, len(report.Loaders)) // what each does to every skill
	var rows []row
	for _, skill := range report.Skills {
		r := row{Skill: skill}
		for i, result := range skill.Results {
			c, habit := cellOf(result)
			habits[i] = cmp.Or(habits[i], habit)
			r.Cells, r.rank = append(r.Cells, c), r.rank+weights[c.Tone]
		}
		rows = append(rows, r)
	}
	slices.SortStableFunc(rows, func(a, b row) int { return b.rank - a.rank })
	verdict, tone := verdict(report)
	return page.Render(gridTemplate, template.FuncMap{"line": plain.Line}, map[string]any{
		"Noun": noun(report), "Verdict": verdict, "Tone": tone, "Totals": totals(report), "Groups": groups(report),
		"Loaders": report.Loaders, "Habits": habits, "Rows": rows,
	})
}

// cellOf leaves out of the cell what the agent does to every skill, and returns it for the column's head.
func cellOf(r compare.Result) (c cell, habit string) {
	if !ofAgent(r) && r.Status != compare.Loaded {
		return cell{string(r.Status), term.Bad, strings.TrimSpace(outcomeWords(r) + "\n" + r.Detail)}, ""
	}
	var effects, details []string
	for _, f := range findings(r) {
		details = append(details, strings.TrimSuffix(f.Summary+": "+f.Detail, ": "))
		if f.Everywhere {
			habit, c.Tone = f.effect, cmp.Or(c.Tone, term.Dim)
			continue
		}
		effects = append(effects, f.effect)
		if c.Tone != term.Bad {
			c.Tone = f.Tone
		}
	}
	return cell{cmp.Or(strings.Join(effects, ", "), "✓"), cmp.Or(c.Tone, term.Good), strings.Join(details, "\n")}, habit
}
