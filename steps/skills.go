package steps

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// found is the skills that the last load, listing or catalogue gave.
type found struct {
	asked   bool
	skills  []contract.Skill
	refusal string // why the implementation refused the whole listing, if it did
}

// skillSteps check skills, whichever profile found them.
func skillSteps() []step {
	return []step{
		{`the skill {name} is loaded`, func(w *World, name string) error {
			_, err := w.skill(name)
			return err
		}},
		{`the skill {name} is not loaded`, func(w *World, name string) error {
			names, err := w.skillNames()
			if slices.Contains(names, name) {
				return failf("got the skills %s, want none named %q", show(names), name)
			}
			return err
		}},
		{`the loaded skills are {name}`, func(w *World, want string) error {
			names, err := w.skillNames()
			if err != nil {
				return err
			}
			return sameSet("the loaded skills"+state[found](w).note(), names, splitList(want))
		}},
		{`the skill {name} has the description {text}`, func(w *World, name, want string) error {
			skill, err := w.skill(name)
			if err != nil {
				return err
			}
			return same("the description", strings.TrimSpace(skill.Description), strings.TrimSpace(want))
		}},
	}
}

// setFound keeps an implementation's answer for skillSteps.
func (w *World) setFound(skills []contract.Skill, refusal string) {
	*state[found](w) = found{true, skills, refusal}
}

func (f *found) note() string {
	if f.refusal == "" {
		return ""
	}
	return " (the listing was refused with " + show(f.refusal) + ")"
}

// skillNames returns the trimmed name of each skill found.
func (w *World) skillNames() ([]string, error) {
	f := state[found](w)
	if !f.asked {
		return nil, errors.New("no step has loaded the skills yet")
	}
	names := []string{}
	for _, skill := range f.skills {
		names = append(names, strings.TrimSpace(skill.Name))
	}
	return names, nil
}

// skill returns the first skill found with this name.
func (w *World) skill(name string) (contract.Skill, error) {
	names, err := w.skillNames()
	if err != nil {
		return contract.Skill{}, err
	}
	f := state[found](w)
	if i := slices.Index(names, name); i >= 0 {
		return f.skills[i], nil
	}
	return contract.Skill{}, failf("got the skills %s%s, want one named %q", show(names), f.note(), name)
}
