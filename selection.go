package conformance

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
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
	ids := slice.Map(all, func(s suite.Scenario) string { return s.ID })
	for _, pattern := range o.IDs {
		if slices.ContainsFunc(ids, func(id string) bool { return suite.MatchID(id, pattern) }) {
			continue
		}
		if nearest, likely := suggest.Nearest(pattern, ids); likely {
			return nil, fmt.Errorf("no scenario has the id %q; did you mean %s?", pattern, nearest)
		}
		return nil, fmt.Errorf("no scenario has the id %q; certify --list shows the ids", pattern)
	}
	name, err := regexp.Compile("(?i)" + o.Name)
	if err != nil {
		return nil, fmt.Errorf("the name %q is not a regular expression: %w", o.Name, err)
	}
	selected := slices.DeleteFunc(slices.Clone(all), func(s suite.Scenario) bool {
		// A scenario with no profile is faulty, and must not vanish with a filter.
		return len(o.Profiles) > 0 && s.Profile != "" && !slices.Contains(o.Profiles, s.Profile) ||
			len(o.IDs) > 0 && !suite.MatchID(s.ID, o.IDs...) ||
			!name.MatchString(s.Name)
	})
	if len(selected) == 0 {
		return nil, errors.New("the selection matches no scenarios; certify --list shows them")
	}
	rank := func(s suite.Scenario) int { return slices.Index(profiles, s.Profile) }
	slices.SortStableFunc(selected, func(a, b suite.Scenario) int { return rank(a) - rank(b) })
	return selected, nil
}

func names(profiles []contract.Profile) []string {
	return slice.Map(profiles, func(profile contract.Profile) string { return string(profile) })
}

// List returns the scenarios that Run would report on, without running them.
func List(options Options) ([]Scenario, error) {
	_, selected, err := options.load()
	return slice.Map(selected, describe), err
}

func describe(s suite.Scenario) Scenario {
	return Scenario{s.ID, s.Profile, s.Name, Level(s.Level), s.Requirement, s.File, s.Line}
}
