package behaviour

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
)

//go:embed matrix.html
var matrixPage string

func sheets(m *judge.Matrix) []*sheet {
	totals := newSheet("Runs", "Run", "Baseline passes", "GREEN passes", "Lift")
	triggers := newSheet("Triggers", triggerColumns...)
	scenarios := newSheet("GREEN's verdicts where the runs differ", "Scenario")
	for _, c := range m.Columns {
		if c.Baseline != nil || c.Green != nil {
			totals.add(c.Name, rateText(c.Baseline), rateText(c.Green), liftText(c.Lift))
		}
		for _, t := range c.Triggers {
			triggers.add(triggerRow(c.Name+": "+t.Skill, t)...)
		}
		scenarios.Rows[0] = append(scenarios.Rows[0], cell{c.Name, term.Dim})
	}
	differences := newSheet("Differences in GREEN", "Run", "Against", "Scenarios", "Difference")
	differences.Note = "Each is paired by scenario. The 95% intervals are widened for " +
		plain.Count(len(m.Differences), "comparison") + ", so they hold together."
	for _, d := range m.Differences {
		differences.add(m.Columns[d.Of].Name, m.Columns[d.Less].Name, fmt.Sprint(d.Scenarios), liftText(d.Lift))
	}
	for _, row := range m.Rows {
		all := slice.Map(row.Green, verdictCell)
		differs := func(c cell) bool { return c.Tone != all[0].Tone || c.Tone == term.Warn && c != all[0] }
		if slices.ContainsFunc(all, differs) {
			scenarios.Rows = append(scenarios.Rows, append(cells("", plain.Cut(row.Title, 60)), all...))
		}
	}
	all := []*sheet{totals, triggers, differences, scenarios}
	return slices.DeleteFunc(all, func(s *sheet) bool { return len(s.Rows) == 1 })
}

// MatrixText prints behaviour reports side by side.
func MatrixText(w io.Writer, m *judge.Matrix) {
	p := newPrinter(w)
	for _, s := range sheets(m) {
		p.sheet(s)
	}
	for _, warning := range m.Warnings {
		p.labelled(0, term.Warn, "Warning:", warning)
	}
}

// MatrixHTML gives the same as one page.
func MatrixHTML(m *judge.Matrix) ([]byte, error) {
	return page.Render(matrixPage+sheetPart, template.FuncMap{"sheets": sheets}, m)
}

// MatrixMarkdown gives the same, shortened, for a comment.
func MatrixMarkdown(m *judge.Matrix) []byte {
	text := "### Behaviour tests side by side\n" + list("Warning: ", m.Warnings)
	for _, s := range sheets(m) {
		text += "\n" + strings.TrimSpace("**"+s.Title+".** "+s.Note) + "\n" + s.markdown()
	}
	return []byte(text)
}
