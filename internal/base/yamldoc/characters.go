package yamldoc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
)

// checkCharacters finds the first character that YAML forbids. The library
// refuses it too, but does not say where it is.
func checkCharacters(text string) diag.List {
	for i, r := range text {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t', r == 0x85:
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			line, column := position(text, i)
			return diag.List{fault(RuleSyntax, line, column, "the text is not valid UTF-8", "save the file as UTF-8")}
		case r < 0xa0, r == 0xfffe, r == 0xffff:
			line, column := position(text, i)
			return diag.List{fault(RuleSyntax, line, column, fmt.Sprintf("the control character %U is not allowed in YAML", r),
				fmt.Sprintf(`delete it, or write it as \u%04X inside double quotes`, r))}
		}
	}
	return nil
}

// position gives the line and column of a byte offset.
func position(text string, offset int) (line, column int) {
	before := text[:offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}
