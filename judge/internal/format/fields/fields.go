// Package fields reads the objects of JSON and YAML test files. It remembers
// which keys were read, so that no other can be passed over in silence.
package fields

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// Problems holds what keeps a case from running: the first problem of each
// kind, with its line and its fix.
type Problems struct {
	Fault       string // the case is malformed
	Unsupported string // it asks for something that cannot be honoured
}

// Refuse notes a fault at a value.
func (p *Problems) Refuse(at *yamldoc.Node, format string, args ...any) {
	if p.Fault == "" {
		p.Fault = fmt.Sprintf("line %d: ", at.Line) + fmt.Sprintf(format, args...)
	}
}

// SetAside notes a value that cannot be honoured.
func (p *Problems) SetAside(at *yamldoc.Node, format string, args ...any) {
	if p.Unsupported == "" {
		p.Unsupported = fmt.Sprintf("line %d: ", at.Line) + fmt.Sprintf(format, args...)
	}
}

// Object is a mapping. Keys match in any letter case and style: "expectedOutput"
// and "Expected-Output" are both "expected_output".
type Object struct {
	*yamldoc.Node
	*Problems
	keys []string // for each pair; "" once it is read
}

// Open starts to read a mapping. Any other value, or nil, has no keys.
func Open(n *yamldoc.Node, problems *Problems) *Object {
	if n == nil {
		n = &yamldoc.Node{Line: 1}
	}
	o := &Object{Node: n, Problems: problems}
	seen := map[string]bool{}
	for _, pair := range n.Pairs {
		key := Key(pair.Key.Text)
		if seen[key] && !strings.HasPrefix(key, "_") && key != "//" {
			o.Refuse(pair.Key, "the key %q is there twice: join the two", pair.Key.Text)
		}
		o.keys, seen[key] = append(o.keys, key), true
	}
	return o
}

var wordBreak = lazy.Regexp(`([a-z])([A-Z])|[- ]`)

// Key gives a key, or the name of a type, in lower case with underscores.
func Key(typed string) string {
	if strings.Trim(typed, "abcdefghijklmnopqrstuvwxyz_") == "" {
		return typed // as most are, and the pattern is slow
	}
	return strings.ToLower(wordBreak().ReplaceAllString(strings.TrimSpace(typed), "${1}_$2"))
}

// Peek returns a key's value, even a null, and leaves the key unread.
func (o *Object) Peek(key string) *yamldoc.Node {
	if i := slices.Index(o.keys, key); i >= 0 {
		return o.Pairs[i].Value
	}
	return nil
}

// Take reads the first of the keys that has a value, or returns nil.
func (o *Object) Take(keys ...string) *yamldoc.Node {
	for _, key := range keys {
		i := slices.Index(o.keys, key)
		if i < 0 {
			continue
		}
		o.keys[i] = ""
		if !isEmpty(o.Pairs[i].Value) {
			return o.Pairs[i].Value
		}
	}
	return nil
}

func isEmpty(n *yamldoc.Node) bool {
	return n.IsNull() || n.Text == "" && len(n.Items) == 0 && len(n.Pairs) == 0
}

// Exact reads a text as it is written. A list or a mapping is left unread.
func (o *Object) Exact(keys ...string) string {
	for _, key := range keys {
		if value := o.Peek(key); value != nil && value.Kind == yamldoc.Scalar && o.Take(key) != nil {
			return value.Text
		}
	}
	return ""
}

// Text is Exact without the space around the text.
func (o *Object) Text(keys ...string) string { return strings.TrimSpace(o.Exact(keys...)) }

// List reads the values under all of the keys. A lone value is a list of one.
func (o *Object) List(keys ...string) (values []*yamldoc.Node) {
	for _, key := range keys {
		switch value := o.Take(key); {
		case value == nil:
		case value.Kind == yamldoc.Sequence:
			values = append(values, value.Items...)
		default:
			values = append(values, value)
		}
	}
	return values
}

// Texts is List for texts.
func (o *Object) Texts(keys ...string) (texts []string) {
	for _, value := range o.List(keys...) {
		if value.Kind != yamldoc.Scalar || isEmpty(value) {
			o.Refuse(value, "%q needs texts, and has %s", keys[0], value.Describe())
		}
		texts = append(texts, value.Text)
	}
	return texts
}

// Truth reads true or false, also as a text, as yes or no, or as 1 or 0.
func Truth(n *yamldoc.Node) (value, ok bool) {
	if n == nil {
		return false, false
	}
	word := strings.ToLower(strings.TrimSpace(n.Text))
	value = word == "true" || word == "yes" || word == "1"
	return value, value || word == "false" || word == "no" || word == "0"
}

// Bool reads a truth value, and gives the fallback if no key has one.
func (o *Object) Bool(fallback bool, keys ...string) bool {
	node := o.Take(keys...)
	if node == nil {
		return fallback
	}
	value, ok := Truth(node)
	if !ok {
		o.Refuse(node, "%q needs true or false", keys[0])
	}
	return value
}

// Count reads a whole number of 0 or more, and gives the fallback if no key has one.
func (o *Object) Count(fallback int, keys ...string) int {
	node := o.Take(keys...)
	if node == nil {
		return fallback
	}
	n, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSpace(node.Text), ".0"), 10, 31)
	if err != nil {
		o.Refuse(node, "%q needs a whole number of 0 or more", keys[0])
	}
	return int(n)
}

// Skip marks keys as read.
func (o *Object) Skip(keys ...string) {
	for _, key := range keys {
		o.Take(key)
	}
}

// Unread gives the pairs that hold something and were not read, each with its [Key].
func (o *Object) Unread() iter.Seq2[string, yamldoc.Pair] {
	return func(yield func(string, yamldoc.Pair) bool) {
		for i, pair := range o.Pairs {
			if o.keys[i] != "" && !isEmpty(pair.Value) && !yield(o.keys[i], pair) {
				return
			}
		}
	}
}

// Has reports whether one of the keys holds something and was not read.
func (o *Object) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !isEmpty(o.Peek(key)) })
}
