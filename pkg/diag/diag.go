// Package diag is the one form in which skilltck reports a fault in a user's
// file: where it is, what is wrong, and what to do about it.
package diag

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
)

// Severity says whether a fault stops a file from working.
type Severity string

// The severities. Their values are part of the JSON output.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one fault in one file.
type Diagnostic struct {
	Location string   `json:"location"` // the file, as the user named it; empty for text from memory
	Line     int      `json:"line"`     // from 1; 0 when the fault has no position
	Column   int      `json:"column"`   // from 1, in characters; 0 when unknown
	Rule     string   `json:"rule"`     // a stable id, such as "frontmatter-yaml"
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	Source   string   `json:"-"` // the text of Line, without its line end
}

// Error gives the position, the message and the fix on one line.
func (d Diagnostic) Error() string {
	s := d.position() + d.Message
	if d.Fix != "" {
		s += " (fix: " + d.Fix + ")"
	}
	return s
}

// Text gives the diagnostic as a terminal shows it, with the source line, a
// caret and the fix. It ends in a newline and holds no control characters
// from the file.
func (d Diagnostic) Text() string {
	var b strings.Builder
	b.WriteString(plain.Line(d.position() + string(d.Severity) + ": " + d.Message))
	if d.Rule != "" {
		fmt.Fprintf(&b, " [%s]", d.Rule)
	}
	b.WriteByte('\n')
	if d.Line > 0 && d.Source != "" {
		number := strconv.Itoa(d.Line)
		line, indent := excerpt(d.Source, d.Column)
		fmt.Fprintf(&b, "  %s | %s\n", number, line)
		if d.Column > 0 {
			fmt.Fprintf(&b, "  %*s | %*s^\n", len(number), "", indent, "")
		}
	}
	if d.Fix != "" {
		fmt.Fprintf(&b, "  fix: %s\n", plain.Line(d.Fix))
	}
	return b.String()
}

func (d Diagnostic) position() string {
	var parts []string
	if d.Location != "" {
		parts = append(parts, d.Location)
	}
	if d.Line > 0 {
		line := strconv.Itoa(d.Line)
		if d.Location == "" {
			line = "line " + line
		}
		parts = append(parts, line)
		if d.Column > 0 {
			parts = append(parts, strconv.Itoa(d.Column))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ":") + ": "
}

// excerpt cuts a long line to the part around column, and says how many
// terminal cells stand before that column.
func excerpt(source string, column int) (line string, indent int) {
	const before, after = 60, 40
	runes := []rune(source)
	at := min(max(column-1, 0), len(runes))
	from := 0
	if len(runes) > before+after {
		from = max(at-before, 0)
	}
	to := min(from+before+after, len(runes))
	head, tail := plain.Line(string(runes[from:at])), plain.Line(string(runes[at:to]))
	if from > 0 {
		head = "…" + head
	}
	if to < len(runes) {
		tail += "…"
	}
	return head + tail, plain.Width(head)
}

// List is every fault found in one input. As an error it gives one a line.
type List []Diagnostic

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}
