package yamldoc

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// bridge closes the gaps between YAML 1.2 and the library's YAML 1.1 parser,
// without moving any character. The library takes NEL, LS and PS for line ends,
// drops some byte order marks, and refuses JSON's escapes \/ and \ud83c\udf31.
// So characters that the text does not use stand in for those while it parses.
type bridge struct {
	standIns  *strings.Replacer // puts the originals back; nil if there are none
	backslash string            // the stand-in for the backslash of a JSON escape
}

// jsonEscape matches \\ too, so that its second half does not start an escape.
var jsonEscape = lazy.Regexp(`\\\\|\\/|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

var versionDirective = lazy.Regexp(`^((?:\s|#.*\n)*)%YAML 1\.2`)

// newBridge returns the text to give to the library, and the way back.
func newBridge(text string) (string, bridge) {
	if strings.Contains(text, "%YAML") {
		text = versionDirective().ReplaceAllString(text, "${1}%YAML 1.1")
	}
	var b bridge
	var back []string
	for _, special := range []string{"\u0085", "\u2028", "\u2029", "\ufeff"} {
		if strings.Contains(text, special) {
			standIn := unused(text, special)
			text, back = strings.ReplaceAll(text, special, standIn), append(back, standIn, special)
		}
	}
	if strings.Contains(text, `\/`) || strings.Contains(text, `\u`) {
		b.backslash = unused(text, "")
	}
	if b.backslash != "" {
		back = append(back, b.backslash, `\`)
		text = jsonEscape().ReplaceAllStringFunc(text, func(escape string) string {
			if escape == `\\` {
				return escape
			}
			return strings.ReplaceAll(escape, `\`, b.backslash)
		})
	}
	if back != nil {
		b.standIns = strings.NewReplacer(back...)
	}
	return text, b
}

// unused returns one of the 32 code points that Unicode never assigns, which
// text holds neither as it is nor as an escape. Failing that, it returns fallback.
func unused(text, fallback string) string {
	upper := strings.ToUpper(text)
	for r := rune(0xfdd0); r <= 0xfdef; r++ {
		if !strings.ContainsRune(text, r) && !strings.Contains(upper, fmt.Sprintf("%X", r)) {
			return string(r)
		}
	}
	return fallback
}

// restore returns a scalar's text as the author wrote it.
func (b bridge) restore(text string, style Style) string {
	if b.standIns == nil {
		return text
	}
	var out strings.Builder
	for style == DoubleQuoted && b.backslash != "" {
		before, after, found := strings.Cut(text, b.backslash)
		if !found {
			break
		}
		size := len("/")
		if after[0] == 'u' {
			size = len("ud83c") + len(b.backslash) + len("udf31")
		}
		var meant string
		_ = json.Unmarshal([]byte(`"\`+b.standIns.Replace(after[:size])+`"`), &meant) // jsonEscape matched it
		out.WriteString(b.standIns.Replace(before) + meant)
		text = after[size:]
	}
	return out.String() + b.standIns.Replace(text)
}
