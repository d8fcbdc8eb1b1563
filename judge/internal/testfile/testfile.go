// Package testfile reads the Markdown format of scenario files, and adds items
// to them.
package testfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/markdown"
)

// File is one scenario file.
type File struct {
	Tests []Test
	Notes []Note // what was passed over
	Lacks string // if there are no tests, what keeps the file from having one
}

// Note is a remark on a line, counted from 1.
type Note struct {
	Line    int
	Message string
}

// Test is one "# Test:" block.
type Test struct {
	Title         string
	Line          int
	Prompt        string
	Must, MustNot []string
	Skill         string   // its own "Skill:" line, or else the file's first
	Include       []string // its own "Include:" lines, or else the file's first; and those above all tests
	Fault         string   // why it cannot be used as written

	sections []section
	has      [mustNot + 1]bool // by part
}

type part int

const (
	other part = iota
	title
	prompt
	must
	mustNot
)

// A section is a heading and the lines below it, as indexes into the document.
type section struct {
	part       part
	heading    int
	first, end int
}

var (
	titleHeading = lazy.Regexp(`(?i)^[*_]*test(?:\s+\d+)?[*_\s]*[:：](?:[*_]+\s)?(.*)`)
	partHeading  = lazy.Regexp(`^(?:(prompt)|must([ -]?not|n['’]t)?(?: contains?| includes?)?)(?: ?\(.*\))?$`)
	directive    = lazy.Regexp(`(?i)^[*_]*(skill|includes?)[*_]*:[*_]*\s*(.+)`)
	placeholder  = lazy.Regexp(`(?i)^[_*(\s]*(none|n/a|tbd|todo|nothing)( yet)?[_*).\s]*$`)
)

// Parse reads a scenario file's text.
func Parse(text string) (*File, error) {
	doc, err := markdown.Parse(text)
	if err != nil {
		return nil, err
	}
	return parse(doc), nil
}

func parse(doc *markdown.Document) *File {
	f := &File{}
	var head Test // what stands above the first title
	var tests []Test
	current := &head
	for _, s := range sections(doc.Lines) {
		if s.part == title {
			m := titleHeading().FindStringSubmatch(doc.Lines[s.heading].Heading)
			tests = append(tests, Test{Title: strings.Join(strings.Fields(m[1]), " "), Line: s.heading + 1})
			current = &tests[len(tests)-1]
		}
		f.read(current, s, doc.Lines)
	}
	first := Test{Skill: head.Skill}
	for _, test := range slices.Backward(tests) {
		if test.Skill != "" && head.Skill == "" {
			first.Skill = test.Skill
		}
		if test.Include != nil && head.Include == nil {
			first.Include = test.Include
		}
	}
	for _, test := range tests {
		if !test.isScenario() {
			f.note(test.Line, `"# Test: %s" has no "## Prompt" and no "## MUST Contain" section, so it is not run`, test.Title)
			continue
		}
		if test.Prompt == "" {
			test.fault(`it has no prompt: put one under "## Prompt"`)
		}
		if test.Skill == "" {
			test.Skill = first.Skill
		}
		if test.Include == nil {
			test.Include = first.Include
		}
		test.Include = slices.Concat(head.Include, test.Include)
		f.Tests = append(f.Tests, test)
	}
	switch {
	case f.Tests != nil && head.isScenario():
		f.Tests = slices.Insert(f.Tests, 0, Test{Title: "(no title)", Line: 1, Fault: `the sections above the first "# Test:" heading need one of their own`})
	case f.Tests == nil:
		f.Notes, f.Lacks = nil, lacks(head, len(tests) > 0)
	}
	return f
}

func lacks(head Test, titled bool) string {
	var missing []string
	if !titled {
		missing = append(missing, `no "# Test:" heading`)
	}
	if titled || !head.has[prompt] {
		missing = append(missing, `no "## Prompt" section`)
	}
	if titled || !head.has[must] && !head.has[mustNot] {
		missing = append(missing, `no "## MUST Contain" section`)
	}
	return strings.Join(missing, " and ")
}

// sections cuts the lines at their headings. A heading that is not of the
// format stays in a prompt or checklist if it is deeper than that section's
// own, or if the prompt's opening quote is not yet closed.
func sections(lines []markdown.Line) []section {
	all := []section{{heading: -1}}
	var quotes quoteCount
	for i, line := range lines {
		last := &all[len(all)-1]
		last.end = i
		if i > last.first {
			quotes.add(lines[i-1].Text)
		}
		if line.Level == 0 {
			continue
		}
		next := section{part: partOf(line.Heading), heading: i, first: i + 1}
		inner := last.part > title && line.Level > lines[last.heading].Level
		if next.part == other && (line.Setext || inner || last.part == prompt && quotes.open()) {
			continue
		}
		if line.Setext {
			next.first++
		}
		all, quotes = append(all, next), quoteCount{}
	}
	all[len(all)-1].end = len(lines)
	return all
}

func partOf(heading string) part {
	if titleHeading().MatchString(heading) {
		return title
	}
	words := strings.Fields(strings.ToLower(strings.NewReplacer("*", "", "_", " ", ":", "").Replace(heading)))
	switch m := partHeading().FindStringSubmatch(strings.Join(words, " ")); {
	case m == nil:
		return other
	case m[1] != "":
		return prompt
	case m[2] != "":
		return mustNot
	}
	return must
}

// read takes one section into its test.
func (f *File) read(t *Test, s section, all []markdown.Line) {
	lines := all[s.first:s.end]
	if s.part != prompt {
		lines = t.takeDirectives(lines)
	}
	switch s.part {
	case prompt:
		if t.has[prompt] {
			t.fault(`line %d starts a second prompt: give it a "# Test:" heading of its own`, s.heading+1)
		}
		t.Prompt = promptText(lines)
	case must, mustNot:
		items, stray := markdown.Bullets(lines)
		items, stray = slices.DeleteFunc(items, placeholder().MatchString), slices.DeleteFunc(stray, placeholder().MatchString)
		if s.part == must {
			t.Must = append(t.Must, items...)
		} else {
			t.MustNot = append(t.MustNot, items...)
		}
		if len(stray) > 0 && len(items) == 0 {
			t.fault(`the checklist at line %d has text but no bullets: start each item with "- "`, s.heading+1)
		} else if len(stray) > 0 {
			f.note(s.heading+1, "%q is in no bullet, so it is not checked", plain.Cut(stray[0], 40))
		}
	case other:
		if s.heading < 0 || t.Line == 0 {
			break
		}
		heading := all[s.heading].Heading
		if strings.HasPrefix(strings.ToLower(heading), "must") {
			t.fault(`line %d: %q is neither "MUST Contain" nor "MUST NOT Contain"`, s.heading+1, heading)
		} else if t.has[prompt] {
			f.note(s.heading+1, "the section %q is neither sent nor checked", plain.Cut(heading, 40))
		}
	}
	t.sections, t.has[s.part] = append(t.sections, s), true
}

// takeDirectives reads the "Skill:" and "Include:" lines, and returns the rest.
func (t *Test) takeDirectives(lines []markdown.Line) (rest []markdown.Line) {
	value := func(s string) string { return strings.Trim(strings.TrimSpace(s), "`\"'“”‘’") }
	for _, line := range lines {
		switch m := directive().FindStringSubmatch(line.Typed()); {
		case m == nil || line.Literal || line.Comment:
			rest = append(rest, line)
		case strings.EqualFold(m[1], "skill"):
			t.Skill = value(m[2])
		default:
			for name := range strings.SplitSeq(m[2], ",") {
				if name = value(name); name != "" {
					t.Include = append(t.Include, name)
				}
			}
		}
	}
	return rest
}

// isScenario reports whether the block has any section of the format.
func (t *Test) isScenario() bool { return t.has[prompt] || t.has[must] || t.has[mustNot] }

func (t *Test) fault(format string, args ...any) {
	if t.Fault == "" {
		t.Fault = fmt.Sprintf(format, args...)
	}
}

func (f *File) note(line int, format string, args ...any) {
	f.Notes = append(f.Notes, Note{line, fmt.Sprintf(format, args...)})
}
