package check

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

var surrogate = lazy.Regexp(`(?i)\\u(d[89ab][0-9a-f]{2})(?:\\u(d[c-f][0-9a-f]{2}))?`)

// In JavaScript, a pattern without the flag u sees an emoji as two surrogates, which
// Go's strings cannot hold. They are moved to a private part of Unicode, in the
// pattern and in the text.
const surrogateShift = 0x10F000 - 0xD800

func bySurrogates(r *scenario.Rule) bool {
	return !strings.Contains(r.Flags, "u") && surrogate().MatchString(r.Pattern)
}

// splitEmoji replaces each character above U+FFFF by two, and so four bytes by eight.
func splitEmoji(text string) string {
	var b strings.Builder
	for _, r := range text {
		if high, low := utf16.EncodeRune(r); r > 0xFFFF {
			b.WriteRune(high + surrogateShift)
			r = low + surrogateShift
		}
		b.WriteRune(r)
	}
	return b.String()
}

var surrogateEscape = lazy.Regexp(`(?i)\\\\|\\ud[89a-f][0-9a-f]{2}`)

// source returns Pattern as the library has to be given it.
func source(r *scenario.Rule) string {
	unit := func(digits string) rune {
		n, _ := strconv.ParseUint(digits, 16, 16) // the pattern has matched four digits
		return rune(n)
	}
	if bySurrogates(r) {
		return surrogateEscape().ReplaceAllStringFunc(splitEmoji(r.Pattern), func(escape string) string {
			if escape == `\\` {
				return escape
			}
			return string(unit(escape[2:]) + surrogateShift)
		})
	}
	return surrogate().ReplaceAllStringFunc(r.Pattern, func(pair string) string {
		if m := surrogate().FindStringSubmatch(pair); m[2] != "" {
			return string(utf16.DecodeRune(unit(m[1]), unit(m[2])))
		}
		return pair
	})
}

// unsplit turns an offset in splitEmoji(text) into one in the text.
func unsplit(text string, offset int) int {
	for at, r := range text {
		if offset <= 0 {
			return at
		}
		offset -= utf8.RuneLen(r) * utf16.RuneLen(r)
	}
	return len(text)
}
