// Package plain keeps other people's text from acting on a terminal, a page or a prompt.
package plain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/skilltck/conformance/internal/base/digest"
)

// Line returns s for display on one line: tabs and line ends become spaces,
// and other control characters, direction overrides and invalid bytes become
// escapes such as \x1b.
func Line(s string) string { return clean(s, false) }

// Block is like Line, but keeps line ends and tabs.
func Block(s string) string { return clean(strings.ReplaceAll(s, "\r\n", "\n"), true) }

func clean(s string, block bool) string {
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case block && (r == '\n' || r == '\t'):
			b.WriteRune(r)
		case !block && (r == '\n' || r == '\t' || r == '\r'):
			b.WriteByte(' ')
		case unsafe(r) && s[:size] != "\ufffd":
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == utf8.RuneError || r == '\ufeff' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// Width is the number of terminal cells that s takes.
func Width(s string) int {
	n := 0
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			n++
		case unicode.Is(unicode.Mn, r):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// Cut shortens s to at most n characters, marking the cut with an ellipsis.
func Cut(s string, n int) string {
	count, last := 0, 0
	for i := range s {
		if count == n {
			return s[:last] + "…"
		}
		count, last = count+1, i
	}
	return s
}

// Count gives "1 skill", "2 skills" or "2 queries".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && strings.TrimRight(stem, "aeou") == stem {
		noun = stem + "ie"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

var markup = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "&", "&amp;", "[", `\[`, "]", `\]`, "`", "\\`", "*", `\*`)

// Markdown makes any text stay text in a line or a table's cell of Markdown.
func Markdown(text string) string { return markup.Replace(Line(text)) }

// Tail gives the last n characters of a text, on one line.
func Tail(text string, n int) string {
	letters := []rune(OneLine(text))
	if len(letters) <= n {
		return string(letters)
	}
	return "…" + string(letters[len(letters)-n:])
}

// Fence sets text off as data in a prompt, unchanged. The tag holds the text's own
// digest, so the text cannot close it, and the same text always gets the same tag.
func Fence(name, text string) string {
	tag := name + "-" + digest.Short(text)
	return "<" + tag + ">\n" + text + "\n</" + tag + ">"
}

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten keeps the start and the end of a text that is over so many bytes. What
// it returns then shares no memory with the text.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := text[:most*3/4], text[len(text)-most/4:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail), "")
}
