package yamldoc

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// parseSimple reads the YAML that nine frontmatters in ten are written in, many
// times faster than the library: indented mappings and lists of scalars, with
// word-like keys, and no comments, escapes, anchors or tabs. For anything else,
// every fault included, it returns nil and the library decides. A fuzz test
// holds the two to the same tree. list needs it for its stated speed: see
// BenchmarkFrontmatter.
func parseSimple(text string) *Node {
	if len(text) > 16<<10 || !simpleCharacters(text) {
		return nil
	}
	p := simpleParser{rest: text}
	if p.advance(); p.line == "---" && p.indent == 0 {
		p.advance()
	}
	if p.done || p.indent != 0 {
		return nil
	}
	if root := p.mapping(1); p.done {
		return root
	}
	return nil
}

func simpleCharacters(text string) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c-' ' < 0x7f-' ' || c == '\n' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || 0xfffd <= r && r <= 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}

// simpleParser stands on one line that is not blank. Its methods return nil for
// what is not simple.
type simpleParser struct {
	line   string // without its indentation and its line end
	indent int
	number int
	blanks int  // the blank lines just before this one
	ended  bool // the line has a line end
	spaced bool // one of those blank lines holds spaces
	done   bool
	rest   string
}

func (p *simpleParser) advance() {
	for p.blanks, p.spaced = 0, false; p.rest != ""; p.blanks++ {
		var line string
		line, p.rest, p.ended = strings.Cut(p.rest, "\n")
		p.number++
		p.line = strings.TrimLeft(line, " ")
		if p.indent = len(line) - len(p.line); p.line != "" {
			return
		}
		p.spaced = p.spaced || p.indent > 0
	}
	p.done, p.indent = true, -1
}

func (p *simpleParser) mapping(depth int) *Node {
	const maxKeys = 64 // repeats are sought one by one
	indent := p.indent
	n := &Node{Kind: Mapping, Tag: Map, Line: p.number, Column: indent + 1, Pairs: make([]Pair, 0, 4)}
	for p.indent == indent {
		name, rest, ok := strings.Cut(p.line, ":")
		if !ok || !isWord(name) || rest != "" && rest[0] != ' ' || len(n.Pairs) == maxKeys || depth > 16 || n.Get(name) != nil {
			return nil
		}
		key := &Node{Tag: plainTag(name), Text: name, Line: p.number, Column: indent + 1}
		var value *Node
		if inline := strings.TrimLeft(rest, " "); inline != "" {
			value = p.inline(inline, indent)
		} else if p.advance(); p.indent >= indent && strings.HasPrefix(p.line, "- ") {
			value = p.list()
		} else if p.indent > indent {
			value = p.mapping(depth + 1)
		}
		if value == nil || p.indent > indent {
			return nil
		}
		n.Pairs = append(n.Pairs, Pair{key, value})
	}
	return n
}

func (p *simpleParser) list() *Node {
	indent := p.indent
	n := &Node{Kind: Sequence, Tag: Seq, Line: p.number, Column: indent + 1}
	for p.indent == indent && strings.HasPrefix(p.line, "- ") {
		text := strings.TrimLeft(p.line[1:], " ")
		if text == "" {
			return nil
		}
		item := p.inline(text, indent)
		if item == nil {
			return nil
		}
		n.Items = append(n.Items, item)
	}
	return n
}

// inline reads the value that starts with text, the end of the current line,
// and the lines after it that are indented more than parent.
func (p *simpleParser) inline(text string, parent int) *Node {
	// Only ASCII stands before a value, so bytes count as characters.
	n := &Node{Tag: Str, Line: p.number, Column: p.indent + len(p.line) - len(text) + 1}
	text = strings.TrimRight(text, " ")
	p.advance()
	switch text[0] {
	case '|', '>':
		return p.block(n, text, parent)
	case '[':
		return flowList(n, text)
	case '"', '\'':
		return quotedScalar(n, text)
	}
	for p.indent > parent && p.blanks == 0 {
		text += " " + strings.TrimRight(p.line, " ")
		p.advance()
	}
	return plainScalar(n, text)
}

// block reads a literal or folded scalar whose lines are evenly indented.
func (p *simpleParser) block(n *Node, header string, parent int) *Node {
	if header[1:] != "" && header[1:] != "-" || p.indent <= parent || p.blanks > 0 {
		return nil
	}
	var text strings.Builder
	for indent := p.indent; p.indent > parent; p.advance() {
		if p.indent != indent || p.spaced || !p.ended {
			return nil
		}
		switch {
		case text.Len() == 0:
		case header[0] == '|':
			text.WriteString(strings.Repeat("\n", p.blanks+1))
		case p.blanks == 0:
			text.WriteByte(' ')
		default:
			text.WriteString(strings.Repeat("\n", p.blanks))
		}
		text.WriteString(p.line)
	}
	if p.spaced {
		return nil
	}
	if len(header) == 1 {
		text.WriteByte('\n')
	}
	if n.Text, n.Style = text.String(), Literal; header[0] == '>' {
		n.Style = Folded
	}
	return n
}

func flowList(n *Node, text string) *Node {
	inner, closed := strings.CutSuffix(text[1:], "]")
	if !closed || strings.ContainsAny(inner, "[]{}:?") {
		return nil
	}
	n.Kind, n.Tag, n.Style = Sequence, Seq, Flow
	column := n.Column + 1
	for part := range strings.SplitSeq(inner, ",") {
		item := &Node{Tag: Str, Line: n.Line, Column: column + len(part) - len(strings.TrimLeft(part, " "))}
		switch text := strings.Trim(part, " "); {
		case text == "":
			return nil
		case text[0] == '"' || text[0] == '\'':
			item = quotedScalar(item, text)
		default:
			item = plainScalar(item, text)
		}
		if item == nil {
			return nil
		}
		n.Items, column = append(n.Items, item), column+utf8.RuneCountInString(part)+1
	}
	return n
}

func quotedScalar(n *Node, text string) *Node {
	inner, closed := strings.CutSuffix(text[1:], text[:1])
	if !closed || strings.Contains(inner, text[:1]) || strings.Contains(inner, `\`) {
		return nil
	}
	if n.Text, n.Style = inner, DoubleQuoted; text[0] == '\'' {
		n.Style = SingleQuoted
	}
	return n
}

func plainScalar(n *Node, text string) *Node {
	if strings.IndexByte("-?:,[]{}#&*!|>'\"%@`<", text[0]) >= 0 || text[len(text)-1] == ':' || strings.Contains(text, ": ") || strings.Contains(text, " #") {
		return nil
	}
	n.Text, n.Tag = text, plainTag(text)
	return n
}

// plainTag asks the library, unless the text can only be a string.
func plainTag(text string) Tag {
	if len(text) > len("false") && text[0] >= 'A' {
		return Str
	}
	return Tag((&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag())
}

func isWord(key string) bool {
	for i, c := range []byte(key) {
		if letter := c|0x20-'a' < 26 || c == '_'; !letter && (i == 0 || c != '-' && c-'0' >= 10) {
			return false
		}
	}
	return key != "" && len(key) < 128
}
