package judge

import (
	"fmt"
	"strconv"
	"strings"
)

// Advice says what the author should do next, or "" if nothing.
func (r *Result) Advice() string {
	switch {
	case r.NotRun != nil:
		return r.NotRun.Detail
	case r.Outcome == OutcomeError:
		return "mend the error and run again; this says nothing about the skill"
	case r.Outcome == OutcomeMadeWorse && r.BaselineSkill != nil:
		return "the earlier version did better, so look again at the edit; " + r.shortfall()
	case r.Outcome == OutcomeMadeWorse:
		return "the model did better without the skill, so look for what misleads it; " + r.shortfall()
	case r.Failed():
		return r.shortfall()
	case r.Outcome == OutcomeNoEffect && r.BaselineSkill != nil:
		return "both versions pass, so this scenario does not show the edit"
	case r.Outcome == OutcomeNoEffect:
		return "the model passes without the skill, so ask for something that only the skill teaches"
	case r.Outcome == OutcomeSingleArm:
		return "run both arms to see what the skill changes"
	}
	return ""
}

// shortfall names the items that GREEN did not always meet.
func (r *Result) shortfall() string {
	var parts []string
	if numbers := r.unmet(Must); numbers != "" {
		parts = append(parts, fmt.Sprintf("teach %s in the skill, or check that the prompt invites it", numbers))
	}
	if numbers := r.unmet(MustNot); numbers != "" {
		parts = append(parts, fmt.Sprintf("make the skill rule out %s", numbers))
	}
	return strings.Join(parts, "; ")
}

// unmet gives "item 2" or "items 2, 3", or "" for none.
func (r *Result) unmet(kind Kind) string {
	var numbers []string
	for i, item := range r.Checklist {
		if met, graded := r.Tally(Green, i); item.Kind == kind && met < graded {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	return [...]string{"", "item ", "items "}[min(len(numbers), 2)] + strings.Join(numbers, ", ")
}
