package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/reach"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/suite"
)

// ExitCode is 1 if a scenario [Report.Fails] the run, or a known failure is
// stale. Otherwise it is 2 if a scenario ended in an error or the run has
// Problems, and otherwise 0.
func (r *Report) ExitCode() int {
	broke := func(s ScenarioResult) bool { return s.Status == Error }
	switch {
	case len(r.Stale) > 0, slices.ContainsFunc(r.Scenarios, r.Fails):
		return 1
	case len(r.Problems) > 0, slices.ContainsFunc(r.Scenarios, broke):
		return 2
	}
	return 0
}

// Fails reports whether a result is a wrong answer that fails the run: one that
// is no known failure, of a must scenario or in a strict run.
func (r *Report) Fails(s ScenarioResult) bool {
	return s.Status == Failed && (s.Level == Must || r.Strict)
}

func (r *Report) tally(all []suite.Scenario, claimed []contract.Profile) {
	r.Profiles, r.Problems = []ProfileResult{}, []string{}
	problem := func(format string, args ...any) { r.Problems = append(r.Problems, fmt.Sprintf(format, args...)) }
	// A misspelt claim would go untested in silence. Any other unknown claim may be for a later kit.
	for _, claim := range names(claimed) {
		if nearest, likely := suggest.Nearest(claim, names(contract.Profiles())); likely && nearest != claim {
			problem("the implementation claims %q, which is no profile; it may mean %q", claim, nearest)
		}
	}
	var unclaimed []string
	for _, name := range contract.AllProfiles() {
		p := r.count(name, all)
		if p.Selected == 0 {
			continue
		}
		p.Claimed = slices.Contains(claimed, name)
		p.Conformant = r.Certifies && p.Claimed && p.Errors == 0 && p.Must.Passed+p.Must.Unobserved == p.Must.Total
		switch {
		case !p.Claimed && slices.Contains(r.Selection.Profiles, name):
			problem("the profile %s was asked for, but the implementation does not claim it", name)
		case !p.Claimed:
			unclaimed = append(unclaimed, string(name))
		case r.Certifies && name == contract.ProfileLoading:
			p.Reach = r.reach()
		}
		r.Profiles = append(r.Profiles, p)
	}
	if len(r.Problems) == 0 && len(unclaimed) > 0 && len(unclaimed) == len(r.Profiles) {
		problem("nothing ran: the implementation claims %q, and the scenarios are of %s",
			claimed, strings.Join(unclaimed, ", "))
	}
}

func (r *Report) count(name contract.Profile, all []suite.Scenario) ProfileResult {
	p := ProfileResult{Name: name, Follows: name.Library()}
	levels := map[Level]*Count{Must: &p.Must, Should: &p.Should, May: {}}
	for _, s := range all {
		if s.Profile == name {
			p.Total++
			levels[Level(s.Level)].Total++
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

// reach needs a result for every scenario of loading.
func (r *Report) reach() *Reach {
	passed := map[string]bool{}
	for _, s := range r.Scenarios {
		passed[s.ID] = s.Status == Passed
	}
	total, loaded, gains := reach.Published().Predict(passed)
	result := &Reach{Skills: total, Gains: append([]Gain{}, gains...)}
	result.Share = math.Round(1e4*float64(loaded)/float64(total)) / 1e4
	for _, s := range r.Scenarios {
		// In these a good skill stands beside a bad file. A loader that loads nothing anyway has nothing to hide.
		if strings.HasPrefix(s.ID, "loading.neighbour.") && !passed[s.ID] && passed[reach.Plain] {
			result.Contagious, result.HiddenBy = true, append(result.HiddenBy, s.ID)
		}
	}
	return result
}

// nameCauses gives each wrong answer and each error its Cause. Errors share one
// when their messages start alike, and wrong answers when the same thing is
// wrong under the same requirement. What is wrong even for the simplest skill
// needs no other explanation, so there the requirement does not count.
func (r *Report) nameCauses() {
	basic := map[string]bool{}
	for _, s := range r.Scenarios {
		if s.Wrong() && (s.ID == "loading.minimal" || s.ID == "loading.body-in.minimal") {
			basic[subject(s.Message)] = true
		}
	}
	for i, s := range r.Scenarios {
		what := subject(s.Message)
		switch {
		case s.Status == Error:
			r.Scenarios[i].Cause, _, _ = strings.Cut(s.Message, "\n")
		case !s.Wrong():
		case s.Profile == contract.ProfileLoading && basic[loadedSkills]:
			r.Scenarios[i].Cause = "even the simplest skill does not load"
		case s.Profile == contract.ProfileLoading && basic[what]:
			r.Scenarios[i].Cause = "even the simplest skill: " + what
		default:
			r.Scenarios[i].Cause = cmp.Or(s.Requirement, s.Name) + ": " + what
		}
	}
}

// Wrong reports whether the result is a wrong answer, expected or not.
func (s ScenarioResult) Wrong() bool { return s.Status == Failed || s.Status == KnownFailure }

const loadedSkills = "the loaded skills"

// opening matches the words before the values in a message such as
// `the description: got "a", want "b"`.
var opening = lazy.Regexp(`\A(the [a-z -]+?)(:| \(| ")`)

// subject says what a wrong answer's message is about.
func subject(message string) string {
	if strings.HasPrefix(message, "got the skills ") {
		return loadedSkills
	}
	if m := opening().FindStringSubmatch(message); m != nil {
		return m[1]
	}
	return "the answer"
}

// sweepingCauses returns each group of results whose one cause takes more than
// half of a profile, and more than would be read one by one.
func (r *Report) sweepingCauses() [][]ScenarioResult {
	const few = 10
	groups := slice.GroupBy(r.Scenarios, func(s ScenarioResult) string { return string(s.Profile) + " " + s.Cause })
	return slice.Filter(groups, func(group []ScenarioResult) bool {
		sweeps := func(p ProfileResult) bool { return p.Name == group[0].Profile && len(group) > max(few, p.Selected/2) }
		return group[0].Cause != "" && slices.ContainsFunc(r.Profiles, sweeps)
	})
}
