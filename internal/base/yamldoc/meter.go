package yamldoc

import (
	"errors"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxTokens is the most that a document within MaxNodes takes: a node has up to
// three tokens. Anchors, tags and comments take more, so a document that is full
// of them is refused somewhat sooner.
const maxTokens = 3*MaxNodes + 16

var errTooManyTokens = errors.New(tooManyNodes)

// meter feeds a decoder, and fails once that has read too many tokens. The
// library builds its whole tree before we can count it, at some 160 bytes for
// each byte of the densest text, but it asks for its input in small parts.
type meter struct {
	text    *strings.Reader
	limit   int
	decoder *yaml.Decoder
}

func newDecoder(text string, limit int) *yaml.Decoder {
	m := &meter{text: strings.NewReader(text), limit: limit}
	m.decoder = yaml.NewDecoder(m)
	return m.decoder
}

func (m *meter) Read(p []byte) (int, error) {
	const small = 2 << 10 // a text of this size is far from the limit, and most are smaller
	count := func(field string) int { return countOf(stateOf(m.decoder, "parser", field)) }
	if m.text.Size() > small {
		// A comment takes the memory of several tokens, and the library compares each
		// %TAG directive with all before it.
		if n := count("tag_directives"); count("tokens_parsed")+3*count("comments")+n*n > m.limit {
			return 0, errTooManyTokens
		}
	}
	return m.text.Read(p)
}

// countOf returns a number or a slice's length, and 0 for a field that is missing.
func countOf(v reflect.Value) int {
	switch {
	case v.CanInt():
		return int(v.Int())
	case v.Kind() == reflect.Slice:
		return v.Len()
	}
	return 0
}

// stateOf returns a field of a decoder's parser, or the zero Value. A test fails
// if the library lacks one of those that we read.
func stateOf(decoder *yaml.Decoder, path ...string) reflect.Value {
	v := reflect.ValueOf(decoder)
	for _, field := range append([]string{"parser"}, path...) {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(field)
	}
	return v
}
