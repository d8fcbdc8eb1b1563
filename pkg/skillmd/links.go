package skillmd

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// proseScanner tells the prose of a Markdown text from its code and comments,
// line by line, so that goldmark reads only the few lines that may hold a link.
// Giving it whole bodies would cost doctor its stated speed, as BenchmarkWholeMarkdown shows.
type proseScanner struct {
	code      codeFence
	comment   bool // inside <!-- -->
	paragraph bool // the line before was text, which an indented line continues
	list      bool // in a list, where indentation does not mean code
}

// next takes the next line, and reports whether it is prose.
func (p *proseScanner) next(line []byte) bool {
	wasParagraph := p.paragraph
	p.paragraph = false
	if p.comment {
		p.comment = !bytes.Contains(line, []byte("-->"))
		return false
	}
	if p.code.inside(line) {
		return false
	}
	indent := util.TrimLeftSpaceLength(line)
	text := line[indent:]
	switch {
	case len(text) == 0:
		return false
	case (indent >= 4 || line[0] == '\t') && !wasParagraph && !p.list:
		return false
	case bytes.HasPrefix(text, []byte("<!--")):
		p.comment = !bytes.Contains(text, []byte("-->"))
		return false
	}
	p.list = startsListItem(text) || p.list && (indent > 0 || wasParagraph)
	p.paragraph = text[0] != '#'
	return true
}

func startsListItem(text []byte) bool {
	rest, marks := bytes.TrimLeftFunc(text, func(r rune) bool { return '0' <= r && r <= '9' }), "-*+"
	if len(rest) < len(text) {
		marks = ".)"
	}
	return len(rest) > 1 && rest[1] == ' ' && strings.IndexByte(marks, rest[0]) >= 0
}

// codeFence follows Markdown's fenced code blocks, line by line.
type codeFence struct {
	mark   byte // ` or ~ while a block is open
	length int
	indent int // how far a closing fence may be indented
}

// inside takes the next line, and reports whether it belongs to a code block.
func (c *codeFence) inside(line []byte) bool {
	// A block may stand in a list or a quotation.
	indent := slices.IndexFunc(line, func(b byte) bool {
		isListMark := b == '-' || b == '*' || b == '.' || '0' <= b && b <= '9'
		return b != ' ' && b != '\t' && b != '>' && (!isListMark || c.mark != 0)
	})
	if indent < 0 || line[indent] != '`' && line[indent] != '~' {
		return c.mark != 0
	}
	mark, info := line[indent], bytes.TrimLeft(line[indent:], string(line[indent:indent+1]))
	length := len(line) - indent - len(info)
	switch {
	case c.mark != 0:
		if mark == c.mark && length >= c.length && indent <= c.indent && len(bytes.TrimSpace(info)) == 0 {
			c.mark = 0
		}
		return true
	case length >= 3 && (mark == '~' || bytes.IndexByte(info, '`') < 0):
		*c = codeFence{mark, length, indent + 3}
	}
	return c.mark != 0
}

// linkParser knows links, and the code spans and HTML that hide them.
var linkParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2), util.Prioritized(parser.NewRawHTMLParser(), 3)),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
})

// findLinks gives found the target and byte offset of each link, image and link definition
// in a line of prose. It may leave out those that name no file.
func findLinks(line []byte, found func(target string, offset int)) {
	if bytes.IndexByte(line, ']') < 0 {
		return
	}
	targets := bytes.Count(line, []byte("](")) + bytes.Count(line, []byte("]:"))
	if targets == bytes.Count(line, []byte("](https://"))+bytes.Count(line, []byte("](#")) {
		return
	}
	for start, end := util.TrimLeftSpaceLength(line), 0; start < len(line); start = end {
		// goldmark is quadratic in unclosed brackets, so it gets a long line in parts.
		end = min(start+maxSource, len(line))
		if last := bytes.LastIndexByte(line[start:end], ')'); end < len(line) && last >= 0 {
			end = start + last + 1
		}
		part := slices.Clip(line[start:end])
		if bytes.Contains(part, []byte("<!--")) {
			part = append(part, " -->"...) // the comment may end on a later line
		}
		_ = ast.Walk(linkParser().Parse(text.NewReader(part)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			// A destination is a slice of part, so its capacity tells where it starts.
			if target := destination(node); !entering && len(target) > 0 {
				found(string(util.UnescapePunctuations(target)), start+cap(part)-cap(target))
			}
			return ast.WalkContinue, nil
		})
	}
}

func destination(node ast.Node) []byte {
	switch node := node.(type) {
	case *ast.Link:
		return node.Destination
	case *ast.Image:
		return node.Destination
	case *ast.LinkReferenceDefinition:
		if !bytes.HasPrefix(node.Label, []byte("^")) { // which would be a footnote
			return node.Destination
		}
	}
	return nil
}
