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

func (o Options) load() (*suite.Suite, error) {
	switch {
	case o.Steps == nil:
		return suite.Load(o.Features)
	case o.Features == "":
		return nil, errors.New("the options have Steps, but no Features that use them")
	}
	return suite.LoadMixed(o.Features)
}

// choose returns the scenarios that the options select. Each part of a
// selection has to match something, so that a typing error never passes.
func (o Options) choose(all []suite.Scenario) ([]suite.Scenario, error) {
	for _, profile := range o.Profiles {
		if !slices.Contains(contract.AllProfiles(), profile) {
			return nil, fmt.Errorf("unknown profile %q; the profiles are %s", profile, joinProfiles(contract.AllProfiles()))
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
	rank := func(s suite.Scenario) int { return slices.Index(contract.AllProfiles(), s.Profile) }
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

func joinProfiles(profiles []contract.Profile) string {
	return strings.Join(profileNames(profiles), ", ")
}

func profileNames(profiles []contract.Profile) []string {
	names := make([]string, len(profiles))
	for i, profile := range profiles {
		names[i] = string(profile)
	}
	return names
}

// List returns the scenarios that Run would report on, without running them.
func List(options Options) ([]Scenario, error) {
	all, err := options.load()
	if err != nil {
		return nil, err
	}
	selected, err := options.choose(all.Scenarios)
	var scenarios []Scenario
	for _, s := range selected {
		scenarios = append(scenarios, newResult(s).Scenario)
	}
	return scenarios, err
}
