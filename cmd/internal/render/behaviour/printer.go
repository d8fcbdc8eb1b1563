package behaviour

import (
	"fmt"
	"io"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
)

// A printer writes wrapped lines that hold no control characters but its own.
type printer struct {
	w     io.Writer
	style term.Style
	width int
}

func newPrinter(w io.Writer) printer { return printer{w, term.For(w), min(term.Width(w), 120)} }

func (p printer) blank() { fmt.Fprintln(p.w) }

// line prints one line and never wraps it, so that it can be searched for.
func (p printer) line(format string, args ...any) {
	fmt.Fprintln(p.w, plain.Line(fmt.Sprintf(format, args...)))
}

// heading prints a line in bold, and then a remark.
func (p printer) heading(text, remark string) {
	if remark != "" {
		remark = p.style.Dim(plain.Line(" " + remark))
	}
	fmt.Fprintln(p.w, p.style.Bold(plain.Line(text))+remark)
}

// hang prints a prefix that takes so many cells, and text wrapped beside it.
func (p printer) hang(prefix string, cells int, text string) {
	room, used := max(p.width-cells, 30), 0
	var b strings.Builder
	for word := range strings.FieldsSeq(plain.Line(text)) {
		width := plain.Width(word)
		switch {
		case used == 0:
		case used+1+width > room:
			b.WriteString("\n" + strings.Repeat(" ", cells))
			used = 0
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += width
	}
	fmt.Fprintln(p.w, strings.TrimRight(prefix+b.String(), " "))
}

// labelled prints text after a label, so far from the margin. With no text it prints nothing.
func (p printer) labelled(indent int, t term.Tone, label, text string) {
	if text != "" {
		p.hang(strings.Repeat(" ", indent)+p.style.In(t, label)+" ", indent+plain.Width(label)+1, text)
	}
}

func (p printer) padded(c cell, width int) string {
	return p.style.In(c.Tone, c.Text) + strings.Repeat(" ", max(width-plain.Width(c.Text), 1))
}

// A sheet is a table, which can be drawn in a terminal, in Markdown or on a page.
// Its first row names the columns. With no other, it is not drawn.
type sheet struct {
	Title, Note string
	Rows        [][]cell
}

func newSheet(title string, columns ...string) *sheet {
	return &sheet{Title: title, Rows: [][]cell{cells(term.Dim, columns...)}}
}

func (s *sheet) add(texts ...string) { s.Rows = append(s.Rows, cells("", texts...)) }

func cells(tone term.Tone, texts ...string) []cell {
	return slice.Map(texts, func(text string) cell { return cell{text, tone} })
}

func (p printer) sheet(s *sheet) {
	if len(s.Rows) > 1 {
		p.heading(s.Title, "")
		term.Table(p.w, "  ", s.Rows)
		p.labelled(2, term.Dim, "note:", s.Note)
		p.blank()
	}
}
