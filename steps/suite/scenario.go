package suite

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps"
)

// Scenario is one scenario, or one row of an outline.
type Scenario struct {
	ID          string
	Name        string
	Profile     contract.Profile // follows from the steps; empty if none of them has one
	Level       string           // must, should or may
	Requirement string           // the innermost tag that is neither an id nor a level
	File        string
	Line        int
	Steps       []Step
	Fault       string // why the scenario cannot run, if it cannot

	source *file
	node   int // the id of its pickle, in that file
}

// Step is one step of a Scenario.
type Step struct {
	Keyword string // with its trailing blank
	Text    string
	Line    int
	Phrase  string // the definition that it matched, if one
	Own     bool   // it matched none, and is left to the user's own definitions
}

func (f *file) scenario(pickle *messages.Pickle) Scenario {
	s := Scenario{Name: pickle.Name, Level: "must", File: f.location, source: f}
	s.node, _ = strconv.Atoi(pickle.Id) // parse made it from a number
	source := f.scenarios[pickle.AstNodeIds[0]]
	s.Line = int(source.Location.Line)
	s.ID = slug(strings.TrimSuffix(path.Base(f.name), path.Ext(f.name))) + "." + slug(source.Name)
	for _, tag := range pickle.Tags {
		name := strings.TrimPrefix(tag.Name, "@")
		switch lower := strings.ToLower(name); {
		case strings.HasPrefix(lower, "id:") && len(name) > len("id:"):
			s.ID = name[len("id:"):]
		case lower == "must" || lower == "should" || lower == "may":
			s.Level = lower
		default:
			s.Requirement = name
		}
	}
	if len(pickle.AstNodeIds) > 1 {
		row := f.rows[pickle.AstNodeIds[1]]
		s.ID, s.Line = s.ID+"."+slug(row.label), row.line
		if s.Name == source.Name {
			s.Name += " (" + row.label + ")"
		}
	}
	for _, step := range pickle.Steps {
		f.addStep(&s, f.steps[step.AstNodeIds[0]], step.Text)
	}
	if s.Profile == "" && s.Fault == "" && !s.HasOwnSteps() {
		s.Fault = "no step of this scenario asks the implementation anything"
	}
	return s
}

func (f *file) addStep(s *Scenario, source *messages.Step, text string) {
	step := Step{Keyword: source.Keyword, Text: text, Line: int(source.Location.Line)}
	fault := ""
	switch found := matching(text); {
	case len(found) == 0 && f.ownSteps:
		step.Own = true
	case len(found) == 0:
		fault = "undefined step; " + advice(text)
	case len(found) > 1:
		fault = fmt.Sprintf("ambiguous step: it matches both %q and %q", found[0].Phrase, found[1].Phrase)
	case s.Profile != "" && found[0].Profile != "" && found[0].Profile != s.Profile:
		fault = fmt.Sprintf("a step of the profile %s in a scenario of %s", found[0].Profile, s.Profile)
	default:
		step.Phrase, fault = found[0].Phrase, argumentFault(found[0].Argument, source)
		s.Profile = cmp.Or(s.Profile, found[0].Profile)
	}
	if fault != "" && s.Fault == "" {
		s.Fault = fmt.Sprintf("line %d: %s%s: %s", step.Line, step.Keyword, text, fault)
	}
	s.Steps = append(s.Steps, step)
}

// argumentFault is needed because godog drops an argument that a step does not take.
func argumentFault(want string, step *messages.Step) string {
	got := ""
	switch {
	case step.DocString != nil:
		got = "doc string"
	case step.DataTable != nil:
		got = "table"
	}
	switch want {
	case got:
		return ""
	case "":
		return "this step takes no " + got + ", and would ignore it"
	}
	return "this step needs a " + want + " under it"
}

func matching(text string) (found []steps.Definition) {
	for _, d := range steps.Definitions() {
		if d.Pattern.MatchString(text) {
			found = append(found, d)
		}
	}
	return found
}

// values matches what varies in a step, and what stands for it in a phrase.
var values = lazy.Regexp(`"[^"]*"|“[^”]*”|'[^']*'|\{\w+\}|\d+`)

// advice names the phrase that an undefined step was probably meant to be.
func advice(text string) string {
	shape := func(phrase string) string { return values().ReplaceAllString(plain.OneLine(phrase), "_") }
	shapes := slice.Map(steps.Definitions(), func(d steps.Definition) string { return shape(d.Phrase) })
	nearest, likely := suggest.Nearest(shape(text), shapes)
	if !likely {
		return "certify --steps lists the phrases"
	}
	phrase := steps.Definitions()[slices.Index(shapes, nearest)].Phrase
	if strings.ContainsAny(text, "“'") {
		return fmt.Sprintf("did you mean %q, with straight double quotes?", phrase)
	}
	return fmt.Sprintf("did you mean %q?", phrase)
}

// HasOwnSteps reports whether some step is not the kit's.
func (s Scenario) HasOwnSteps() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Own })
}

// slug keeps the letters and digits of s, in lower case, with dashes between.
func slug(s string) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), separates), "-")
}

// MatchID reports whether an id is one of some ids, a row of one, or fits one as a pattern with * and ?.
func MatchID(id string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, id) // a malformed pattern matches nothing
		return matched || strings.HasPrefix(id+".", pattern+".")
	})
}
