// Package ablate cuts a SKILL.md into sections, and tests whether a scenario
// passes less often without one.
package ablate

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	goldtext "github.com/yuin/goldmark/text"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/stats"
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

// risk is the highest chance, over a whole run, of calling any section needed
// when no section makes a difference.
const risk = 0.05

// Plan says how a run tests its pairs of a scenario and a section.
//
// Each is first screened with a few trials. One that fails there is only a suspect,
// since some will fail by chance. It is then tried afresh, with and without the
// section, by the rule of the gate, with the risk shared among all the pairs.
type Plan struct {
	Screen int // trials
	rule   stats.Rule
}

// NewPlan screens with one trial, unless it is given more.
func NewPlan(pairs, trials int) Plan {
	return Plan{Screen: max(trials, 1), rule: stats.Strict(risk / float64(max(pairs, 1)))}
}

// Finding is what a pair shows.
type Finding int

// The findings.
const (
	NotNeeded Finding = iota // the scenario passed every trial without the section
	Unsure                   // it failed some, but chance could explain that
	Needed
)

// Try runs one trial, whose number counts from 1, and reports whether it passed.
type Try func(trial int) (passed bool, err error)

// Shared runs each trial once, so that those of the whole skill serve all of its sections.
func Shared(try Try) Try {
	var trials sync.Map
	return func(trial int) (bool, error) {
		once, _ := trials.LoadOrStore(trial, sync.OnceValues(func() (bool, error) { return try(trial) }))
		return once.(func() (bool, error))()
	}
}

// Test decides one pair, whose scenario has used some trials of the whole skill
// already. With an error, the finding is Unsure if the screen had found a suspect.
func (p Plan) Test(without, whole Try, used int) (Finding, error) {
	suspect := false
	for trial := 1; trial <= p.Screen && !suspect; trial++ {
		passed, err := without(trial)
		if err != nil {
			return NotNeeded, err
		}
		suspect = !passed
	}
	if !suspect {
		return NotNeeded, nil
	}
	var pairs stats.Pairs
	for pairs.Due(p.rule) > 0 {
		with, err := whole(used + pairs.Count + 1)
		if err != nil {
			return Unsure, err
		}
		passed, err := without(p.Screen + pairs.Count + 1)
		if err != nil {
			return Unsure, err
		}
		pairs.Add(with, passed)
	}
	if pairs.Meet(p.rule) {
		return Needed, nil
	}
	return Unsure, nil
}
