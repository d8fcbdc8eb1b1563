package skillmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// maxQuoted bounds the repairs of one frontmatter, since each costs a parse.
const maxQuoted = 32

// parse reads the frontmatter, quoting the values that plainly need it, and
// reports whether that gave a mapping.
func (s *source) parse() bool {
	lines := slices.Clone(s.head[:len(s.head)-1])
	text := s.yamlOf(lines)
	root, faults := yamldoc.Parse(text)
	for quoted := 0; faults != nil; quoted++ {
		fault := faults[0]
		v, found := valueAt(lines, s.open+1, fault.Line-1)
		if fault.Rule != yamldoc.RuleSyntax || !found || quoted == maxQuoted {
			return s.refuseYAML(faults)
		}
		if joined, ok := v.lostLineBreak(lines); ok {
			return s.refuse(ErrMalformed, joined)
		}
		mended := v.quote()
		if mended == nil {
			return s.refuseYAML(faults)
		}
		copy(lines[v.first:], mended)
		text = s.yamlOf(lines)
		var later diag.List
		if root, later = yamldoc.Parse(text); later != nil && later[0].Rule == yamldoc.RuleSyntax && later[0].Line <= v.last+1 {
			return s.refuseYAML(faults)
		}
		message := strings.Replace(fault.Message, "unquoted value", "unquoted "+v.key, 1)
		s.refuse(ErrMalformed, rule.FrontmatterYAML.At(fault.Line, fault.Column, message, "put the "+v.key+" in quotes"),
			func() { copy(s.head[v.first:], mended) })
		faults = later
	}
	if root.Kind != yamldoc.Mapping && !root.IsNull() {
		return s.refuse(ErrMalformed, rule.FrontmatterType.At(root.Line, root.Column,
			"the frontmatter is "+root.Describe()+", not keys with values", `write one "key: value" a line, with a space after the colon`))
	}
	s.yaml, s.root = text, root
	return true
}

// yamlOf joins the frontmatter's lines, with empty ones in place of any before it.
func (s *source) yamlOf(lines []string) string {
	if s.open == 0 && lines[0][0] == '-' {
		return textfile.LF(strings.Join(lines, ""))
	}
	return strings.Repeat("\n", s.open) + "---\n" + textfile.LF(strings.Join(lines[s.open+1:], ""))
}

// refuseYAML records faults that have no repair. It returns false.
func (s *source) refuseYAML(faults diag.List) bool {
	for _, fault := range faults {
		r := rule.FrontmatterYAML
		switch fault.Rule {
		case yamldoc.RuleDuplicateKey:
			r = rule.FrontmatterRepeat
		case yamldoc.RuleLimit:
			r = rule.FrontmatterLimit
		default:
			if line := s.headingBefore(fault.Line); line > 0 {
				fault.Fix = fmt.Sprintf("if the body starts on line %d, add the closing --- above it; otherwise %s", line, fault.Fix)
			}
		}
		s.refuse(ErrMalformed, r.At(fault.Line, fault.Column, fault.Message, fault.Fix))
	}
	return false
}

// headingBefore finds a Markdown heading in the frontmatter: the sign that the
// closing fence is missing, and a rule in the body was taken for it.
func (s *source) headingBefore(line int) int {
	for i := s.open + 2; i < min(line, len(s.head)); i++ {
		if strings.HasPrefix(s.head[i], "#") && chomp(s.head[i-1]) == "" {
			return i + 1
		}
	}
	return 0
}
