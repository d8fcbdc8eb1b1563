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
func (s *source) split(text []byte) bool {
	first, rest := frontmatter.CutLine(text)
	if !frontmatter.IsFence(first) {
		return s.splitLate(text)
	}
	b := readBlock(rest, MaxFrontmatter-len(first))
	if b.closed {
		s.cut(text, len(first)+b.size)
		return true
	}
	s.cut(text, len(first))
	if len(text) > MaxFrontmatter {
		s.refuse(ErrMalformed, rule.FrontmatterLimit.At(1, 1, "the frontmatter does not end within "+textfile.Size(MaxFrontmatter),
			"add the closing ---, or move the bulk into the body"))
	} else {
		s.refuse(ErrMalformed, unclosedFrontmatter(rest))
	}
	return false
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
		s.cut(text, offset+b.size)
		const message = "the frontmatter must start at the file's first character, so this is read as body"
		if inCode {
			s.refuse(ErrMissingName, rule.FrontmatterLate.At(index+1, 1, message, "take the frontmatter out of the code block and put it first"))
			return false
		}
		if next, _ := frontmatter.CutLine(rest); s.preamble() != "" && len(bytes.TrimSpace(next)) == 0 {
			// This is how a horizontal rule is written.
			s.refuse(ErrMissingName, rule.FrontmatterLate.At(index+1, 1, message, "if this is the frontmatter, move it to the top; otherwise add one there"))
			return false
		}
		s.refuse(ErrMissingName, rule.FrontmatterLate.At(index+1, 1, message, "move the frontmatter to the top"), edit{moveUp: true})
		return true
	}
	first, _ := frontmatter.CutLine(text)
	s.cut(text, min(len(first), maxSource))
	s.refuse(ErrMissingName, missingFrontmatter(text))
	return false
}

// cut divides text into head and body.
func (s *source) cut(text []byte, at int) {
	head := string(text[:at])
	s.head, s.body = make([]string, 0, 8), text[at:]
	for rest := text[:at]; len(rest) > 0; {
		var line []byte
		line, rest = frontmatter.CutLine(rest)
		s.head, head = append(s.head, head[:len(line)]), head[len(line):]
	}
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
