package report

import (
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/page"
	"github.com/skilltck/conformance/internal/render/term"
)

// Text writes the matrix for a terminal.
func (m *Matrix) Text(w io.Writer) {
	style := term.For(w)
	for _, s := range m.sections() {
		summary := [][]label{{{string(s.Profile), ""}, {"must", term.Dim}, {"should", term.Dim}, {"result", term.Dim}}}
		grid := [][]label{{{"scenario", term.Dim}, {"level", term.Dim}}}
		for _, e := range s.Entries {
			summary = append(summary, []label{{Text: fmt.Sprintf("%2d %s", e.Number, e.Name)}, {Text: e.Must}, {Text: e.Should}, e.Result})
			grid[0] = append(grid[0], label{strconv.Itoa(e.Number), term.Dim})
		}
		for _, row := range s.Rows {
			line := []label{{Text: row.ID}, {Text: string(row.Level)}}
			for _, c := range row.Cells {
				line = append(line, c.label)
			}
			grid = append(grid, line)
		}
		table(w, style, summary)
		fmt.Fprintln(w)
		if len(s.Rows) > 0 {
			table(w, style, grid)
			fmt.Fprintf(w, "%s\n\n", style.Dim(fmt.Sprintf("%s. None failed the other %d.", legend, s.Agreed)))
		}
	}
	fmt.Fprintln(w, style.Dim(plain.Line(kit(m.Reports[0].Kit))))
	for _, warning := range m.Warnings {
		fmt.Fprintln(w, style.Warn(plain.Line(warning)))
	}
}

// Markdown is the matrix's totals as one table.
func (m *Matrix) Markdown() []byte {
	markup := regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")
	text := func(s string) string { return markup.ReplaceAllString(plain.Line(s), `\$0`) }
	var b strings.Builder
	b.WriteString("| Profile | Implementation | Must | Should | Result |\n|---|---|---|---|---|\n")
	for _, s := range m.sections() {
		for _, e := range s.Entries {
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", s.Profile, text(e.Name), e.Must, e.Should, e.Result.Text)
		}
	}
	for _, line := range append([]string{kit(m.Reports[0].Kit)}, m.Warnings...) {
		fmt.Fprintf(&b, "\n%s\n", text(line))
	}
	return []byte(b.String())
}

//go:embed matrix.html
var matrixPage string

// HTML is the matrix as one page.
func (m *Matrix) HTML() ([]byte, error) {
	return page.Render(matrixPage, nil, struct {
		*Matrix
		Sections []section
		Legend   string
	}{m, m.sections(), legend})
}
