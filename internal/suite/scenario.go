package suite

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps"
)

// Scenario is one scenario, or one row of an outline.
type Scenario struct {
	ID          string
	Name        string
	Profile     contract.Profile // follows from the steps; empty if none of them has one
	Should      bool
	Requirement string // the innermost tag that is neither an id nor a level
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
		case lower == "must" || lower == "should":
			s.Should = lower == "should"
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
		s.addStep(Step{Keyword: source.Keyword, Text: step.Text, Line: int(source.Location.Line)}, d.definitions)
	}
	if s.Profile == "" && s.Fault == "" {
		s.Fault = "no step of this scenario asks the implementation anything"
	}
	return s
}

func (s *Scenario) addStep(step Step, definitions []steps.Definition) {
	fault := ""
	switch found := matching(definitions, step.Text); {
	case len(found) == 0:
		fault = "undefined step; certify --steps lists the phrases"
	case len(found) > 1:
		fault = fmt.Sprintf("ambiguous step: it matches both %q and %q", found[0].Phrase, found[1].Phrase)
	case s.Profile != "" && found[0].Profile != "" && found[0].Profile != s.Profile:
		fault = fmt.Sprintf("a step of the profile %s in a scenario of %s", found[0].Profile, s.Profile)
	default:
		step.Phrase = found[0].Phrase
		if s.Profile == "" {
			s.Profile = found[0].Profile
		}
	}
	if fault != "" && s.Fault == "" {
		s.Fault = fmt.Sprintf("line %d: %s%s: %s", step.Line, step.Keyword, step.Text, fault)
	}
	s.Steps = append(s.Steps, step)
}

func matching(definitions []steps.Definition, text string) (found []steps.Definition) {
	for _, d := range definitions {
		if d.Pattern.MatchString(text) {
			found = append(found, d)
		}
	}
	return found
}

// slug keeps the letters and digits of s, in lower case, with dashes between.
func slug(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}

// rowLabel is a row's case cell, or without that column, all of its cells.
func rowLabel(header, row *messages.TableRow) string {
	isCase := func(cell *messages.TableCell) bool { return strings.EqualFold(cell.Value, "case") }
	if i := slices.IndexFunc(header.Cells, isCase); i >= 0 {
		return row.Cells[i].Value
	}
	var cells []string
	for _, cell := range row.Cells {
		cells = append(cells, cell.Value)
	}
	return strings.Join(cells, ", ")
}
