// Package testfile reads the Markdown format of scenario files, and adds items
// to them.
//
// Whatever may carry a check is either read as it is meant, or is the fault of
// its test. Only a test's description, its notes and comments are passed over.
package testfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

// StubTitle is the title of the test that a new file is made with.
const StubTitle = "One fact that this skill teaches"

// File is one scenario file.
type File struct {
	Tests []Test
	Lacks string // if there are no tests, what keeps the file from having one

	Titled   bool // it has a "# Test:" heading
	Prompted bool // it has a prompt or a list of queries above any such heading
}

// Test is one "# Test:" block.
type Test struct {
	Title      string
	Line       int // counted from 1
	Prompt     string
	Items      []Entry  // of the Contain and Do lists, in the file's order
	Queries    []Entry  // of the Trigger lists
	Skill      string   // its own "Skill:" line, or else the file's first
	Include    []string // its own "Include:" lines, or else the file's first; and those above all tests
	Files      []string // the "Files:" lines above all tests, and its own
	CheckFiles []string // the "Check files:" lines, likewise
	Worlds     []Block  // those above all tests, and its own
	Stub       bool     // it is a new file's test, with nothing filled in
	Fault      string   // why it cannot be used as written, with the line and the fix

	sections   []section
	directives []directive
	has        [mustNot + 1]bool // by part
}

// Block is the text in a code fence.
type Block struct {
	Text string
	Line int // of the opening fence
}

// Entry is one bullet of a list.
type Entry struct {
	Text string
	Line int
	Not  bool // the list is a MUST NOT
	Do   bool // the list is about what the agent does
}

var (
	placeholder = lazy.Regexp(`(?i)^[_*(\s]*(none|n/a|tbd|todo|nothing)( yet)?[_*).\s]*$`)
	// As a bullet, one of these words alone could be a thing to look for.
	bareWord    = lazy.Regexp(`(?i)^[_*]*(none|tbd|todo|nothing)[_*.]*$`)
	openComment = lazy.Regexp("^[^`]*(?:`[^`]*`[^`]*)*<!--(?:[^>]|[^-]>|[^-]->)*$")
	yamlKey     = lazy.Regexp(`^[\s*-]*[a-z]+:(?:\s|$)`)
	mustWord    = lazy.Regexp(`^[^\pL]*MUST\b`)
)

// Read reads a scenario file of at most limit bytes.
func Read(file string, limit int64) (*File, error) {
	text, err := textfile.ReadText(file, limit)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse reads a scenario file's text.
func Parse(text string) (*File, error) {
	doc, err := markdown.Parse(text)
	if err != nil {
		return nil, err
	}
	return parse(doc), nil
}

func parse(doc *markdown.Document) *File {
	var head Test // what stands above the first title
	var tests []Test
	current, all := &head, sections(doc.Lines)
	for i, s := range all {
		if s.part == title {
			name := titleHeading().FindStringSubmatch(s.name)[1]
			tests = append(tests, Test{Title: strings.Join(strings.Fields(name), " "), Line: s.heading + 1})
			current = &tests[len(tests)-1]
		}
		if s.part == other && i+1 < len(all) && s.groups(all[i+1]) {
			s.part = notes
		}
		current.read(s, doc.Lines)
	}
	file := &File{Titled: len(tests) > 0, Prompted: head.has[prompt] || head.has[trigger] || head.has[triggerNot]}
	if !head.hasList() && !slices.ContainsFunc(tests, Test.isScenario) && !hidesTests(doc.Lines) {
		file.Lacks = lacks(head, file.Titled)
		return file
	}
	tests = dropGroupTitles(&head, tests)
	settleDirectives(&head, tests)
	for i := range tests {
		tests[i].finish()
		tests[i].Worlds = slices.Concat(head.Worlds, tests[i].Worlds)
		tests[i].Fault = cmp.Or(head.Fault, tests[i].Fault)
	}
	if head.isScenario() || len(tests) == 0 {
		fault := cmp.Or(head.Fault, `line 1: the sections above the first "# Test:" heading need one of their own`)
		tests = slices.Insert(tests, 0, Test{Title: "(no title)", Line: 1, Fault: fault})
	}
	file.Tests = tests
	return file
}

// groups reports whether a heading only stands over the tests that follow.
func (s section) groups(next section) bool {
	return next.part == title && s.level > 0 && s.level <= next.level && !resemblesList(s.name)
}

// dropGroupTitles leaves out a "# Test:" heading that has deeper ones in the
// place of sections. Its directives hold for the file.
func dropGroupTitles(head *Test, tests []Test) (kept []Test) {
	for i, t := range tests {
		if !t.isScenario() && t.Fault == "" && i+1 < len(tests) && tests[i+1].sections[0].level > t.sections[0].level {
			head.directives = append(head.directives, t.directives...)
			head.Worlds = append(head.Worlds, t.Worlds...)
			continue
		}
		kept = append(kept, t)
	}
	return kept
}

// hidesTests reports whether a comment or a fence that is left open has
// swallowed a checklist.
func hidesTests(lines []markdown.Line) bool {
	open := slices.IndexFunc(lines, func(l markdown.Line) bool { return l.Unclosed != "" })
	return open >= 0 && slices.ContainsFunc(lines[open:], func(l markdown.Line) bool {
		return strings.HasPrefix(l.Text, "#") && partOf(l.Text) > prompt
	})
}

func lacks(head Test, titled bool) string {
	var missing []string
	if !titled {
		missing = append(missing, `no "# Test:" heading`)
	}
	if titled || !head.has[prompt] {
		missing = append(missing, `no "## Prompt" section`)
	}
	return strings.Join(append(missing, `no "## MUST Contain" section`), " and ")
}

// read takes one section into its test.
func (t *Test) read(s section, all []markdown.Line) {
	lines := all[s.first:s.end]
	for i, line := range lines {
		if line.Unclosed != "" {
			t.fault(s.first+i+1, "the %s that starts here is not closed, so it hides what follows: close it", line.Unclosed)
		}
	}
	if s.part != prompt {
		lines = t.takeDirectives(s, all)
	}
	switch {
	case s.part == prompt:
		if t.has[prompt] {
			t.fault(s.heading+1, `a second prompt starts here: give it a "# Test:" heading of its own`)
		}
		t.Prompt = promptText(lines)
	case s.part > prompt:
		t.readList(s, lines)
	case s.part == world:
		t.readWorld(s, lines)
	case s.part == title:
		t.readDescription(s, lines)
	case s.part == other && s.heading >= 0 && (t.Line > 0 || s.level > 1 && strings.HasPrefix(words(s.name), "must")):
		t.fault(s.heading+1, "%q %s", plain.Cut(s.name, 60), t.mendSection(s))
	}
	t.sections, t.has[s.part] = append(t.sections, s), true
}

// mendSection says what to do about a section that is not of the format.
func (t *Test) mendSection(s section) string {
	const headings = `"## MUST Contain", "## MUST Do" or "## MUST Trigger", with or without NOT`
	switch {
	case len(t.sections) > 0 && t.sections[len(t.sections)-1].part == prompt:
		return `may be a part of the prompt or start a checklist: put the whole prompt in quotes, or write ` + headings + `, or "## Notes"`
	case s.level == 0:
		return "starts like a checklist: put the items as bullets under a heading of their own, " + headings
	}
	return "is no section of a test, so it would be neither sent nor checked: write " + headings + `, or "## Notes" for remarks`
}

// readWorld takes the fenced blocks of a section. Sentences around them are remarks.
func (t *Test) readWorld(s section, lines []markdown.Line) {
	before := len(t.Worlds)
	var text strings.Builder
	for i, line := range lines {
		switch {
		case line.Fenced:
			if i == 0 || !lines[i-1].Fenced {
				text.Reset()
				t.Worlds = append(t.Worlds, Block{Line: s.first + i})
			}
			text.WriteString(line.Typed() + "\n")
			t.Worlds[len(t.Worlds)-1].Text = text.String()
		case yamlKey().MatchString(line.Shown()):
			const fix = "put the whole world in a code fence"
			t.fault(s.first+i+1, "%q is not read: %s", plain.Cut(line.Shown(), 40), fix)
		}
	}
	if len(t.Worlds) == before && t.Line > 0 {
		t.fault(s.heading+1, `%q has no world: put its YAML in a code fence, or move remarks under "## Notes"`, s.name)
	}
}

// readDescription looks for checks in the text between a title and its sections.
func (t *Test) readDescription(s section, lines []markdown.Line) {
	for i, line := range lines {
		if !line.Literal && mustWord().MatchString(line.Shown()) {
			t.fault(s.first+i+1, `%q is in no checklist: make it a bullet under "## MUST Contain" or "## MUST NOT Contain"`, plain.Cut(line.Shown(), 40))
		}
	}
}

func (t *Test) readList(s section, lines []markdown.Line) {
	items, stray := markdown.Bullets(lines)
	for _, block := range stray {
		if !placeholder().MatchString(block.Text) {
			t.fault(s.first+block.Index+1, `%q is in no bullet, so it would not be checked: start an item with "- ", indent the rest of one, or move a remark under "## Notes"`, plain.Cut(block.Text, 40))
		}
	}
	for _, block := range items {
		e := Entry{Text: block.Text, Line: s.first + block.Index + 1, Not: (s.part-trigger)%2 == 1, Do: s.part == do || s.part == doNot}
		switch {
		case bareWord().MatchString(e.Text):
			t.fault(e.Line, "%q may be an item or stand for none: write `%[1]s` in backticks to check for it, or remove the line", e.Text)
		case placeholder().MatchString(e.Text):
		case strings.HasSuffix(strings.TrimRight(e.Text, "*_"), ":"):
			t.fault(e.Line, "%q ends in a colon with nothing under it: indent what belongs to it, or remove the colon", plain.Cut(e.Text, 40))
		case openComment().MatchString(e.Text):
			t.fault(e.Line, "a comment starts in this item and does not end in it: start the comment on a line of its own")
		case s.part <= triggerNot:
			e.Text = unquote(e.Text)
			t.Queries = append(t.Queries, e)
		default:
			t.Items = append(t.Items, e)
		}
	}
}

// finish checks the test as a whole.
func (t *Test) finish() {
	switch {
	case t.Prompt != "" || t.Queries != nil && t.Items == nil:
	case t.Title == StubTitle && t.Items == nil && t.Fault == "":
		t.Stub = true
	case t.Items == nil && !t.has[prompt] && (t.has[trigger] || t.has[triggerNot]):
		t.fault(t.Line, `it has no queries: put each as a bullet under "## MUST Trigger" or "## MUST NOT Trigger"`)
	default:
		t.fault(t.Line, `it has no prompt: put one under "## Prompt"`)
	}
}

func (t Test) hasList() bool { return slices.Contains(t.has[trigger:], true) }

// isScenario reports whether the block has any section of the format.
func (t Test) isScenario() bool { return t.has[prompt] || t.hasList() }

func (t *Test) fault(line int, format string, args ...any) {
	if t.Fault == "" {
		t.Fault = fmt.Sprintf("line %d: ", line) + fmt.Sprintf(format, args...)
	}
}
