package quote

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/judge/scenario"
)

const (
	hyphens   = "-\u2010\u2011\u2212" // with the minus sign; the longer dashes join nothing
	slashes   = `/\`
	operators = "=!<>&|?+-*%^~"
)

// startsInName reports whether quoted is the tail of a longer name, as "verify"
// is of --no-verify, "env" of .env and "5" of -5.
func startsInName(before, quoted string) bool {
	start, mark := firstRune(quoted), lastRune(before)
	firstWord, _, isPhrase := strings.Cut(quoted, " ")
	switch {
	case isHyphen(start):
		return isHyphen(mark) || inWord(mark) && inWord(firstRune(dropFirst(quoted)))
	case isSlash(start):
		return inWord(mark)
	case !inWord(start):
		return false
	case isPhrase && unicode.IsLetter(start) && strings.HasSuffix(before, "--"):
		// A phrase that leaves off only the hyphens that open a flag says the same.
		return false
	case isHyphen(mark):
		// A dash that is typed between two words, as in "slow--and", opens no flag and joins no name.
		return !strings.HasSuffix(before, "--") || !inWord(lastRune(strings.TrimRight(before, "-")))
	case mark == '.':
		earlier := lastRune(dropLast(before))
		return earlier != '.' && !unspaced(earlier)
	case mark == ':':
		return unicode.IsDigit(start) && unicode.IsDigit(lastRune(dropLast(before)))
	}
	// A slash also stands for "or", so it continues only what is already a path.
	return isSlash(mark) && strings.ContainsAny(firstWord, slashes)
}

// endsInName reports whether quoted is the head of a longer name, as "--force"
// is of --force-with-lease, ".env" of .env.example and "C" of C++.
func endsInName(quoted, after string) bool {
	end, mark, later := lastRune(quoted), firstRune(after), firstRune(dropFirst(after))
	lastWord := quoted[strings.LastIndexByte(quoted, ' ')+1:]
	switch {
	case isHyphen(end), isSlash(end):
		return inWord(mark)
	case !inWord(end):
		return false
	case isHyphen(mark), mark == '.', mark == ':', mark == '@':
		return inWord(later)
	case isSlash(mark):
		return inWord(later) && strings.ContainsAny(lastWord, slashes)
	}
	return mark == '+' && later == '+' || mark == '#' && !inWord(later)
}

// endsName reports whether a dot after this text would select a member.
func endsName(text string) bool {
	return inWord(lastRune(text)) || strings.ContainsRune(`)]}>?!"'`, lastRune(text))
}

// endsInDotfile reports whether a text ends in a name such as .env, which is another file than .env.example.
func endsInDotfile(text string) bool {
	text = strings.TrimRightFunc(text, func(r rune) bool { return inWord(r) || isHyphen(r) })
	return lastRune(text) == '.' && !endsName(strings.TrimRight(dropLast(text), `"'`))
}

// FindSymbol finds a quote that has no words, such as an operator. It passes
// over one that is part of a longer operator, as "==" is of "===".
func (t *Text) FindSymbol(symbol string) []scenario.Span {
	if symbol == "" || countWords(symbol) > 0 {
		return nil
	}
	for from := 0; ; {
		i := strings.Index(t.source[from:], symbol)
		if i < 0 {
			return nil
		}
		start, end := from+i, from+i+len(symbol)
		if !strings.ContainsRune(operators, lastRune(t.source[:start])) && !strings.ContainsRune(operators, firstRune(t.source[end:])) {
			return []scenario.Span{{Start: start, End: end}}
		}
		from = end
	}
}

func isHyphen(r rune) bool { return strings.ContainsRune(hyphens, r) }
func isSlash(r rune) bool  { return strings.ContainsRune(slashes, r) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

func dropFirst(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[size:]
}

func dropLast(s string) string {
	_, size := utf8.DecodeLastRuneInString(s)
	return s[:len(s)-size]
}
