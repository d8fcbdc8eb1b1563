// Package textsearch finds a text in what an agent sent to a model, however the
// agent escaped it.
package textsearch

import (
	"encoding/json"
	"html"
	"index/suffixarray"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
)

// Text is what a model was sent, ready to be searched. Agents wrap a
// skill's text in XML or JSON and fold its lines, so a search sees through XML
// entities and up to two layers of JSON's or Markdown's escapes, and takes any
// run of white space for any other. It is safe for concurrent use.
type Text struct {
	// verbatim is the text as sent, folded.
	verbatim string
	// views are made on demand, since most searches end in verbatim.
	views func() []string
	// index has all the views. Making it pays only after many searches.
	index    func() *suffixarray.Index
	searches atomic.Int64
}

// separator stands between two texts, so that no match spans both.
const separator = "\x00"

// New prepares texts for searching. A text that is repeated counts once.
func New(texts ...string) *Text {
	var unique []string
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			unique = append(unique, text)
		}
	}
	s := &Text{verbatim: plain.OneLine(strings.Join(unique, separator))}
	s.views = sync.OnceValue(func() []string { return unescaped(s.verbatim) })
	s.index = sync.OnceValue(func() *suffixarray.Index {
		return suffixarray.New([]byte(strings.Join(s.views(), "\n")))
	})
	return s
}

// unescaped returns a folded text, and then each other text that unescaping makes of it.
func unescaped(text string) []string {
	var views []string
	for layer := 0; layer < 3 && !slices.Contains(views, text); layer++ {
		views = append(views, text)
		if decoded := html.UnescapeString(text); decoded != text {
			views = append(views, plain.OneLine(decoded))
		}
		text = plain.OneLine(unescape(text))
	}
	return views
}

// Views returns the text as sent, and then under each way of unescaping it. Each
// is folded onto one line, with a NUL between two texts. They must not be changed.
func (s *Text) Views() []string { return s.views() }

// Has reports whether the text was sent, in any escaping.
func (s *Text) Has(text string) bool {
	const many = 1000
	if text = plain.OneLine(text); text != "" && s.searches.Add(1) > many {
		return s.index().Lookup([]byte(text), 1) != nil
	}
	return s.InOrder([]string{text}) == 1
}

// HasVerbatim reports whether the text was sent with no escaping.
func (s *Text) HasVerbatim(text string) bool {
	return strings.Contains(s.verbatim, plain.OneLine(text))
}

// Count returns how many times the text was sent, in any one escaping.
func (s *Text) Count(text string) (most int) {
	for _, view := range s.views() {
		most = max(most, strings.Count(view, plain.OneLine(text)))
	}
	return most
}

// InOrder returns how many of the lines, from the first on, were sent one after
// another in one escaping. Other text, such as line numbers, may stand between them.
func (s *Text) InOrder(lines []string) int {
	most := inOrder(s.verbatim, lines)
	for i := 1; most < len(lines) && i < len(s.views()); i++ {
		most = max(most, inOrder(s.views()[i], lines))
	}
	return most
}

func inOrder(view string, lines []string) int {
	for i, line := range lines {
		_, rest, found := strings.Cut(view, plain.OneLine(line))
		if !found {
			return i
		}
		view = rest
	}
	return len(lines)
}

// Around returns the first place where the text was sent, with up to margin
// bytes on each side, on one line. It returns "" if the text was not sent.
func (s *Text) Around(text string, margin int) string {
	text = plain.OneLine(text)
	for _, view := range s.views() {
		before, after, found := strings.Cut(view, text)
		if !found {
			continue
		}
		before = before[strings.LastIndex(before, separator)+1:]
		after, _, _ = strings.Cut(after, separator)
		if len(before) > margin {
			before = "…" + strings.ToValidUTF8(before[len(before)-margin:], "")
		}
		if len(after) > margin {
			after = strings.ToValidUTF8(after[:margin], "") + "…"
		}
		return before + text + after
	}
	return ""
}

// The pattern starts with a plain backslash, so that a search skips from one to the next.
var escapes = lazy.Regexp(`\\(?:u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*|[bfnrt[:punct:]])`)

// unescape undoes one layer of backslash escapes, wherever they stand.
func unescape(text string) string {
	return escapes().ReplaceAllStringFunc(text, func(escape string) string {
		// What is no escape in JSON is Markdown's, and stands for its second character.
		plain := escape[1:]
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &plain)
		return plain
	})
}

// JSONStrings returns every key and string of a JSON document. What is not JSON
// is one string.
func JSONStrings(document []byte) []string {
	var value any
	if json.Unmarshal(document, &value) != nil {
		return []string{string(document)}
	}
	return appendStrings(nil, value)
}

func appendStrings(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendStrings(texts, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = appendStrings(append(texts, key), value[key])
		}
	}
	return texts
}

// HasWord reports whether a text has a word with no character of a word on either side.
func HasWord(text, word string, inWord func(rune) bool) bool {
	for at := 0; word != "" && strings.Contains(text[at:], word); at++ {
		at += strings.Index(text[at:], word)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(word):])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
	return false
}
