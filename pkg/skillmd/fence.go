package skillmd

import (
	"bytes"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// chomp returns a line without its line end.
func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

func lineEnd(line string) string { return line[len(chomp(line)):] }

// block is what follows an opening fence.
type block struct {
	closed bool
	size   int  // in bytes, with the closing fence's line
	named  bool // a line starts with name: or description:
}

// readBlock reads up to the next fence, but no more than limit bytes.
func readBlock(text []byte, limit int) (b block) {
	for len(text) > 0 && !b.closed {
		var line []byte
		line, text = frontmatter.CutLine(text)
		if b.size += len(line); b.size > limit {
			break
		}
		b.closed = frontmatter.IsFence(line)
		b.named = b.named || bytes.HasPrefix(line, []byte("name:")) || bytes.HasPrefix(line, []byte("description:"))
	}
	return b
}

// split finds the frontmatter, and reports whether there is one to parse.
func (s *source) split() bool {
	first, rest := frontmatter.CutLine(s.text)
	if !frontmatter.IsFence(first) {
		return s.splitLate(s.text)
	}
	if b := readBlock(rest, MaxFrontmatter-len(first)); b.closed {
		s.cut(len(first) + b.size)
		return true
	}
	s.cut(len(first))
	if len(s.text) <= MaxFrontmatter {
		return s.refuse(ErrMalformed, unclosedFrontmatter(rest))
	}
	return s.refuse(ErrMalformed, rule.FrontmatterLimit.At(1, 1,
		"the frontmatter does not end within "+textfile.Size(MaxFrontmatter),
		"add the closing ---, or move the bulk into the body"))
}

// splitLate looks for frontmatter further down a file that does not start with it.
func (s *source) splitLate(text []byte) bool {
	var code codeFence
	for index, rest := 0, text; len(rest) > 0 && len(text)-len(rest) < MaxFrontmatter; index++ {
		var line []byte
		line, rest = frontmatter.CutLine(rest)
		inCode := code.inside(line)
		if !frontmatter.IsFence(bytes.TrimLeft(line, " \t\ufeff")) {
			continue
		}
		offset := len(text) - len(rest)
		b := readBlock(rest, MaxFrontmatter-offset)
		if !b.closed || !b.named {
			break
		}
		s.open = index
		s.cut(offset + b.size)
		refuse := func(fix string, repair ...func()) bool {
			const message = "the frontmatter must start at the file's first character, so this is read as body"
			return s.refuse(ErrMissingName, rule.FrontmatterLate.At(index+1, 1, message, fix), repair...)
		}
		switch next, _ := frontmatter.CutLine(rest); {
		case inCode:
			return refuse("take the frontmatter out of the code block and put it first")
		case s.preamble() != "" && len(bytes.TrimSpace(next)) == 0: // as a horizontal rule is written
			return refuse("if this is the frontmatter, move it to the top; otherwise add one there")
		}
		refuse("move the frontmatter to the top", func() { s.moveUp = true })
		return true
	}
	first, _ := frontmatter.CutLine(text)
	s.cut(min(len(first), maxSource))
	return s.refuse(ErrMissingName, missingFrontmatter(text))
}

// cut divides the text into head and body.
func (s *source) cut(at int) { s.head, s.body = splitLines(string(s.text[:at])), s.text[at:] }

// splitLines splits text after each line end.
func splitLines(text string) []string {
	lines := make([]string, 0, 8)
	for rest := []byte(text); len(rest) > 0; {
		line, _ := frontmatter.CutLine(rest)
		lines, text, rest = append(lines, text[:len(line)]), text[len(line):], rest[len(line):]
	}
	return lines
}

// preamble is the text before a late fence, which belongs to the body. Blank
// lines alone are not worth keeping.
func (s *source) preamble() string {
	text := strings.Join(s.head[:s.open], "")
	if strings.Trim(text, " \t\r\n\ufeff") == "" {
		return ""
	}
	return text
}

// maxSource is the longest line of a body that a finding keeps a copy of.
const maxSource = 4 << 10
