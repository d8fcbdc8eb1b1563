package skillmd

import (
	"bytes"
	"strings"
)

// proseScanner finds the links of a Markdown text, line by line, leaving out
// code and HTML comments. A full Markdown parser would take ten times as long
// as all the other checks together; a test holds this scanner to one.
type proseScanner struct {
	code      codeFence
	comment   bool // inside <!-- -->
	paragraph bool // the line before was text, which an indented line continues
	list      bool // in a list, where indentation does not mean code
	found     []link
}

// Bounds that Markdown parsers have too, and that keep the scan linear.
const (
	maxLabel       = 1000
	maxParentheses = 32
)

// link is a link's target, and its byte offset in the line.
type link struct {
	target string
	offset int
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
	indent := 0
	for indent < len(line) && (line[indent] == ' ' || line[indent] == '\t') {
		indent++
	}
	text := line[indent:]
	switch {
	case len(text) == 0 || text[0] == '\n' || text[0] == '\r':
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
	digits := 0
	for digits < len(text) && '0' <= text[digits] && text[digits] <= '9' {
		digits++
	}
	if digits+1 >= len(text) || text[digits+1] != ' ' {
		return false
	}
	if mark := text[digits]; digits == 0 {
		return mark == '-' || mark == '*' || mark == '+'
	}
	return text[digits] == '.' || text[digits] == ')'
}

// links returns the links, images and link definitions of a line of prose. The
// result is valid until the next call.
func (p *proseScanner) links(line []byte) []link {
	p.found = p.found[:0]
	if bytes.IndexByte(line, ']') < 0 {
		return nil
	}
	open := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			i += codeSpan(line[i:]) - 1
		case '<':
			if bytes.HasPrefix(line[i:], []byte("<!--")) {
				end := bytes.Index(line[i:], []byte("-->"))
				if end < 0 {
					return p.found
				}
				i += end
			}
		case '[':
			open++
		case ']':
			if open == 0 || i+1 == len(line) {
				continue
			}
			open--
			if closer, ok := linkCloser(line, i); ok {
				if l, size := destination(line[i+2:min(i+2+maxSource, len(line))], closer); size > 0 {
					p.found = append(p.found, link{l.target, i + 2 + l.offset})
					i += size
				}
			}
		}
	}
	return p.found
}

// linkCloser says what must follow the target after the ] at line[i]: a
// parenthesis for [text](target), and nothing for [label]: target.
func linkCloser(line []byte, i int) (closer string, ok bool) {
	if line[i+1] != ':' {
		return ")", line[i+1] == '('
	}
	if i > maxLabel {
		return "", false
	}
	label := bytes.TrimLeft(line[:i], " ")
	return "", len(label) > 1 && label[0] == '[' && label[1] != '^' && bytes.IndexByte(label, ']') < 0
}

// codeSpan returns the length of the code span that text starts with, or of its
// backticks alone if they are not closed nearby.
func codeSpan(text []byte) int {
	ticks := runLength(text)
	for i := ticks; i < min(len(text), maxSource); i++ {
		if text[i] == '`' {
			run := runLength(text[i:])
			if run == ticks {
				return i + run
			}
			i += run
		}
	}
	return ticks
}

// destination reads a link's target and optional title, up to closer. The size
// is 0 if text holds no such thing.
func destination(text []byte, closer string) (l link, size int) {
	start := len(text) - len(bytes.TrimLeft(text, " \t"))
	end := start
	if bytes.HasPrefix(text[start:], []byte("<")) {
		if end = bytes.IndexByte(text, '>'); end < 0 {
			return l, 0
		}
		start, size = start+1, end+1
	} else {
		for depth := 0; end < len(text) && depth <= maxParentheses && text[end] > ' ' && (text[end] != ')' || depth > 0); end++ {
			switch text[end] {
			case '(':
				depth++
			case ')':
				depth--
			case '\\':
				end = min(end+1, len(text)-1)
			}
		}
		size = end
	}
	rest := bytes.TrimSpace(text[size:])
	if len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
		_, rest, _ = bytes.Cut(rest[1:], rest[:1])
		rest = bytes.TrimSpace(rest)
	}
	if !bytes.HasPrefix(rest, []byte(closer)) || closer == "" && len(rest) > 0 {
		return l, 0
	}
	return link{unescape(string(text[start:end])), start}, size
}

// unescape removes the backslash before a punctuation mark.
func unescape(target string) string {
	if !strings.Contains(target, `\`) {
		return target
	}
	return strings.NewReplacer(`\(`, "(", `\)`, ")", `\_`, "_", `\\`, `\`).Replace(target)
}
