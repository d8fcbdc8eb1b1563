package testfile

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

var (
	rule       = lazy.Regexp(`^\s*([-*_]\s*){3,}$`)
	plainFence = lazy.Regexp("^\\s*(```+|~~~+)\\s*(text|txt|markdown|md|prompt)?\\s*$")

	closerOf = map[rune]string{'"': `"”`, '“': `”"`, '„': `“”`, '«': `»`, '\'': `'`, '‘': `’`}
)

// promptText takes off what only sets a prompt apart in its file: comments, a fence
// or a block quote around all of it, and its quote marks. Line breaks stay.
func promptText(section []markdown.Line) string {
	var lines []markdown.Line
	for _, line := range section {
		if !line.Comment {
			lines = append(lines, line)
		} else if line.Shown() != "" { // text follows the comment
			lines = append(lines, markdown.Line{Text: line.Shown()})
		}
	}
	for len(lines) > 0 && lines[0].Blank() {
		lines = lines[1:]
	}
	lines = trimEnd(lines)
	if n := len(lines); n > 2 && plainFence().MatchString(lines[0].Text) && !lines[n-1].Literal &&
		!slices.ContainsFunc(lines[1:n-1], func(l markdown.Line) bool { return !l.Literal }) {
		return join(lines[1 : n-1])
	}
	if !slices.ContainsFunc(lines, func(l markdown.Line) bool { return !strings.HasPrefix(l.Text, ">") }) {
		for i, line := range lines {
			lines[i].Text = strings.TrimPrefix(line.Text[1:], " ")
		}
	}
	return unquote(join(lines))
}

// trimEnd drops the blank lines and rules at the end.
func trimEnd(lines []markdown.Line) []markdown.Line {
	for n := len(lines); n > 0 && (lines[n-1].Blank() || rule().MatchString(lines[n-1].Text)); n-- {
		lines = lines[:n-1]
	}
	return lines
}

func join(lines []markdown.Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strings.TrimRight(line.Typed(), " \t")
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// unquote leaves `"a" or "b"` alone: there the first mark is closed early.
func unquote(text string) string {
	open, n := utf8.DecodeRuneInString(text)
	last, m := utf8.DecodeLastRuneInString(text[n:])
	if m == 0 || !strings.ContainsRune(closerOf[open], last) {
		return text
	}
	inner := text[n : len(text)-m]
	if at := strings.IndexAny(inner, string(open)+closerOf[open]); at >= 0 {
		before, _ := utf8.DecodeLastRuneInString(inner[:at])
		_, size := utf8.DecodeRuneInString(inner[at:])
		after, _ := utf8.DecodeRuneInString(inner[at+size:])
		if (unicode.IsLetter(before) || unicode.IsDigit(before)) && !unicode.IsLetter(after) && strings.ContainsRune(inner[at+size:], open) {
			return text
		}
	}
	return strings.TrimSpace(inner)
}

// A quoteCount follows the double quotes of a prompt, line by line.
type quoteCount struct {
	first rune
	marks int
}

func (q *quoteCount) add(line string) {
	if line = strings.TrimSpace(line); q.first == 0 && line != "" {
		q.first, _ = utf8.DecodeRuneInString(line)
	}
	q.marks += strings.Count(line, `"`) + strings.Count(line, "“") + strings.Count(line, "”")
}

// open reports whether the prompt began with a quote that is not yet closed.
func (q *quoteCount) open() bool { return (q.first == '"' || q.first == '“') && q.marks%2 == 1 }
