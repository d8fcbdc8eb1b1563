package yamldoc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/pkg/diag"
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

// asYAML11 bridges the gaps between YAML 1.2 and the library's YAML 1.1 parser
// without moving any character. The library takes NEL, LS and PS for line ends
// and drops some byte order marks, so characters that text does not use stand
// in for them; restore, if not nil, puts them back in a scalar.
func asYAML11(text string) (input string, restore *strings.Replacer) {
	if i := strings.Index(text, "%YAML 1.2"); i >= 0 && onlyComments(text[:i]) {
		text = text[:i] + "%YAML 1.1" + text[i+len("%YAML 1.2"):]
	}
	var back []string
	var upper string
	standIn := rune(0xfdd0) // the first of 32 code points that Unicode never assigns
	for _, special := range []string{"\u0085", "\u2028", "\u2029", "\ufeff"} {
		if !strings.Contains(text, special) {
			continue
		}
		if upper == "" {
			upper = strings.ToUpper(text)
		}
		for standIn < 0xfdef && (strings.ContainsRune(text, standIn) || strings.Contains(upper, fmt.Sprintf("%X", standIn))) {
			standIn++
		}
		if standIn == 0xfdef {
			break
		}
		text = strings.ReplaceAll(text, special, string(standIn))
		back = append(back, string(standIn), special)
	}
	if back == nil {
		return text, nil
	}
	return text, strings.NewReplacer(back...)
}

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}
