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

// A sheet is a table of a matrix, which each of its three forms draws.
type sheet struct {
	Title, Note string
	Header      []string
	Rows        [][]cell
}

func sheets(m *judge.Matrix) []sheet {
	totals := sheet{Title: "Runs", Header: []string{"Run", "Baseline passes", "GREEN passes", "Lift"}}
	triggers := sheet{Title: "Triggers", Header: []string{"Run", "Skill", "Hits", "False triggers"}}
	scenarios := sheet{Title: "GREEN's passes where the runs differ", Header: []string{"Scenario"}}
	for _, c := range m.Columns {
		if c.Baseline != nil || c.Green != nil {
			totals.Rows = append(totals.Rows, plainCells(c.Name, rateText(c.Baseline), rateText(c.Green), liftText(c.Lift)))
		}
		for _, t := range c.Triggers {
			triggers.Rows = append(triggers.Rows, plainCells(c.Name, triggerName(t), shareText(t.Hit, t.Should, t.HitRate), shareText(t.False, t.ShouldNot, t.FalseRate)))
		}
		scenarios.Header = append(scenarios.Header, c.Name)
	}
	differences := sheet{
		Title: "Differences in GREEN", Header: []string{"Run", "Against", "Scenarios", "Difference"},
		Note: "Each is paired by scenario. The 95% intervals are widened for " + plain.Count(len(m.Differences), "comparison") + ", so they hold together.",
	}
	for _, d := range m.Differences {
		differences.Rows = append(differences.Rows, plainCells(m.Columns[d.Of].Name, m.Columns[d.Less].Name, strconv.Itoa(d.Scenarios), liftText(d.Lift)))
	}
	for _, row := range m.Rows {
		cells := plainCells(plain.Cut(row.Title, 60))
		for _, rate := range row.Green {
			cells = append(cells, passesCell(rate))
		}
		if slices.ContainsFunc(cells[1:], func(c cell) bool { return c.Tone != cells[1].Tone || c.Tone == term.Warn && c.Text != cells[1].Text }) {
			scenarios.Rows = append(scenarios.Rows, cells)
		}
	}
	return slices.DeleteFunc([]sheet{totals, triggers, differences, scenarios}, func(s sheet) bool { return s.Rows == nil })
}

func plainCells(texts ...string) (cells []cell) {
	for _, text := range texts {
		cells = append(cells, cell{Text: plain.Line(text)})
	}
	return cells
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
		fmt.Fprintln(w, p.style.Bold(s.Title))
		rows, widths := append([][]cell{plainCells(s.Header...)}, s.Rows...), make([]int, len(s.Header))
		for _, row := range rows {
			for j, c := range row {
				widths[j] = max(widths[j], plain.Width(c.Text))
			}
		}
		for _, row := range rows {
			line := "  "
			for j, c := range row {
				line += p.padded(c, widths[j]+2)
			}
			fmt.Fprintln(w, strings.TrimRight(line, " "))
		}
		if s.Note != "" {
			p.hang("  ", 2, s.Note)
		}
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
	var b strings.Builder
	b.WriteString("### Behaviour tests side by side\n")
	list(&b, prefixed("Warning: ", m.Warnings))
	for _, s := range sheets(m) {
		rows := make([][]string, len(s.Rows))
		for i, row := range s.Rows {
			for _, c := range row {
				rows[i] = append(rows[i], c.Text)
			}
		}
		fmt.Fprintf(&b, "\n%s\n", strings.TrimSpace("**"+s.Title+".** "+s.Note))
		table(&b, s.Header, rows)
	}
	return []byte(b.String())
}
