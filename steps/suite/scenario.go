package suite

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/pkg/contract"
)

// Scenario is one scenario, or one row of an outline.
type Scenario struct {
	ID          string
	Name        string
	Profile     contract.Profile // follows from the steps; empty if none of them has one
	Should      bool
	May         bool
	Requirement string // the innermost tag that is neither an id nor a level
	File        string
	Line        int
	Steps       []Step
	Fault       string // why the scenario cannot run, if it cannot

	source *file
	node   int // the id of its pickle, in that file
}

func (d *document) scenario(pickle *messages.Pickle) Scenario {
	s := Scenario{Name: pickle.Name, File: d.file.location, source: d.file}
	s.node, _ = strconv.Atoi(pickle.Id) // parse made it from a number
	source := d.scenarios[pickle.AstNodeIds[0]]
	s.Line = int(source.Location.Line)
	s.ID = slug(strings.TrimSuffix(path.Base(d.file.name), path.Ext(d.file.name))) + "." + slug(source.Name)
	for _, tag := range pickle.Tags {
		name := strings.TrimPrefix(tag.Name, "@")
		switch lower := strings.ToLower(name); {
		case strings.HasPrefix(lower, "id:") && len(name) > len("id:"):
			s.ID = name[len("id:"):]
		case lower == "must" || lower == "should" || lower == "may":
			s.Should, s.May = lower == "should", lower == "may"
		default:
			s.Requirement = name
		}
	}
	if len(pickle.AstNodeIds) > 1 {
		row := d.rows[pickle.AstNodeIds[1]]
		s.ID, s.Line = s.ID+"."+slug(row.label), row.line
		if s.Name == source.Name {
			s.Name += " (" + row.label + ")"
		}
	}
	for _, step := range pickle.Steps {
		source := d.steps[step.AstNodeIds[0]]
		next := Step{Keyword: source.Keyword, Text: step.Text, Line: int(source.Location.Line)}
		next.argument = argumentOf(source)
		next.Own = d.file.ownSteps && len(matching(d.definitions, step.Text)) == 0
		s.addStep(next, d.definitions)
	}
	if s.Profile == "" && s.Fault == "" && !s.HasOwnSteps() {
		s.Fault = "no step of this scenario asks the implementation anything"
	}
	return s
}

// HasOwnSteps reports whether some step is not the kit's.
func (s Scenario) HasOwnSteps() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Own })
}

// slug keeps the letters and digits of s, in lower case, with dashes between.
func slug(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}
