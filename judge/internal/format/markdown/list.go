package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/skilltck/conformance/internal/base/lazy"
)

var (
	oddBullet = lazy.Regexp(`^([ \t]*)(?:[•◦▪‣●○·][ \t]*|[–—][ \t]+)`)
	taskBox   = lazy.Regexp(`^\[[ xX]\]\s+`)
	// A line that goes on with a sentence starts in one of these ways.
	midSentence = lazy.Regexp("^[\\p{Ll}\\p{Lo}`(\"'“]")
)

// Block is a list item, or text that is in none.
type Block struct {
	Text  string // on one line; that of an item holds its nested items
	Index int    // of its first line, among those given
}

// Bullets returns each top-level list item among the lines, and apart from them
// each paragraph, heading or code block that is in no item. Bullets pasted from
// a word processor count.
//
// Markdown joins a line that is not indented to the item above it. Unless such
// a line reads as the rest of a sentence, it is returned as stray too.
func Bullets(lines []Line) (items, stray []Block) {
	texts := make([]string, len(lines))
	indent := -1 // that of the first line, which would make an indented list code
	for i, line := range lines {
		shown := line.Shown()
		own := len(shown) - len(strings.TrimLeft(shown, " \t"))
		if indent < 0 && own < len(shown) {
			indent = own
		}
		texts[i] = oddBullet().ReplaceAllString(shown[min(own, max(indent, 0)):], "$1- ")
	}
	src := join(texts)
	for node := blocks(src.text).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			stray = appendBlock(stray, src.flatten(node))
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			block := src.flatten(item)
			block.Text = taskBox().ReplaceAllString(block.Text, "")
			items, stray = appendBlock(items, block), append(stray, src.unindented(item, texts)...)
		}
	}
	return items, stray
}

func appendBlock(all []Block, block Block) []Block {
	if leadingComments().ReplaceAllString(block.Text, "") == "" {
		return all
	}
	return append(all, block)
}

func (s source) flatten(root ast.Node) Block {
	var words []string
	var block Block
	walk(root, func(node ast.Node) {
		if last := len(words) - 1; node.Kind() == ast.KindListItem && last >= 0 && !strings.HasSuffix(words[last], ":") {
			words[last] += ";"
		}
		for _, segment := range segments(node) {
			if len(words) == 0 {
				block.Index = s.lineOf(segment)
			}
			words = append(words, strings.Fields(string(segment.Value(s.text)))...)
		}
	})
	block.Text = strings.Join(words, " ")
	return block
}

// unindented returns the lines of an item that start in the first column, and
// look more like a label or an item of their own than like its continuation.
func (s source) unindented(item ast.Node, texts []string) (found []Block) {
	walk(item, func(node ast.Node) {
		for _, segment := range segments(node) {
			i := s.lineOf(segment)
			text := strings.TrimSpace(texts[i])
			if segment.Start != s.starts[i] || text == "" || !strings.HasPrefix(texts[i], text) {
				continue
			}
			if !midSentence().MatchString(text) || strings.HasSuffix(text, ":") {
				found = append(found, Block{text, i})
			}
		}
	})
	return found
}
