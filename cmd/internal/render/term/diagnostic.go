package term

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
)

// Diagnostic gives a fault as a terminal shows it, with the source line, a
// caret and the fix. It ends in a newline and holds no control characters
// from the file.
func Diagnostic(d diag.Diagnostic) string {
	var b strings.Builder
	heading := diag.Diagnostic{Location: d.Location, Line: d.Line, Column: d.Column}
	heading.Message = string(d.Severity) + ": " + d.Message
	b.WriteString(plain.Line(heading.Error()))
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
