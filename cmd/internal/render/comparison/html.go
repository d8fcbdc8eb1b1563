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

type grid struct {
	Noun    string
	Verdict string
	Tone    term.Tone
	Loaders []compare.Summary
	Habits  []string // for each loader, what it does to every skill
	Totals  [][]string
	Rows    []row
	Groups  []group
}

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
	g := grid{Noun: noun(report), Loaders: report.Loaders, Habits: make([]string, len(report.Loaders)), Totals: totals(report), Groups: groups(report)}
	g.Verdict, g.Tone = verdict(report)
	for _, skill := range report.Skills {
		r := row{Skill: skill}
		for i, result := range skill.Results {
			c, habit := cellOf(result)
			g.Habits[i] = cmp.Or(g.Habits[i], habit)
			r.Cells, r.rank = append(r.Cells, c), r.rank+map[term.Tone]int{term.Bad: 100, term.Warn: 1}[c.Tone]
		}
		g.Rows = append(g.Rows, r)
	}
	slices.SortStableFunc(g.Rows, func(a, b row) int { return b.rank - a.rank })
	return page.Render(gridTemplate, template.FuncMap{"join": strings.Join, "line": plain.Line}, g)
}

// cellOf leaves out of the cell what the agent does to every skill, and returns it for the column's head.
func cellOf(result compare.Result) (c cell, habit string) {
	c = cell{Text: "✓", Tone: term.Good}
	if result.Delivered == (compare.Delivered{}) {
		if result.Status != compare.Loaded {
			c = cell{Text: string(result.Status), Tone: term.Bad, Detail: strings.TrimSpace(outcomeWords(result) + "\n" + result.Detail)}
		}
		return c, ""
	}
	var effects, details []string
	for _, f := range findings(result) {
		details = append(details, strings.TrimSuffix(f.Summary+": "+f.Detail, ": "))
		if f.Everywhere {
			habit, c.Tone = f.effect, cmp.Or(map[term.Tone]term.Tone{term.Good: term.Dim}[c.Tone], c.Tone)
			continue
		}
		effects = append(effects, f.effect)
		if c.Tone != term.Bad {
			c.Tone = f.tone
		}
	}
	c.Text, c.Detail = cmp.Or(strings.Join(effects, ", "), c.Text), strings.Join(details, "\n")
	return c, habit
}
