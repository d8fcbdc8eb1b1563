// Package quote finds a judge's evidence in the text that it claims to quote.
//
// Letter case, runs of spaces, quote marks, the style of dashes and Markdown
// emphasis do not count. Words do: a quote starts and ends on whole words, and
// a flag, a file name, a path or a signed number is one word.
package quote

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

// minPieceWords keeps an ellipsis from assembling a sentence word by word.
const minPieceWords = 3

var ellipsis = lazy.Regexp(`\[(\.\.\.+|…)\]|\.\.\.+|…`)

// Text is a text made ready for searching.
type Text struct {
	source string
	folded string
	origin []scenario.Span // for each byte of folded, the character that it came from
	atDots bool            // a quote may start or end at a dot between names
}

// In prepares text for Find.
func In(text string) *Text {
	t := &Text{source: text, origin: make([]scenario.Span, 0, len(text))}
	var b strings.Builder
	last := ' '
	for at, r := range text {
		_, size := utf8.DecodeRuneInString(text[at:])
		if isMarkup(r, last, text[at+size:]) {
			continue
		}
		for _, r := range norm.NFD.String(string(r)) {
			if r = fold(r); r == ' ' && last == ' ' {
				continue
			}
			n, _ := b.WriteRune(r)
			for range n {
				t.origin = append(t.origin, scenario.Span{Start: at, End: at + size})
			}
			last = r
		}
	}
	t.folded = b.String()
	return t
}

// Find returns where the quote stands: one span, or one for each piece that an
// ellipsis joins. It returns nil if the text does not hold the quote.
func (t *Text) Find(quote string) []scenario.Span {
	whole := strings.TrimSpace(In(quote).folded)
	if spans := t.inOrder([]string{whole}); spans != nil {
		return spans
	}
	return t.inOrder(pieces(whole))
}

// Evidence is Find for a judge's quote, which may also start or end at a dot between
// names, as "to_crs" does in g.to_crs(4326). An exact value may not.
func (t *Text) Evidence(quote string) []scenario.Span {
	if spans := t.Find(quote); spans != nil {
		return spans
	}
	return (&Text{t.source, t.folded, t.origin, true}).Find(quote)
}

// pieces cuts a folded quote at its ellipses. It returns nil if it would join
// a piece that is too short.
func pieces(quote string) []string {
	var all []string
	short := false
	for _, piece := range ellipsis().Split(quote, -1) {
		// A judge often closes what it cut out of a sentence with a full stop.
		if piece = strings.TrimRight(strings.TrimSpace(piece), ". "); piece != "" {
			all = append(all, piece)
			short = short || countWords(piece) < minPieceWords
		}
	}
	if short && len(all) > 1 {
		return nil
	}
	return all
}

func (t *Text) inOrder(pieces []string) []scenario.Span {
	var spans []scenario.Span
	from := 0
	for _, piece := range pieces {
		at := t.index(piece, from)
		if at < 0 {
			return nil
		}
		from = at + len(piece)
		spans = append(spans, scenario.Span{Start: t.origin[at].Start, End: t.origin[from-1].End})
	}
	return spans
}

func (t *Text) index(piece string, from int) int {
	if countWords(piece) == 0 {
		return -1
	}
	// A piece that keeps matching inside words is given up on, so that
	// repetitive text cannot make the search quadratic.
	for range 1000 {
		i := strings.Index(t.folded[from:], piece)
		if i < 0 {
			break
		}
		from += i
		if t.isWhole(from, from+len(piece)) {
			return from
		}
		from++
	}
	return -1
}

// isWhole reports whether a range of the folded text starts and ends on whole
// words. Names are looked for in the source, where a long dash is no hyphen and
// a closing backtick still ends one.
func (t *Text) isWhole(from, to int) bool {
	if t.splitsWord(from) || t.splitsWord(to) {
		return false
	}
	start, end := t.origin[from].Start, t.origin[to-1].End
	before, quoted, after := t.source[:start], t.source[start:end], t.source[end:]
	if t.atDots && lastRune(before) == '.' && endsName(dropLast(before)) {
		before = ""
	}
	if t.atDots && firstRune(after) == '.' && !endsInDotfile(t.source[:end]) {
		after = ""
	}
	return !startsInName(before, quoted) && !endsInName(quoted, after)
}

// splitsWord reports whether a cut at this byte falls inside a word, counting
// "can't" and "3.14" as one word each.
func (t *Text) splitsWord(at int) bool {
	before, earlier := lastRune(t.folded[:at]), lastRune(dropLast(t.folded[:at]))
	after, later := firstRune(t.folded[at:]), firstRune(dropFirst(t.folded[at:]))
	return inWord(before) && inWord(after) || joins(before, after, later) || joins(earlier, before, after)
}

func joins(left, mark, right rune) bool {
	switch mark {
	case '\'':
		return left == 'n' && right == 't'
	case '.', ',':
		return unicode.IsDigit(left) && unicode.IsDigit(right)
	}
	return false
}

func countWords(s string) int {
	n, counted := 0, false
	for _, r := range s {
		switch {
		case r == ' ':
			counted = false
		case unspaced(r), !counted && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			n, counted = n+1, true
		}
	}
	return n
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mn, r) || r == '_') && !unspaced(r)
}

// unspaced reports whether r is of a script that does not mark where words end.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// isMarkup tells emphasis and quote marks, which judges swap for one another,
// from the marks in snake_case, 2*3 and can't.
func isMarkup(r, before rune, rest string) bool {
	if r != '*' && r != '_' && r != '\'' && r != '‘' && r != '’' {
		return r == '`' || unicode.Is(unicode.Quotation_Mark, r)
	}
	return !inWord(before) || !inWord(firstRune(rest)) || firstRune(rest) == '_'
}

func fold(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case r == '‘', r == '’':
		return '\''
	case r > unicode.MaxASCII && unicode.Is(unicode.Dash, r):
		return '-'
	}
	return unicode.ToLower(unicode.ToUpper(r))
}
