// Package markdown reads and edits the Markdown of a test tree. It tells the
// structure of a document line by line, so that an edit can leave every other
// line as it was.
package markdown

import (
	"fmt"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/skilltck/conformance/internal/base/lazy"
)

const (
	maxLines = 200_000
	// maxNesting bounds the list and quote marks at the start of one line,
	// which cost the parser time in their square.
	maxNesting = 100
)

var (
	lineEnd = lazy.Regexp(`\r\n|\r|\n`)
	// Strictly "##Prompt" is no heading, but it is meant as one.
	tightHeading = lazy.Regexp(`(?i)^(#{1,6})(test:|prompt\s*$|must\b)`)
	fenceMark    = lazy.Regexp("^[ \\t>]*(```+|~~~+)[ \\t]*(\\S*)")
)

// Line is one line of a document.
type Line struct {
	Text    string // without its end
	end     string
	Level   int    // of the heading that it is, or 0
	Heading string // that heading's text
	Setext  bool   // the heading is made by the line below
	Literal bool   // inside a code block
	Fenced  bool   // inside a code block that a fence opens
	Comment bool   // wholly or partly inside an HTML comment
	// Unclosed is "comment" or "code fence" if the line opens one whose end is missing.
	Unclosed string

	outside string // of a Comment line, the part that is not in the comment
}

var pastedSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\ufeff", "")

// Typed is the line with plain spaces for the no-break ones of pasted text.
func (l Line) Typed() string { return pastedSpaces.Replace(l.Text) }

// Shown is the typed line without the comment that it starts with or lies in.
func (l Line) Shown() string {
	if l.Comment {
		return l.outside
	}
	return l.Typed()
}

// Blank reports whether the line holds nothing.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// Document is a file's lines.
type Document struct{ Lines []Line }

// Parse reads a document with any line ends.
func Parse(source string) (*Document, error) {
	d := &Document{}
	from := 0
	ends := lineEnd().FindAllStringIndex(source, maxLines+1)
	if len(ends) > maxLines {
		return nil, fmt.Errorf("it has more than %d lines", maxLines)
	}
	for _, at := range ends {
		d.Lines = append(d.Lines, Line{Text: source[from:at[0]], end: source[at[0]:at[1]]})
		from = at[1]
	}
	if from < len(source) {
		d.Lines = append(d.Lines, Line{Text: source[from:]})
	}
	for _, line := range d.Lines {
		marks := line.Text[:len(line.Text)-len(strings.TrimLeft(line.Text, " \t>-*+.)0123456789"))]
		if len(strings.Fields(marks))+strings.Count(marks, ">") > maxNesting {
			return nil, fmt.Errorf("lists or quotes are nested more than %d deep", maxNesting)
		}
	}
	d.Classify()
	return d, nil
}

// Classify works out what each line is. Lines that were added since Parse need it.
func (d *Document) Classify() {
	texts := make([]string, len(d.Lines))
	for i, line := range d.Lines {
		texts[i] = tightHeading().ReplaceAllString(line.Typed(), "$1 $2")
	}
	src := join(texts)
	walk(blocks(src.text), func(node ast.Node) {
		parts := segments(node)
		if len(parts) == 0 {
			return
		}
		first, last := src.lineOf(parts[0]), src.lineOf(parts[len(parts)-1])
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			d.markFence(first, last)
		case *ast.CodeBlock:
			for i := first; i <= last; i++ {
				d.Lines[i].Literal = true
			}
		case *ast.HTMLBlock:
			d.markComment(first, last)
		case *ast.Heading:
			if line := &d.Lines[first]; node.Parent().Kind() == ast.KindDocument && len(parts) == 1 {
				line.Level, line.Heading = node.Level, strings.TrimSpace(string(parts[0].Value(src.text)))
				line.Setext = !strings.HasPrefix(strings.TrimSpace(line.Typed()), "#")
			}
		}
	})
}

// markFence marks the lines between two fences. A fence was left open if none
// follows, or if it ran over a heading into the start of the next code block.
func (d *Document) markFence(first, last int) {
	opener := &d.Lines[first-1]
	closed := last+1 < len(d.Lines) && fenceMark().MatchString(d.Lines[last+1].Typed())
	own, overHeading := fenceMark().FindStringSubmatch(opener.Typed()), false
	for i := first; i <= last; i++ {
		line := &d.Lines[i]
		line.Literal, line.Fenced = true, true
		overHeading = overHeading || strings.HasPrefix(line.Text, "##")
		m := fenceMark().FindStringSubmatch(line.Typed())
		if overHeading && m != nil && own != nil && m[1] == own[1] && m[2] != "" {
			closed = false
		}
	}
	if !closed {
		opener.Unclosed = "code fence"
	}
}

// markComment marks the lines of a comment. One was left open if it has no end,
// or if the next comment starts inside it.
func (d *Document) markComment(first, last int) {
	before, _, _ := strings.Cut(d.Lines[first].Typed(), "<!--")
	opened, closed := 0, false
	for i := first; i <= last; i++ {
		line := &d.Lines[i]
		var inside, after string
		inside, after, closed = strings.Cut(line.Typed(), "-->")
		opened += strings.Count(inside, "<!--")
		after = strings.TrimSpace(leadingComments().ReplaceAllString(after, ""))
		line.Comment = true
		if after != "" {
			line.outside = before + after
		}
	}
	if !closed || opened > 1 {
		d.Lines[first].Unclosed = "comment"
	}
}

var leadingComments = lazy.Regexp(`^(?:\s*<!--.*?-->)+`)

// A source is lines joined for the parser.
type source struct {
	text   []byte
	starts []int
}

func join(lines []string) source {
	s := source{starts: make([]int, len(lines))}
	for i, line := range lines {
		s.starts[i] = len(s.text)
		s.text = append(append(s.text, line...), '\n')
	}
	return s
}

func (s source) lineOf(segment text.Segment) int {
	return sort.SearchInts(s.starts, segment.Start+1) - 1
}

// blocks parses the block structure alone. Inline markup is kept as typed, and
// of HTML only comments count: a tag in a prompt must not swallow the heading
// below it.
func blocks(source []byte) ast.Node {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if block := p.Value.(parser.BlockParser); string(block.Trigger()) == "<" {
			parsers[i].Value = commentParser{block}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...)).Parse(text.NewReader(source))
}

type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !strings.HasPrefix(strings.TrimSpace(string(line)), "<!--") {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if child.Type() == ast.TypeBlock {
			walk(child, visit)
		}
	}
}

func segments(node ast.Node) []text.Segment {
	all := node.Lines().Sliced(0, node.Lines().Len())
	if html, ok := node.(*ast.HTMLBlock); ok && html.HasClosure() {
		all = append(all[:len(all):len(all)], html.ClosureLine)
	}
	return all
}
