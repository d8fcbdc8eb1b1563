package steps

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// skillSteps check skills, whichever profile found them.
var skillSteps = []step{
	{`the skill {name} is loaded`, func(w *World, name string) { w.skill(name) }},
	{`the skill {name} is not loaded`, func(w *World, name string) {
		if w.loaded(name) {
			failf("got the skills %s, want none named %q", show(w.skillNames()), name)
		}
	}},
	{`the loaded skills are {name}`, func(w *World, want string) {
		names := w.skillNames()
		sameSet("the loaded skills"+w.refusal(), names, splitList(want))
	}},
	{`the skill {name} has the description {text}`, func(w *World, name, want string) {
		same("the description", strings.TrimSpace(w.skill(name).Description), strings.TrimSpace(want))
	}},
}

func (w *World) skills() []contract.Skill { return earlier(w.found, "loaded the skills").Skills }

// skillNames returns the trimmed name of each skill found.
func (w *World) skillNames() []string {
	names := []string{}
	for _, skill := range w.skills() {
		names = append(names, strings.TrimSpace(skill.Name))
	}
	return names
}

func (w *World) loaded(name string) bool { return slices.Contains(w.skillNames(), name) }

// skill returns the first skill found with this name.
func (w *World) skill(name string) contract.Skill {
	i := slices.Index(w.skillNames(), name)
	if i < 0 {
		failf("got the skills %s%s, want one named %q", show(w.skillNames()), w.refusal(), name)
	}
	return w.skills()[i]
}

// refusal is a note for a message, if the implementation refused the whole listing.
func (w *World) refusal() string {
	if w.found.Error == "" {
		return ""
	}
	return " (the listing was refused with " + show(w.found.Error) + ")"
}
