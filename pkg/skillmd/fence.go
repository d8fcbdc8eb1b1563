package skillmd

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// chomp returns a line without its line end.
func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

func lineEnd(line string) string { return line[len(chomp(line)):] }

// readBlock reads what follows an opening fence, but no more than limit bytes. It returns the size up to
// the end of the next fence's line, or 0, and whether a line before that gives a name or a description.
func readBlock(text []byte, limit int) (size int, named bool) {
	for size < min(len(text), limit) {
		line, _ := frontmatter.CutLine(text[size:])
		if size += len(line); size <= limit && frontmatter.IsFence(line) {
			return size, named
		}
		named = named || startsWithKey(line)
	}
	return 0, false
}

func startsWithKey(line []byte) bool {
	return bytes.HasPrefix(line, []byte("name:")) || bytes.HasPrefix(line, []byte("description:"))
}

// split finds the frontmatter, and reports whether there is one to parse.
func (s *source) split() bool {
	first, rest := frontmatter.CutLine(s.text)
	if !frontmatter.IsFence(first) {
		return s.splitLate(s.text)
	}
	if size, _ := readBlock(rest, MaxFrontmatter-len(first)); size > 0 {
		s.cut(len(first) + size)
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
		size, named := readBlock(rest, MaxFrontmatter-offset)
		if !named {
			break
		}
		s.open = index
		s.cut(offset + size)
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

// nearFence matches a line that was meant as a fence: too many or too few
// dashes, an editor's long dash, an invisible character, an indent, a comment,
// or the ... and +++ of other tools.
var nearFence = lazy.Regexp(`^[\pZ\p{Cf}\t]*(?:[-–—]*[–—][-–—]*|--+|\.\.\.|\+\+\+)[\pZ\p{Cf}\t]*(?:#.*)?[\r\n]*$`)

// missingFrontmatter explains a text that has no frontmatter, though its author
// may well see one.
func missingFrontmatter(text []byte) diag.Diagnostic {
	if message, fix := rule.TextLink(text); message != "" {
		return rule.FrontmatterMissing.At(1, 1, message, fix)
	}
	switch first, rest := frontmatter.CutLine(text); {
	case startsWithKey(first):
		return rule.FrontmatterMissing.At(1, 1, "no --- opens the frontmatter, so these keys are read as body", "put a line of --- before the keys, and one after them")
	case len(first) < maxSource && bytes.Contains(rest[:min(len(rest), maxSource)], []byte("name")) &&
		nearFence().Match(first):
		return rule.FrontmatterMissing.At(1, 1, "the first line is "+show(chomp(string(first)))+", but only --- opens a frontmatter",
			`write exactly --- before and after the "key: value" lines, with no indent`)
	}
	return rule.FrontmatterMissing.At(1, 1, "the file has no frontmatter, so the skill has no name",
		`start the file with a line of ---, the lines "name: …" and "description: …", and another ---`)
}

// unclosedFrontmatter explains the text after an opening fence, which holds no other.
func unclosedFrontmatter(text []byte) diag.Diagnostic {
	fix := "add a line of exactly --- after its last key"
	for number := 2; len(text) > 0; number++ {
		var line []byte
		if line, text = frontmatter.CutLine(text); len(bytes.TrimSpace(line)) == 0 {
			break // the body has probably begun
		} else if nearFence().Match(line) {
			fix = fmt.Sprintf("line %d is %s; write exactly --- there", number, show(chomp(string(line))))
			break
		}
	}
	return rule.FrontmatterUnclosed.At(1, 1, "the frontmatter that opens here is never closed", fix)
}

// checkSwallowedFence warns of a closing fence that is indented, or glued to the
// last value. The file still loads if a rule in the body closes the frontmatter,
// but the headings before that rule are then lost as YAML comments.
func (s *source) checkSwallowedFence() {
	node := s.root
	for len(node.Pairs) > 0 {
		node = node.Pairs[len(node.Pairs)-1].Value
	}
	if node.Style != yamldoc.Plain || !strings.HasSuffix(node.Text, "---") {
		return
	}
	for i := node.Line - 1; i < len(s.head)-2; i++ {
		if before, found := strings.CutSuffix(strings.TrimRight(s.head[i], " \t\r\n"), "---"); found && s.headingBefore(len(s.head)) > i+1 {
			s.report(rule.FenceInValue.At(i+1, utf8.RuneCountInString(before)+1,
				fmt.Sprintf("this --- is read as part of a value, so the body starts only after line %d", len(s.head)), "put it on a line of its own, with no indent"))
			return
		}
	}
}
