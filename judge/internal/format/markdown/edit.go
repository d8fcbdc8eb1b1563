package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// String gives the document back, byte for byte where it was not edited.
func (d *Document) String() string {
	var b strings.Builder
	for _, line := range d.Lines {
		b.WriteString(line.Text + line.end)
	}
	return b.String()
}

// Insert puts lines before the one at this index, ended as the document's are.
func (d *Document) Insert(at int, texts ...string) {
	end := "\n"
	if len(d.Lines) > 0 {
		end = cmp.Or(d.Lines[0].end, end)
	}
	if at > 0 && d.Lines[at-1].end == "" {
		d.Lines[at-1].end = end
	}
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i] = Line{Text: text, end: end}
	}
	d.Lines = slices.Insert(d.Lines, at, lines...)
}

// Append adds a text at the end, after a blank line.
func (d *Document) Append(text string) {
	if n := len(d.Lines); n > 0 && !d.Lines[n-1].Blank() {
		d.Insert(n, "")
	}
	d.Insert(len(d.Lines), strings.Split(strings.TrimSpace(text), "\n")...)
}

// Table is a pipe table in a document. It is spent once the document is edited
// by other means.
type Table struct {
	doc        *Document
	order      []int // for each column asked for, its place in the table
	first, end int   // the lines of its rows
}

var delimiterRow = lazy.Regexp(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?\s*$`)

// Table returns the last table with these columns, in any order and letter
// case. If there is none, it adds one at the end.
func (d *Document) Table(columns ...string) *Table {
	for i := len(d.Lines) - 2; i >= 0; i-- {
		if line := d.Lines[i]; line.Literal || line.Comment || !delimiterRow().MatchString(d.Lines[i+1].Text) {
			continue
		}
		header := cells(d.Lines[i].Text)
		t := &Table{doc: d, first: i + 2, end: i + 2}
		for _, column := range columns {
			t.order = append(t.order, slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.Trim(cell, " \t*_"), column) }))
		}
		if len(header) != len(columns) || slices.Contains(t.order, -1) {
			continue
		}
		for t.end < len(d.Lines) && d.Lines[t.end].Level == 0 && strings.Contains(d.Lines[t.end].Text, "|") {
			t.end++
		}
		return t
	}
	d.Append(Header(columns))
	return d.Table(columns...)
}

// Header gives the lines of a table that has no rows.
func Header(columns []string) string {
	return row(columns) + "\n|" + strings.Repeat("---|", len(columns)) + "\n"
}

// Append adds a row. Its cells are Markdown, in the order that the columns were
// asked for.
func (t *Table) Append(values ...string) {
	placed := make([]string, len(values))
	for i, value := range values {
		placed[t.order[i]] = value
	}
	t.doc.Insert(t.end, row(placed))
	t.end++
}

// Update rewrites one column in each row whose first column asked for matches,
// and reports whether there was such a row. The row's other bytes stay.
func (t *Table) Update(matches func(first string) bool, column int, rewrite func(old string) string) bool {
	found := false
	for i := t.first; i < t.end; i++ {
		line := &t.doc.Lines[i]
		parts := cells(line.Text)
		if len(parts) < len(t.order) || !matches(parts[t.order[0]]) {
			continue
		}
		found = true
		old := strings.Join(parts, "|")
		parts[t.order[column]] = rewrite(parts[t.order[column]])
		line.Text = strings.Replace(line.Text, old, strings.Join(parts, "|"), 1)
	}
	return found
}

func row(values []string) string { return "| " + strings.Join(values, " | ") + " |" }

// cells cuts a row at its unescaped pipes, and keeps each cell's padding.
func cells(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	var parts []string
	from := 0
	for i := range len(line) {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			parts, from = append(parts, line[from:i]), i+1
		}
	}
	if from < len(line) {
		parts = append(parts, line[from:])
	}
	return parts
}

var blockMark = lazy.Regexp("^(?:[-+*•–—]\\s|#+\\s|>|<|```|~~~|\\d+[.)]\\s|\\[[ xX]\\]\\s)")

// Inert keeps one line of Markdown from opening a block of its own, such as a
// comment or a fence, when it is made a bullet.
func Inert(line string) string {
	if blockMark().MatchString(line) {
		return "The text " + line
	}
	return line
}
