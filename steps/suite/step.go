package suite

import (
	"fmt"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/steps"
)

// Step is one step of a Scenario.
type Step struct {
	Keyword string // with its trailing blank
	Text    string
	Line    int
	Phrase  string // the definition that it matched, if one
	Own     bool   // it matched none, and is left to the user's own definitions

	argument string // what stands under it, in the words of steps.Definition
}

func argumentOf(step *messages.Step) string {
	switch {
	case step.DocString != nil:
		return "doc string"
	case step.DataTable != nil:
		return "table"
	}
	return ""
}

func (s *Scenario) addStep(step Step, definitions []steps.Definition) {
	fault := ""
	switch found := matching(definitions, step.Text); {
	case step.Own:
	case len(found) == 0:
		fault = "undefined step; " + advice(definitions, step.Text)
	case len(found) > 1:
		fault = fmt.Sprintf("ambiguous step: it matches both %q and %q", found[0].Phrase, found[1].Phrase)
	case s.Profile != "" && found[0].Profile != "" && found[0].Profile != s.Profile:
		fault = fmt.Sprintf("a step of the profile %s in a scenario of %s", found[0].Profile, s.Profile)
	default:
		step.Phrase, fault = found[0].Phrase, argumentFault(found[0].Argument, step.argument)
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

// argumentFault is needed because godog drops an argument that a step does not take.
func argumentFault(want, got string) string {
	switch want {
	case got:
		return ""
	case "":
		return "this step takes no " + got + ", and would ignore it"
	}
	return "this step needs a " + want + " under it"
}

// values matches what varies in a step, and what stands for it in a phrase.
var values = lazy.Regexp(`"[^"]*"|“[^”]*”|'[^']*'|\{\w+\}|\d+`)

// advice names the phrase that an undefined step was probably meant to be.
func advice(definitions []steps.Definition, text string) string {
	shapes, phrases := make([]string, len(definitions)), map[string]string{}
	for i, d := range definitions {
		shapes[i] = values().ReplaceAllString(d.Phrase, "_")
		phrases[shapes[i]] = d.Phrase
	}
	nearest, likely := suggest.Nearest(values().ReplaceAllString(strings.Join(strings.Fields(text), " "), "_"), shapes)
	switch phrase := phrases[nearest]; {
	case !likely:
		return "certify --steps lists the phrases"
	case strings.ContainsAny(text, "“'"):
		return fmt.Sprintf("did you mean %q, with straight double quotes?", phrase)
	default:
		return fmt.Sprintf("did you mean %q?", phrase)
	}
}
