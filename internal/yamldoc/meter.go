package yamldoc

import (
	"errors"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxTokens is the most that a document within MaxNodes takes: a node has up to
// three tokens. An anchor, a tag and a comment each take one more, so a document
// that is full of them is refused somewhat sooner.
const maxTokens = 3*MaxNodes + 16

var errTooManyTokens = errors.New(tooManyNodes)

// meter feeds a decoder, and fails once that has read too many tokens. The
// library builds its whole tree before we can count it, at some 160 bytes for
// each byte of the densest text, but it asks for its input in small parts.
type meter struct {
	text             *strings.Reader
	limit            int
	tokens, comments reflect.Value
}

func newDecoder(text string, limit int) *yaml.Decoder {
	m := &meter{text: strings.NewReader(text), limit: limit}
	decoder := yaml.NewDecoder(m)
	m.tokens, m.comments = stateOf(decoder, "parser", "tokens_parsed"), stateOf(decoder, "parser", "comments")
	return decoder
}

func (m *meter) Read(p []byte) (int, error) {
	if m.tokens.CanInt() && m.comments.Kind() == reflect.Slice && int(m.tokens.Int())+m.comments.Len() > m.limit {
		return 0, errTooManyTokens
	}
	return m.text.Read(p)
}

// stateOf returns a field of a decoder's parser, or the zero Value. The library
// is archived, so its fields will not change.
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
