// Package yamldoc reads YAML into a small tree that keeps each value's text
// and position. It is the only importer of the YAML library, and makes up for
// what that library leaves out: it refuses repeated keys, alias cycles, alias
// bombs and a second document, and it reports the true place of a fault.
package yamldoc

import (
	"math"

	"gopkg.in/yaml.v3"

	"github.com/skilltck/conformance/internal/base/slice"
)

// Kind is the shape of a node.
type Kind int

// The kinds. There is none for an alias: it is replaced by what it names.
const (
	Scalar Kind = iota
	Sequence
	Mapping
)

// Tag is the type that YAML gives a node. A tag written in the text, such as
// "!secret", is kept as it is.
type Tag string

// The tags of untagged nodes. Only true and false are Bool: yes, no, on and
// off are Str, and so is anything in quotes.
const (
	Null      Tag = "!!null"
	Bool      Tag = "!!bool"
	Int       Tag = "!!int"
	Float     Tag = "!!float"
	Timestamp Tag = "!!timestamp"
	Str       Tag = "!!str"
	Seq       Tag = "!!seq"
	Map       Tag = "!!map"
)

// Style is how a node was written.
type Style = yaml.Style

// The styles. A sequence or mapping is Plain (indented) or Flow (in brackets).
const (
	Plain        Style = 0
	SingleQuoted       = yaml.SingleQuotedStyle
	DoubleQuoted       = yaml.DoubleQuotedStyle
	Literal            = yaml.LiteralStyle
	Folded             = yaml.FoldedStyle
	Flow               = yaml.FlowStyle
)

// Node is one value.
type Node struct {
	Kind         Kind
	Tag          Tag
	Style        Style
	Line, Column int     // from 1; the column counts characters
	Text         string  // a scalar as typed, after quotes, escapes and folding: 007 stays "007"
	Items        []*Node // a sequence's values
	Pairs        []Pair  // a mapping's entries in order, with merge keys resolved
}

// Pair is one entry of a mapping. Its key is a scalar whose Text no other key
// of the mapping has.
type Pair struct{ Key, Value *Node }

// Get returns the value of a key, or nil if n is nil, is no mapping or lacks
// the key.
func (n *Node) Get(key string) *Node { return n.Pair(key).Value }

// Pair is like Get, but returns the key's node too.
func (n *Node) Pair(key string) Pair {
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text == key {
				return pair
			}
		}
	}
	return Pair{}
}

// IsNull reports whether n is absent, empty, ~ or null.
func (n *Node) IsNull() bool { return n == nil || n.Kind == Scalar && n.Tag == Null }

// Bool returns the value of a real boolean. An empty value, yes and "false"
// are none.
func (n *Node) Bool() (value, ok bool) {
	value, ok = n.Value().(bool)
	return value, ok
}

// Value returns the tree as fresh map[string]any, []any, string, bool, int64,
// float64 and nil values. What JSON cannot hold (a date, .inf, a number too
// large) stays text.
func (n *Node) Value() any {
	switch {
	case n.IsNull():
		return nil
	case n.Kind == Mapping:
		values := make(map[string]any, len(n.Pairs))
		for _, pair := range n.Pairs {
			values[pair.Key.Text] = pair.Value.Value()
		}
		return values
	case n.Kind == Sequence:
		return append([]any{}, slice.Map(n.Items, (*Node).Value)...)
	case n.Tag != Bool && n.Tag != Int && n.Tag != Float:
		return n.Text
	}
	var value any
	_ = (&yaml.Node{Kind: yaml.ScalarNode, Tag: string(n.Tag), Value: n.Text}).Decode(&value) // or it stays text
	switch v := value.(type) {
	case int:
		return int64(v)
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return v
		}
	case bool, int64:
		return v
	}
	return n.Text
}

// Describe names the node's type for a message, as in "got a list".
func (n *Node) Describe() string {
	switch {
	case n.IsNull():
		return "an empty value"
	case n.Kind == Mapping:
		return "a mapping"
	case n.Kind == Sequence:
		return "a list"
	case n.Tag == Bool:
		return "a boolean"
	case n.Tag == Int || n.Tag == Float:
		return "a number"
	case n.Tag == Timestamp:
		return "a date"
	}
	return "a string"
}
