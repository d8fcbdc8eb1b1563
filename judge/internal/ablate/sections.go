// Package ablate cuts a SKILL.md into sections, and tests whether a scenario
// passes less often without one.
package ablate

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	goldtext "github.com/yuin/goldmark/text"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/plain"
)

// Section is a heading of a skill's body with the text up to the next heading.
type Section struct {
	Title  string
	Line   int
	Text   string
	Before string // what stands between it and the last section, and is never left out
	start  int
}

// Without returns the file's text less this section.
func (s Section) Without(text string) string { return text[:s.start] + text[s.start+len(s.Text):] }

// Sections lists the sections of a SKILL.md. The text before the first heading is
// one. The frontmatter is none, and neither is a heading with no text of its own.
func Sections(text string) (sections []Section) {
	front, body := frontmatter.Cut(text)
	starts, titles := []int{0}, []string{"(before the first heading)"}
	bare := []bool{true}
	source := []byte(body)
	for node := goldmark.DefaultParser().Parse(goldtext.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			bare[len(bare)-1] = false
			continue
		}
		starts = append(starts, strings.LastIndexByte(body[:heading.Lines().At(0).Start], '\n')+1)
		titles, bare = append(titles, plain.OneLine(string(heading.Lines().Value(source)))), append(bare, true)
	}
	starts = append(starts, len(body))
	last, line := 0, 1
	for i, title := range titles {
		if bare[i] {
			continue
		}
		start, end := len(front)+starts[i], len(front)+starts[i+1]
		line += strings.Count(text[last:start], "\n")
		sections = append(sections, Section{Title: title, Line: line, Text: text[start:end], Before: text[last:start], start: start})
		last, line = end, line+strings.Count(text[start:end], "\n")
	}
	return sections
}
