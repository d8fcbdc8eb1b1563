package gateway

import (
	"bytes"
	"encoding/json"
	"html"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// Sent is text that a model was sent, ready to be searched. Agents wrap a
// skill's text in XML or JSON and fold its lines, so a search sees through XML
// entities and up to two layers of JSON's or Markdown's escapes, and takes any
// run of white space for any other.
type Sent struct {
	// views are the text as sent, and then under each way of unescaping it.
	views []string
}

// separator stands between two texts, so that no match spans both.
const separator = "\x00"

// NewSent prepares texts for searching. A text that is repeated counts once.
func NewSent(texts ...string) *Sent {
	var unique []string
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			unique = append(unique, text)
		}
	}
	s := new(Sent)
	layer := strings.Join(unique, separator)
	for range 3 {
		for _, view := range []string{fold(layer), fold(html.UnescapeString(layer))} {
			if !slices.Contains(s.views, view) {
				s.views = append(s.views, view)
			}
		}
		layer = unescape(layer)
	}
	return s
}

// Has reports whether the text was sent, in any escaping.
func (s *Sent) Has(text string) bool { return s.Count(text) > 0 }

// Count returns how many times the text was sent, in any one escaping.
func (s *Sent) Count(text string) int {
	text = fold(text)
	most := 0
	for _, view := range s.views {
		most = max(most, strings.Count(view, text))
	}
	return most
}

// HasVerbatim reports whether the text was sent with no escaping.
func (s *Sent) HasVerbatim(text string) bool { return strings.Contains(s.views[0], fold(text)) }

// Around returns the first place where the text was sent, with up to margin
// bytes on each side, on one line. It returns "" if the text was not sent.
func (s *Sent) Around(text string, margin int) string {
	text = fold(text)
	for _, view := range s.views {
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

// fold turns each run of white space into one space, and trims both ends.
func fold(text string) string { return strings.Join(strings.Fields(text), " ") }

var escapes = lazy.Regexp(`(?:\\u[0-9a-fA-F]{4})+|\\[bfnrt[:punct:]]`)

// unescape undoes one layer of backslash escapes, wherever they stand.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(escape string) string {
		// What is no escape in JSON is Markdown's, and stands for its second character.
		plain := escape[1:]
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &plain)
		return plain
	})
}

// jsonStrings returns every string of a JSON document, in order.
func jsonStrings(document []byte) []string {
	var texts []string
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return texts
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}
