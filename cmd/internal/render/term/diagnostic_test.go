package term_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
)

func ExampleDiagnostic() {
	fmt.Print(term.Diagnostic(diag.Diagnostic{
		Location: "sorter/SKILL.md", Line: 2, Column: 7, Source: "name: Sorter",
		Rule: "name-case", Severity: diag.Error, Message: "the name has a capital", Fix: "write sorter",
	}))
	// Output:
	// sorter/SKILL.md:2:7: error: the name has a capital [name-case]
	//   2 | name: Sorter
	//     |       ^
	//   fix: write sorter
}

func TestCaretStandsUnderTheColumn(t *testing.T) {
	for reason, c := range map[string]struct {
		source string
		column int
		line   string
		indent int
	}{
		"wide characters take two cells": {"種子: x", 3, "種子: x", 4},
		"an escape is shown, not obeyed": {"\x1b[2J: x", 5, `\x1b[2J: x`, 7},
		"a long line is cut on both sides": {
			strings.Repeat("a", 200) + "!" + strings.Repeat("b", 200), 201,
			"…" + strings.Repeat("a", 60) + "!" + strings.Repeat("b", 39) + "…", 61,
		},
		"a column past the end": {"ab", 9, "ab", 2},
	} {
		got := term.Diagnostic(diag.Diagnostic{Line: 1, Column: c.column, Source: c.source})
		assert.Contains(t, got, "  1 | "+c.line+"\n    | "+strings.Repeat(" ", c.indent)+"^\n", reason)
	}
}
