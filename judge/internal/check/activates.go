package check

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Activates asks whether the body of one of the rule's Skills reached the model.
const Activates = "activates"

func init() {
	register(kind{
		name: Activates, verb: "activate", decide: findActivation,
		read: func(name string) scenario.Rule { return scenario.Rule{Skills: []string{name}} },
	})
}

func findActivation(f *scenario.Finding, ep episode.Episode) error {
	for i, step := range ep.Transcript {
		for _, name := range step.Activated {
			if slices.ContainsFunc(f.Rule.Skills, func(wanted string) bool { return strings.EqualFold(wanted, name) }) {
				foundAt(f, i+1, "the body of "+name+" reached the model")
				return nil
			}
		}
	}
	f.Note = "activated: " + listed(ep.Activated)
	return nil
}
