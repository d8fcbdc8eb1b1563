package testfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

// The names of the directives, as messages give them.
const (
	skillLine      = "Skill"
	includeLine    = "Include"
	filesLine      = "Files"
	checkFilesLine = "Check files"
)

// A directive is a line such as "Skill: ferry".
type directive struct {
	name, value string
	line        int
	last        bool // nothing but directives follows it in its section
}

var labelled = lazy.Regexp(`^\s*(?:[-+*]\s+)?[*_]*([A-Za-z][A-Za-z _-]{2,14}?)[*_\s]*[:：](?:[*_]+(?:\s|$))?\s*(.*)`)

// These labels would set something up in another tool's format.
var setting = lazy.Regexp(`^(?:set ?up|tear ?down|before|env|environment|env vars?|world|given|` +
	`pre ?conditions?|prerequisites?|requires|fixtures?|inputs?|input files?|attachments?|` +
	`workspace|cwd|mocks?|packages|(?:allowed )?tools|timeout|max turns|system prompt)$`)

// takeDirectives reads the directives of a section, and returns its lines with
// blank ones in their place.
func (t *Test) takeDirectives(s section, all []markdown.Line) []markdown.Line {
	lines := slices.Clone(all[s.first:s.end])
	tail := len(t.directives)
	for i, line := range lines {
		shown := line.Shown()
		d, ok := t.directiveAt(shown, s.first+i+1, !line.Literal && (s.part == title || s.heading < 0))
		switch {
		case ok && !line.Literal:
			t.directives, lines[i] = append(t.directives, d), markdown.Line{}
		case strings.TrimSpace(shown) != "" && !rule().MatchString(shown):
			tail = len(t.directives)
		}
	}
	for i := tail; i < len(t.directives); i++ {
		t.directives[i].last = s.part != title && s.end < len(all) && s.heading >= 0 && partOf(all[s.end].Heading) == title
	}
	return lines
}

// directiveAt reads a line as a directive. Only at the top of a file or a test
// may one be a bullet or indented, and is a slip in its name looked for.
func (t *Test) directiveAt(text string, line int, atTop bool) (directive, bool) {
	m := labelled().FindStringSubmatch(text)
	if m == nil || !atTop && (bullet().MatchString(text) || text != strings.TrimLeft(text, " \t")) {
		return directive{}, false
	}
	typed := words(m[1])
	name, slip := suggest.Nearest(typed, []string{skillLine, includeLine, filesLine, checkFilesLine})
	d := directive{name: name, value: unwrap(markup().ReplaceAllString(m[2], "")), line: line}
	known := strings.EqualFold(typed, name) || typed == "includes"
	switch {
	case known && d.value == "" && atTop:
		t.fault(line, `"%s:" names nothing: put the names on the same line, with commas between them`, name)
	case atTop && setting().MatchString(typed):
		t.fault(line, `"%s:" is not read: use "## World" or "Files:", or move a remark under "## Notes"`, m[1])
	case !known && slip && atTop && typed != "fixes":
		t.fault(line, `"%s:" is not read: write "%s:", or move the line under "## Notes"`, m[1], name)
	}
	return d, known && d.value != ""
}

func unwrap(value string) string { return strings.Trim(strings.TrimSpace(value), "`\"'“”‘’") }

// values lists what the test's own directives of one name give.
func (t *Test) values(name string) (values []string) {
	for _, d := range t.directives {
		if d.name != name {
			continue
		}
		for value := range strings.SplitSeq(strings.Trim(d.value, "[]"), ",") {
			if unwrap(value) != "" {
				values = append(values, unwrap(value))
			}
		}
	}
	return values
}

// ownSkill returns what the test's own "Skill:" lines name. They have to agree.
func (t *Test) ownSkill() (name string) {
	for _, d := range t.directives {
		switch {
		case d.name != skillLine:
		case name == "":
			name = d.value
		case !strings.EqualFold(name, d.value):
			t.fault(d.line, `"Skill: %s" disagrees with "Skill: %s" above it: keep one of them`, d.value, name)
		}
	}
	return name
}

// settleDirectives gives each test the directives that hold for it.
func settleDirectives(head *Test, tests []Test) {
	refuseStranded(head, tests)
	skill, include := head.ownSkill(), head.values(includeLine)
	files, checkFiles := head.values(filesLine), head.values(checkFilesLine)
	var firstInclude []string
	for i := range tests {
		skill = cmp.Or(skill, tests[i].ownSkill())
		if include == nil && firstInclude == nil {
			firstInclude = tests[i].values(includeLine)
		}
	}
	for i := range tests {
		t := &tests[i]
		t.Skill = cmp.Or(t.ownSkill(), skill)
		t.Files = append(slices.Clip(files), t.values(filesLine)...)
		t.CheckFiles = append(slices.Clip(checkFiles), t.values(checkFilesLine)...)
		if t.Include = append(slices.Clip(include), t.values(includeLine)...); t.Include == nil {
			t.Include = firstInclude
		}
	}
}

// refuseStranded stops the two tests around a directive that stands between
// them, unless it would mean the same for either.
func refuseStranded(head *Test, tests []Test) {
	first, differs := map[string]string{}, map[string]bool{filesLine: true, checkFilesLine: true}
	for _, t := range append([]Test{*head}, tests...) {
		for _, d := range t.directives {
			if first[d.name] == "" {
				first[d.name] = d.value
			}
			differs[d.name] = differs[d.name] || first[d.name] != d.value
		}
	}
	for i := range len(tests) - 1 {
		for _, d := range tests[i].directives {
			if !d.last || !differs[d.name] {
				continue
			}
			for _, t := range []*Test{&tests[i], &tests[i+1]} {
				t.fault(d.line, `"%s: %s" stands between two tests: move it right below the "# Test:" heading that it belongs to`, d.name, d.value)
			}
		}
	}
}
