package behaviour

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
)

// shownRows keeps a summary well under the 65,536 characters of a GitHub comment.
const shownRows = 20

// A sheet is a table, which can be drawn in a terminal, in Markdown or on a page.
type sheet struct {
	Title, Note string
	Header      []string
	Rows        [][]cell
}

func newSheet(title string, header ...string) *sheet { return &sheet{Title: title, Header: header} }

func (s *sheet) add(texts ...string) { s.Rows = append(s.Rows, plainCells(texts...)) }

func plainCells(texts ...string) (cells []cell) {
	for _, text := range texts {
		cells = append(cells, cell{Text: plain.Line(text)})
	}
	return cells
}

func (p printer) sheet(s *sheet) {
	p.heading(s.Title, "")
	rows, widths := append([][]cell{plainCells(s.Header...)}, s.Rows...), make([]int, len(s.Header))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], plain.Width(c.Text))
		}
	}
	for _, row := range rows {
		line := "  "
		for i, c := range row {
			line += p.padded(c, widths[i]+2)
		}
		fmt.Fprintln(p.w, strings.TrimRight(line, " "))
	}
	if s.Note != "" {
		p.hang("  ", 2, s.Note)
	}
}

// markdown gives the first rows, or "" if there are none.
func (s *sheet) markdown() string {
	if len(s.Rows) == 0 {
		return ""
	}
	line := func(row []cell) (text string) {
		for _, c := range row {
			text += "| " + inert(c.Text) + " "
		}
		return text + "|\n"
	}
	text := "\n" + line(plainCells(s.Header...)) + strings.Repeat("|---", len(s.Header)) + "|\n"
	for _, row := range s.Rows[:min(len(s.Rows), shownRows)] {
		text += line(row)
	}
	if len(s.Rows) > shownRows {
		text += fmt.Sprintf("\nAnd %d more.\n", len(s.Rows)-shownRows)
	}
	return text
}
