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
	lineEnd   = lazy.Regexp(`\r\n|\r|\n`)
	oddBullet = lazy.Regexp(`(?m)^([ \t]*)(?:[•◦▪‣●○·][ \t]*|[–—][ \t]+)`)
	// Strictly "##Prompt" is no heading, but it is meant as one.
	tightHeading = lazy.Regexp(`(?i)^(#{1,6})(test:|prompt\s*$|must\b)`)
	taskBox      = lazy.Regexp(`^\[[ xX]\]\s+`)
)

// Line is one line of a document.
type Line struct {
	Text    string // without its end
	end     string
	Level   int    // of the heading that it is, or 0
	Heading string // that heading's text
	Setext  bool   // the heading is made by the line below
	Literal bool   // inside a code block
	Comment bool   // inside an HTML comment
}

// Typed is the line with plain spaces for the no-break ones of pasted text.
func (l Line) Typed() string { return strings.ReplaceAll(l.Text, "\u00a0", " ") }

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
	d.classify()
	return d, nil
}

func (d *Document) classify() {
	var source []byte
	starts := make([]int, len(d.Lines))
	for i, line := range d.Lines {
		starts[i] = len(source)
		source = append(append(source, tightHeading().ReplaceAllString(line.Typed(), "$1 $2")...), '\n')
	}
	lineAt := func(segment text.Segment) *Line {
		return &d.Lines[sort.SearchInts(starts, segment.Start+1)-1]
	}
	walk(blocks(source), func(node ast.Node) {
		for _, segment := range segments(node) {
			line := lineAt(segment)
			switch node := node.(type) {
			case *ast.FencedCodeBlock, *ast.CodeBlock:
				line.Literal = true
			case *ast.HTMLBlock:
				line.Comment = true
			case *ast.Heading:
				if node.Parent().Kind() == ast.KindDocument && node.Lines().Len() == 1 {
					line.Level, line.Heading = node.Level, strings.TrimSpace(string(segment.Value(source)))
					line.Setext = !strings.HasPrefix(strings.TrimSpace(line.Text), "#")
				}
			}
		}
	})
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

// Bullets returns the text of each top-level list item among the lines, on one
// line and with its nested items, and apart from them each paragraph or code
// block that is in no item. Bullets pasted from a word processor count.
func Bullets(lines []Line) (items, stray []string) {
	var b strings.Builder
	indent := -1 // that of the first line, which would make an indented list code
	for _, line := range lines {
		typed := line.Typed()
		own := len(typed) - len(strings.TrimLeft(typed, " \t"))
		if indent < 0 && !line.Blank() {
			indent = own
		}
		b.WriteString(typed[min(own, max(indent, 0)):] + "\n")
	}
	source := oddBullet().ReplaceAll([]byte(b.String()), []byte("$1- "))
	for node := blocks(source).FirstChild(); node != nil; node = node.NextSibling() {
		switch node.Kind() {
		case ast.KindList:
			for item := node.FirstChild(); item != nil; item = item.NextSibling() {
				if text := taskBox().ReplaceAllString(flatten(item, source), ""); text != "" {
					items = append(items, text)
				}
			}
		case ast.KindHeading:
		default:
			if text := flatten(node, source); text != "" {
				stray = append(stray, text)
			}
		}
	}
	return items, stray
}

func flatten(root ast.Node, source []byte) string {
	var words []string
	walk(root, func(node ast.Node) {
		if last := len(words) - 1; node.Kind() == ast.KindListItem && last >= 0 && !strings.HasSuffix(words[last], ":") {
			words[last] += ";"
		}
		if node.Kind() != ast.KindHTMLBlock {
			for _, segment := range segments(node) {
				words = append(words, strings.Fields(string(segment.Value(source)))...)
			}
		}
	})
	return strings.Join(words, " ")
}
