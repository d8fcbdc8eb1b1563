package term

import (
	"fmt"
	"io"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
)

type cell = struct {
	Text string
	Tone Tone
}

// Table prints rows after an indent. It aligns their columns, which text/tabwriter
// cannot do around colour codes.
func Table[C ~cell](w io.Writer, indent string, rows [][]C) {
	style, widths := For(w), map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], plain.Width(plain.Line(cell(c).Text)))
		}
	}
	for _, row := range rows {
		line := indent
		for i, c := range row {
			text := plain.Line(cell(c).Text)
			line += style.In(cell(c).Tone, text) + strings.Repeat(" ", widths[i]-plain.Width(text)+2)
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
}
