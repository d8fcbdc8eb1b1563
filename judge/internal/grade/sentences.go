package grade

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

const (
	// maxSentence is the size in bytes at which a sentence is cut, so that
	// evidence stays short enough to read.
	maxSentence = 500

	// A page fits a context of 8,192 tokens, and its numbers fit the longest
	// enum that services take in a schema.
	pageBytes, pageSentences = 16 << 10, 400
	// pageOverlap is how many sentences a page repeats of the one before it.
	pageOverlap = 5

	// partBytes is how much a judge reads in one call about a whole checklist:
	// about 30,000 tokens.
	partBytes = 96 << 10
)

// sentenceEnd is a line end, or a stop after a word. A digit before the stop may
// be the number of a list's item, and one letter may be part of "e.g.".
var sentenceEnd = lazy.Regexp("[\n\r\u2028\u2029]|[。！？]|(?:\\pL{2}|[)`\"”*]|\\pL \\d+|[\\pL\\d] )[.!?][ \t]")

// sentences cuts a text into the pieces that a judge can name. Together they hold
// all of the text but the white space between them.
func sentences(text string) []scenario.Span {
	var spans []scenario.Span
	from := 0
	for _, end := range append(sentenceEnd().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		for from < end[1] {
			piece := head(text[from:end[1]])
			start := from + len(piece) - len(strings.TrimLeftFunc(piece, unicode.IsSpace))
			if size := len(strings.TrimSpace(piece)); size > 0 {
				spans = append(spans, scenario.Span{Start: start, End: start + size})
			}
			from += len(piece)
		}
	}
	return spans
}

// head returns as much of a sentence as fits, cut at a space if there is one.
func head(sentence string) string {
	if len(sentence) <= maxSentence {
		return sentence
	}
	if space := strings.LastIndexByte(sentence[:maxSentence], ' '); space > 0 {
		return sentence[:space]
	}
	end := maxSentence
	for end > maxSentence-utf8.UTFMax && !utf8.RuneStart(sentence[end]) {
		end--
	}
	return sentence[:end]
}

// pages groups sentences into what a small model can read in one call.
func pages(spans []scenario.Span) [][]scenario.Span {
	var all [][]scenario.Span
	for len(spans) > 0 {
		n, size := 0, 0
		for n < min(len(spans), pageSentences) && size < pageBytes {
			size += spans[n].End - spans[n].Start
			n++
		}
		all = append(all, spans[:n])
		if n == len(spans) {
			break
		}
		spans = spans[n-pageOverlap:]
	}
	return all
}

// parts cuts a text into pieces of up to size bytes, at line ends where it can.
// Each repeats the end of the one before it, so that no passage is only seen torn.
func parts(text string, size int) []scenario.Span {
	var spans []scenario.Span
	overlap := size / 16
	start := 0
	for len(text)-start > size {
		end := breakBefore(text, start+size, overlap)
		spans = append(spans, scenario.Span{Start: start, End: end})
		start = breakBefore(text, end-overlap, overlap)
	}
	return append(spans, scenario.Span{Start: start, End: len(text)})
}

// breakBefore returns the last start of a line within reach before a position, or
// else that of a word or a character.
func breakBefore(text string, at, reach int) int {
	for _, separator := range []byte{'\n', ' '} {
		if i := strings.LastIndexByte(text[at-reach:at], separator); i >= 0 {
			return at - reach + i + 1
		}
	}
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(text[at]); i++ {
		at--
	}
	return at
}
