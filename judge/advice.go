package judge

import (
	"cmp"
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
	case r.Failed():
		return r.failureAdvice()
	case r.Outcome == OutcomeEffective && !r.greenRun(func(t *Trial) bool { return t.Episode == nil || len(t.Activated) > 0 }):
		return "the agent never loaded the skill, so the difference is its description's, or chance"
	case doubt > 0:
		return fmt.Sprintf("read the quotes: the judge found item %d in an answer that has none of its exact values (skilltck calibrate measures a judge)", doubt)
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

// Failure returns the run of GREEN that best shows why the scenario failed: one with
// the commonest cause. It also reports whether most of those that failed share that.
func (r *Result) Failure() (run *Trial, typical bool) {
	counts, failures := map[scenario.CauseKind]int{}, 0
	for i, t := range r.Runs {
		if t.Arm != scenario.Green || t.Verdict == Pass || t.Verdict == Error {
			continue
		}
		failures++
		if counts[t.cause().Kind]++; run == nil || counts[t.cause().Kind] > counts[run.cause().Kind] {
			run = &r.Runs[i]
		}
	}
	return run, run != nil && 2*counts[run.cause().Kind] > failures
}

func (t *Trial) cause() scenario.Cause { return *cmp.Or(t.Cause, &scenario.Cause{}) }

// advice has a text for each cause that the author can act on.
var advice = map[scenario.CauseKind]string{
	scenario.NotLoaded: "the agent never loaded the skill, so make its description fit this prompt; " +
		"--activate tests the body alone",
	scenario.CutShort:  "the episode ended before the model had finished, so raise --max-turns or --timeout",
	scenario.NoFake:    "no fake fitted `{subject}`, so add one to the test's world",
	scenario.BadCall:   "a call to {subject} broke what its fake expects, so say in the skill what that tool takes",
	scenario.NoProgram: "the program `{subject}` is missing, so install it, or fake it under `commands:` in a world",
	scenario.NoLibrary: "the library `{subject}` is missing, so name its package under `packages:` in a world",
	scenario.Asked: "it asked a question that nobody answered, so add a reply under `user:` in a world, " +
		"or say more in the prompt",
	scenario.NotRead: "item {item} needs {subject}, which the agent did not read, so say in SKILL.md when to read it",
	scenario.NotSent: "item {item} needs {subject}, which was not sent, so add `Include: {subject}`, or use --agent",
	scenario.NotFollowed: "the skill was read and not followed, so make what it says of item {item} plainer, " +
		"or put it first",
}

func (r *Result) failureAdvice() string {
	var c scenario.Cause
	if run, typical := r.Failure(); r.Outcome == OutcomeNotActivated {
		c.Kind = scenario.NotLoaded
	} else if typical {
		c = run.cause()
	}
	text := strings.NewReplacer("{subject}", c.Subject, "{item}", strconv.Itoa(c.Item)).Replace(advice[c.Kind])
	switch {
	case r.Outcome == OutcomeMadeWorse && r.BaselineSkill != nil:
		text = "the earlier version did better, so look again at the edit; " + text
	case r.Outcome == OutcomeMadeWorse:
		text = "the model did better without the skill; " + cmp.Or(text, "look for what misleads it")
	}
	return strings.TrimSuffix(text, "; ")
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
