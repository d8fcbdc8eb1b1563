package behaviour

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
)

//go:embed matrix.html
var matrixPage string

func sheets(m *judge.Matrix) []*sheet {
	totals := newSheet("Runs", "Run", "Baseline passes", "GREEN passes", "Lift")
	triggers := newSheet("Triggers", "Run", "Skill", "Hits", "False triggers")
	scenarios := newSheet("GREEN's passes where the runs differ", "Scenario")
	for _, c := range m.Columns {
		if c.Baseline != nil || c.Green != nil {
			totals.add(c.Name, rateText(c.Baseline), rateText(c.Green), liftText(c.Lift))
		}
		for _, t := range c.Triggers {
			triggers.add(c.Name, triggerName(t), hitsText(t), falseText(t))
		}
		scenarios.Header = append(scenarios.Header, c.Name)
	}
	differences := newSheet("Differences in GREEN", "Run", "Against", "Scenarios", "Difference")
	differences.Note = "Each is paired by scenario. The 95% intervals are widened for " +
		plain.Count(len(m.Differences), "comparison") + ", so they hold together."
	for _, d := range m.Differences {
		differences.add(m.Columns[d.Of].Name, m.Columns[d.Less].Name, strconv.Itoa(d.Scenarios), liftText(d.Lift))
	}
	for _, row := range m.Rows {
		cells := plainCells(plain.Cut(row.Title, 60))
		for _, rate := range row.Green {
			cells = append(cells, passesCell(rate))
		}
		differs := func(c cell) bool { return c.Tone != cells[1].Tone || c.Tone == term.Warn && c.Text != cells[1].Text }
		if slices.ContainsFunc(cells[1:], differs) {
			scenarios.Rows = append(scenarios.Rows, cells)
		}
	}
	all := []*sheet{totals, triggers, differences, scenarios}
	return slices.DeleteFunc(all, func(s *sheet) bool { return s.Rows == nil })
}

func passesCell(r *judge.Rate) cell {
	switch {
	case r == nil:
		return cell{"not run", term.Dim}
	case r.Graded == 0:
		return cell{"ERROR", term.Warn}
	}
	tone := cmp.Or(map[int]term.Tone{0: term.Bad, r.Graded: term.Good}[r.Passed], term.Warn)
	return cell{fmt.Sprintf("%d/%d", r.Passed, r.Graded), tone}
}

// MatrixText prints behaviour reports side by side.
func MatrixText(w io.Writer, m *judge.Matrix) {
	p := newPrinter(w)
	for i, s := range sheets(m) {
		if i > 0 {
			p.blank()
		}
		p.sheet(s)
	}
	for _, warning := range m.Warnings {
		p.labelled(0, term.Warn, "Warning:", warning)
	}
}

// MatrixHTML gives the same as one page.
func MatrixHTML(m *judge.Matrix) ([]byte, error) {
	return page.Render(matrixPage, template.FuncMap{"sheets": sheets}, m)
}

// MatrixMarkdown gives the same, shortened, for a comment.
func MatrixMarkdown(m *judge.Matrix) []byte {
	text := "### Behaviour tests side by side\n" + list(prefixed("Warning: ", m.Warnings))
	for _, s := range sheets(m) {
		text += "\n" + strings.TrimSpace("**"+s.Title+".** "+s.Note) + "\n" + s.markdown()
	}
	return []byte(text)
}
