package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// Advice says what the author should do next, or "" if nothing.
func (r *Result) Advice() string {
	switch doubt := r.doubtful(); {
	case r.NotRun != nil:
		return r.NotRun.Detail
	case r.Outcome == OutcomeError:
		return "mend the error and run again; this says nothing about the skill"
	case r.Change == ChangeFlaky || r.Change == ChangeFixed || r.Change == ChangePasses && doubt == 0:
		return ""
	case r.Trigger != nil:
		return r.triggerAdvice()
	case r.Outcome == OutcomeNotActivated:
		return "the agent never loaded the skill, so make its description fit this prompt; --activate tests the body alone"
	case r.Failed() && r.greenRun(func(t *Trial) bool { return t.cutShort(&r.Scenario) }):
		return strings.TrimSuffix("the episode ended before the model had finished (--max-turns, --timeout); "+r.shortfall(), "; ")
	case r.Outcome == OutcomeEffective && !r.greenRun(func(t *Trial) bool { return t.Episode == nil || len(t.Activated) > 0 }):
		return "the agent never loaded the skill, so the difference is its description's, or chance"
	case doubt > 0 && !r.Failed():
		return fmt.Sprintf("read the quotes: the judge found item %d in an answer that has none of its exact values (skilltck calibrate measures a judge)", doubt)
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
	case r.Outcome == OutcomeSingleArm && len(r.ItemsFor(scenario.Baseline)) == 0:
		return "every item names the skill or its files, so add one that a baseline could meet"
	case r.Outcome == OutcomeSingleArm:
		return "run both arms to see what the skill changes"
	}
	return ""
}

// greenRun reports whether some graded run of GREEN has a property.
func (r *Result) greenRun(has func(*Trial) bool) bool {
	return slices.ContainsFunc(r.Runs, func(t Trial) bool { return t.Arm == scenario.Green && t.Verdict != Error && has(&t) })
}

func (r *Result) triggerAdvice() string {
	switch triggered, skill := r.Choice(); {
	case !r.Failed():
		return ""
	case triggered && r.Trigger.Expected:
		return "another skill was activated too, so set the two descriptions apart"
	case triggered:
		return "narrow the description of " + skill + ", or say there when not to use it"
	case skill != "":
		return skill + " took it, so set the two descriptions apart"
	}
	return "no skill was activated, so name this kind of request in the description"
}

// doubtful returns the number of a MUST item whose quote is true but may not bear
// on it, or 0. That changes no verdict, since an answer may put a value in other
// words.
func (r *Result) doubtful() int {
	for _, run := range r.Runs {
		response := strings.ToLower(run.Response)
		for i, f := range run.Items {
			if f.Kind != scenario.Must || !f.Present || !check.NeedsJudge(f.Item) || f.Step > 0 || f.File != "" {
				continue
			}
			if values := wording.Values(f.Text); values != nil && !slices.ContainsFunc(values, func(value string) bool { return wording.Knows(response, value) }) {
				return i + 1
			}
		}
	}
	return 0
}

// shortfall names the items that GREEN did not always meet.
func (r *Result) shortfall() string {
	var parts []string
	if numbers := r.unmet(scenario.Must); numbers != "" {
		parts = append(parts, fmt.Sprintf("teach %s in the skill, or check that the prompt invites it", numbers))
	}
	if numbers := r.unmet(scenario.MustNot); numbers != "" {
		parts = append(parts, fmt.Sprintf("make the skill rule out %s", numbers))
	}
	return strings.Join(parts, "; ")
}

// unmet gives "item 2" or "items 2, 3", or "" for none.
func (r *Result) unmet(kind scenario.Kind) string {
	var numbers []string
	for i, item := range r.Checklist {
		if met, graded := r.Tally(scenario.Green, i); item.Kind == kind && met < graded {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	return [...]string{"", "item ", "items "}[min(len(numbers), 2)] + strings.Join(numbers, ", ")
}
