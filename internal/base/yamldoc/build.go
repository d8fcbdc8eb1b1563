package yamldoc

import (
	"cmp"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// The limits of one document. An alias counts as a copy of what it names, so a
// caller may walk the whole tree without a guard of its own.
const (
	MaxDepth     = 100     // levels of nesting
	MaxNodes     = 200_000 // keys and values
	MaxAliases   = 10_000
	MaxAliasText = 16 << 20 // bytes of text that aliases repeat
	maxFaults    = 100
)

// builder turns the library's tree into ours. It builds a new copy for each alias.
type builder struct {
	bridge  bridge
	open    map[*yaml.Node]bool // the anchors whose value is being built
	copying *yaml.Node          // the outermost alias whose copy is being built
	faults  diag.List
	stopped bool

	nodes, aliases, aliasText int // so far
}

// fail notes a fault, unless it is in a copy: the original has had it.
func (b *builder) fail(at *yaml.Node, rule, message, fix string) {
	if !b.stopped && (b.copying == nil || rule == RuleLimit) {
		b.faults = append(b.faults, fault(rule, mark{at.Line, at.Column}, message, fix))
		b.stopped = rule == RuleLimit || len(b.faults) == maxFaults
	}
}

// spend counts a node against the limits.
func (b *builder) spend(y *yaml.Node, depth int) {
	b.nodes++
	if b.copying != nil {
		b.aliasText += len(y.Value)
	}
	switch at := cmp.Or(b.copying, y); {
	case depth > MaxDepth:
		b.fail(at, RuleLimit, tooDeep, "flatten the structure")
	case b.nodes > MaxNodes:
		b.fail(at, RuleLimit, tooManyNodes, shrinkIt)
	case b.aliases > MaxAliases:
		b.fail(at, RuleLimit, fmt.Sprintf("the YAML has more than %d aliases", MaxAliases), "use fewer aliases")
	case b.aliasText > MaxAliasText:
		b.fail(at, RuleLimit, "aliases repeat more than "+textfile.Size(MaxAliasText)+" of text", "use fewer aliases")
	}
}

const (
	tooDeep      = "the YAML is nested more than 100 levels deep"
	tooManyNodes = "the YAML has more than 200000 keys and values, counting what aliases repeat"
	shrinkIt     = "make the document smaller"
)

func (b *builder) build(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		return b.alias(y, depth)
	}
	if y.Anchor != "" {
		b.open[y] = true
		defer delete(b.open, y)
	}
	b.spend(y, depth)
	n := &Node{Tag: Tag(y.Tag), Style: y.Style &^ yaml.TaggedStyle, Line: y.Line, Column: y.Column}
	switch {
	case b.stopped:
	case y.Kind == yaml.MappingNode:
		n.Kind, n.Pairs = Mapping, b.pairs(y, depth)
	case y.Kind == yaml.SequenceNode:
		n.Kind, n.Items = Sequence, slice.Map(y.Content, func(item *yaml.Node) *Node { return b.build(item, depth+1) })
	default:
		n.Text = b.bridge.restore(y.Value, n.Style)
		if y.Tag == mergeTag {
			n.Tag = Str
		}
	}
	return n
}

// alias returns a copy of the named value, placed where the alias stands.
func (b *builder) alias(y *yaml.Node, depth int) *Node {
	if b.open[y.Alias] {
		b.fail(y, RuleSyntax, "the alias *"+y.Value+" is inside the value that it names", "write the value out")
		return &Node{Kind: Mapping, Tag: Map}
	}
	if b.copying == nil {
		b.copying, b.aliases = y, b.aliases+1
		defer func() { b.copying = nil }()
	}
	n := b.build(y.Alias, depth)
	n.Line, n.Column = y.Line, y.Column
	return n
}

const mergeTag = "!!merge"

func (b *builder) pairs(y *yaml.Node, depth int) []Pair {
	pairs := make([]Pair, 0, len(y.Content)/2)
	keys := map[string]*Node{}
	for i := 0; i+1 < len(y.Content) && !b.stopped; i += 2 {
		at := y.Content[i]
		key, value := b.build(at, depth+1), b.build(y.Content[i+1], depth+1)
		switch first := keys[key.Text]; {
		case key.Kind != Scalar:
			b.fail(at, RuleSyntax, "a key must be text, not "+key.Describe(),
				"if this is a template or other text, "+quoteIt)
		case first != nil:
			message := fmt.Sprintf("the key %q is repeated; it is first on line %d", plain.Cut(key.Text, 60), first.Line)
			b.fail(at, RuleDuplicateKey, message, "keep one of the two")
		case at.Tag == mergeTag:
			keys[key.Text], pairs = key, append(pairs, b.merged(y.Content[i+1], value)...)
		default:
			keys[key.Text], pairs = key, append(pairs, Pair{key, value})
		}
	}
	// The mapping's own keys win, then the earlier of the merged ones.
	return slices.DeleteFunc(pairs, func(pair Pair) bool {
		keys[pair.Key.Text] = cmp.Or(keys[pair.Key.Text], pair.Key)
		return keys[pair.Key.Text] != pair.Key
	})
}

// merged returns the entries that the value of a << key brings in.
func (b *builder) merged(at *yaml.Node, value *Node) (pairs []Pair) {
	sources := []*Node{value}
	if value.Kind == Sequence {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Mapping {
			b.fail(at, RuleSyntax, "<< merges mappings, but is given "+source.Describe(), "give it a mapping, or put the key in quotes")
			return nil
		}
		pairs = append(pairs, source.Pairs...)
	}
	return pairs
}
