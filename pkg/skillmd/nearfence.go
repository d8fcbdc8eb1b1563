package skillmd

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/internal/textlink"
)

// nearFence matches a line that was meant as a fence: too many or too few
// dashes, an editor's long dash, an invisible character, an indent, a comment,
// or the ... and +++ of other tools.
var nearFence = lazy.Regexp(`^[\pZ\p{Cf}\t]*(?:[-–—]*[–—][-–—]*|--+|\.\.\.|\+\+\+)[\pZ\p{Cf}\t]*(?:#.*)?[\r\n]*$`)

// missingFrontmatter explains a text that has no frontmatter, though its author
// may well see one.
func missingFrontmatter(text []byte) diag.Diagnostic {
	if message := textlink.Explain(text); message != "" {
		return rule.FrontmatterMissing.At(1, 1, message, textlink.Fix)
	}
	switch first, rest := frontmatter.CutLine(text); {
	case bytes.HasPrefix(first, []byte("name:")), bytes.HasPrefix(first, []byte("description:")):
		return rule.FrontmatterMissing.At(1, 1, "no --- opens the frontmatter, so these keys are read as body", "put a line of --- before the keys, and one after them")
	case len(first) < maxSource && bytes.Contains(rest[:min(len(rest), maxSource)], []byte("name")) && nearFence().Match(first):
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
	if len(s.root.Pairs) == 0 {
		return
	}
	node := s.root.Pairs[len(s.root.Pairs)-1].Value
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
