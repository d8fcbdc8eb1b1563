package conformance

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/suite"
)

// ExitCode is 1 if a scenario [Report.Fails] the run, or a known failure is
// stale. Otherwise it is 2 if a scenario ended in an error or the run has
// Problems, and otherwise 0.
func (r *Report) ExitCode() int {
	switch {
	case len(r.Stale) > 0, slices.ContainsFunc(r.Scenarios, r.Fails):
		return 1
	case len(r.Problems) > 0, slices.ContainsFunc(r.Scenarios, func(s ScenarioResult) bool { return s.Status == Error }):
		return 2
	}
	return 0
}

// Fails reports whether a result is a wrong answer that fails the run: one that
// is no known failure, of a must scenario or in a strict run.
func (r *Report) Fails(s ScenarioResult) bool {
	return s.Status == Failed && (s.Level == Must || r.Strict)
}

func newResult(s suite.Scenario) ScenarioResult {
	level := Must
	switch {
	case s.Should:
		level = Should
	case s.May:
		level = May
	}
	return ScenarioResult{
		Scenario: Scenario{s.ID, s.Profile, s.Name, level, s.Requirement, s.File, s.Line},
		Status:   Error, Message: "the scenario did not run to its end",
	}
}

func (r *Report) tally(all []suite.Scenario, claimed []contract.Profile) {
	r.Profiles, r.Problems = []ProfileResult{}, misspelt(claimed)
	var selected []contract.Profile
	for _, name := range contract.AllProfiles() {
		p := r.count(name, all)
		if p.Selected == 0 {
			continue
		}
		p.Claimed = slices.Contains(claimed, name)
		p.Conformant = r.Certifies && p.Claimed && p.Errors == 0 && p.Must.Passed+p.Must.Unobserved == p.Must.Total
		if r.Certifies && p.Claimed && name == contract.ProfileLoading {
			p.Reach = r.reach()
		}
		r.Profiles, selected = append(r.Profiles, p), append(selected, name)
		if !p.Claimed && slices.Contains(r.Selection.Profiles, name) {
			r.Problems = append(r.Problems, fmt.Sprintf("the profile %s was asked for, but the implementation does not claim it", name))
		}
	}
	if len(selected) > 0 && len(r.Problems) == 0 && !slices.ContainsFunc(r.Profiles, func(p ProfileResult) bool { return p.Claimed }) {
		r.Problems = append(r.Problems, fmt.Sprintf("nothing ran: the implementation claims %q, and the scenarios are of %s", claimed, joinProfiles(selected)))
	}
}

// misspelt finds the claims that were meant for one of our profiles, which would
// go untested in silence. Any other unknown claim may be for a later kit.
func misspelt(claimed []contract.Profile) []string {
	problems := []string{}
	for _, claim := range claimed {
		if nearest, likely := suggest.Nearest(string(claim), profileNames(contract.Profiles())); likely && nearest != string(claim) {
			problems = append(problems, fmt.Sprintf("the implementation claims %q, which is no profile; it may mean %q", claim, nearest))
		}
	}
	return problems
}

func (r *Report) count(name contract.Profile, all []suite.Scenario) ProfileResult {
	p := ProfileResult{Name: name, Follows: name.Library()}
	levels := map[Level]*Count{Must: &p.Must, Should: &p.Should, May: {}}
	for _, s := range all {
		if s.Profile == name {
			p.Total++
			levels[newResult(s).Level].Total++
		}
	}
	for _, s := range r.Scenarios {
		if s.Profile != name {
			continue
		}
		p.Selected++
		switch s.Status {
		case Passed:
			p.Passed++
			levels[s.Level].Passed++
		case Unobserved:
			p.Unobserved++
			levels[s.Level].Unobserved++
		case KnownFailure:
			p.Known++
		case Declined:
			p.Declined++
		case Error:
			p.Errors++
		}
	}
	return p
}
