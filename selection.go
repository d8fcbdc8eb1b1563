package conformance

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/suite"
)

// load returns the features, and those of their scenarios that the options select.
func (o Options) load() (*suite.Suite, []suite.Scenario, error) {
	if o.Steps != nil && o.Features == "" {
		return nil, nil, errors.New("the options have Steps, but no Features that use them")
	}
	all, err := suite.Load(o.Features, o.Steps != nil)
	if err != nil {
		return nil, nil, err
	}
	selected, err := o.choose(all.Scenarios)
	return all, selected, err
}

// choose wants each part of a selection to match something, so that a typing error never passes.
func (o Options) choose(all []suite.Scenario) ([]suite.Scenario, error) {
	profiles := contract.AllProfiles()
	for _, profile := range o.Profiles {
		if !slices.Contains(profiles, profile) {
			return nil, fmt.Errorf("unknown profile %q; the profiles are %s",
				profile, strings.Join(names(profiles), ", "))
		}
		if !slices.ContainsFunc(all, func(s suite.Scenario) bool { return s.Profile == profile }) {
			return nil, fmt.Errorf("the features have no scenarios of the profile %s", profile)
		}
	}
	for _, id := range o.IDs {
		if !slices.ContainsFunc(all, func(s suite.Scenario) bool { return matchID(id, s.ID) }) {
			return nil, fmt.Errorf("no scenario has the id %q; %s", id, idAdvice(id, all))
		}
	}
	name, err := regexp.Compile("(?i)" + o.Name)
	if err != nil {
		return nil, fmt.Errorf("the name %q is not a regular expression: %w", o.Name, err)
	}
	selected := slices.DeleteFunc(slices.Clone(all), func(s suite.Scenario) bool {
		// A scenario with no profile is faulty, and must not vanish with a filter.
		return len(o.Profiles) > 0 && s.Profile != "" && !slices.Contains(o.Profiles, s.Profile) ||
			len(o.IDs) > 0 && !slices.ContainsFunc(o.IDs, func(id string) bool { return matchID(id, s.ID) }) ||
			!name.MatchString(s.Name)
	})
	if len(selected) == 0 {
		return nil, errors.New("the selection matches no scenarios; certify --list shows them")
	}
	rank := func(s suite.Scenario) int { return slices.Index(profiles, s.Profile) }
	slices.SortStableFunc(selected, func(a, b suite.Scenario) int { return rank(a) - rank(b) })
	return selected, nil
}

func idAdvice(id string, all []suite.Scenario) string {
	ids := make([]string, len(all))
	for i, s := range all {
		ids[i] = s.ID
	}
	if nearest, likely := suggest.Nearest(id, ids); likely {
		return "did you mean " + nearest + "?"
	}
	return "certify --list shows the ids"
}

func matchID(pattern, id string) bool {
	matched, _ := path.Match(pattern, id) // a malformed pattern matches nothing
	return matched || id == pattern || strings.HasPrefix(id, pattern+".")
}

func names(profiles []contract.Profile) (all []string) {
	for _, profile := range profiles {
		all = append(all, string(profile))
	}
	return all
}

// List returns the scenarios that Run would report on, without running them.
func List(options Options) (scenarios []Scenario, err error) {
	_, selected, err := options.load()
	for _, s := range selected {
		scenarios = append(scenarios, describe(s))
	}
	return scenarios, err
}

func describe(s suite.Scenario) Scenario {
	return Scenario{s.ID, s.Profile, s.Name, Level(s.Level), s.Requirement, s.File, s.Line}
}
