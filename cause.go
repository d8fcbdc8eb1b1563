package conformance

import (
	"cmp"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/pkg/contract"
)

// nameCauses gives each wrong answer and each error its Cause. Errors share one
// when their messages start alike, and wrong answers when the same thing is
// wrong under the same requirement. What is wrong even for the simplest skill
// needs no other explanation, so there the requirement does not count.
func (r *Report) nameCauses() {
	basic := map[string]bool{}
	for _, s := range r.Scenarios {
		if s.wrong() && (s.ID == "loading.minimal" || s.ID == "loading.body-in.minimal") {
			basic[subject(s.Message)] = true
		}
	}
	for i, s := range r.Scenarios {
		what := subject(s.Message)
		switch {
		case s.Status == Error:
			r.Scenarios[i].Cause, _, _ = strings.Cut(s.Message, "\n")
		case !s.wrong():
		case s.Profile == contract.ProfileLoading && basic[loadedSkills]:
			r.Scenarios[i].Cause = "even the simplest skill does not load"
		case s.Profile == contract.ProfileLoading && basic[what]:
			r.Scenarios[i].Cause = "even the simplest skill: " + what
		default:
			r.Scenarios[i].Cause = cmp.Or(s.Requirement, s.Name) + ": " + what
		}
	}
}

func (s ScenarioResult) wrong() bool { return s.Status == Failed || s.Status == KnownFailure }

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
func (r *Report) sweepingCauses() (groups [][]ScenarioResult) {
	const few = 10
	for _, p := range r.Profiles {
		byCause := map[string][]ScenarioResult{}
		for _, s := range r.Scenarios {
			if s.Profile == p.Name && s.Cause != "" {
				byCause[s.Cause] = append(byCause[s.Cause], s)
			}
		}
		for _, group := range byCause {
			if len(group) > max(few, p.Selected/2) {
				groups = append(groups, group)
			}
		}
	}
	return groups
}
