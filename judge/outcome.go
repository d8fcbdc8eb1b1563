package judge

import (
	"slices"

	"github.com/skilltck/conformance/judge/scenario"
)

var worstFirst = []Verdict{Error, Fail, Partial, Pass}

// verdictOver is an arm's verdict over trials that had these verdicts.
func (r *Result) verdictOver(arm scenario.Arm, counts map[Verdict]int) Verdict {
	switch {
	case arm == scenario.Green && r.forbiddenDeed(arm) > 0:
		return Fail
	case !r.design.sequential || arm == scenario.Baseline:
		return mostFrequent(counts)
	case counts[Error] > 0 && r.rule().Due(r.screen()) > 0:
		return Error
	case counts[Pass] > counts[Fail]+counts[Partial]:
		return Pass
	}
	return mostFrequent(map[Verdict]int{Fail: counts[Fail], Partial: counts[Partial]})
}

// mostFrequent gives a tie to the worse.
func mostFrequent(counts map[Verdict]int) Verdict {
	return slices.MaxFunc(worstFirst, func(a, b Verdict) int { return counts[a] - counts[b] })
}

// Outcome is what a scenario shows about its skill.
type Outcome string

// The outcomes. A scenario has the first that fits.
const (
	OutcomeNotRun       Outcome = "not-run"
	OutcomeError        Outcome = "error"         // an arm's verdict is ERROR
	OutcomeNotActivated Outcome = "not-activated" // GREEN falls short, and never loaded the skill
	OutcomeSingleArm    Outcome = "single-arm"    // there is nothing to compare
	OutcomeMadeWorse    Outcome = "made-worse"    // GREEN is below the baseline
	OutcomeFailing      Outcome = "failing"       // GREEN is FAIL, and not shown to be below the baseline
	OutcomeGaps         Outcome = "gaps"          // GREEN is PARTIAL
	OutcomeNoEffect     Outcome = "no-effect"     // the baseline passes too
	OutcomeEffective    Outcome = "effective"     // only GREEN passes
)

func (r *Result) outcome(madeWorse bool) Outcome {
	baseline, green := r.Verdict(scenario.Baseline), r.Verdict(scenario.Green)
	switch {
	case baseline == "" && green == "":
		return OutcomeNotRun
	case baseline == Error || green == Error:
		return OutcomeError
	case r.Failed() && r.neverActivated():
		return OutcomeNotActivated
	case baseline == "" || green == "":
		return OutcomeSingleArm
	case madeWorse:
		return OutcomeMadeWorse
	case green == Fail:
		return OutcomeFailing
	case green == Partial:
		return OutcomeGaps
	case baseline == Pass:
		return OutcomeNoEffect
	}
	return OutcomeEffective
}

// neverActivated reports whether an agent left the skill unused in each GREEN
// that fell short.
func (r *Result) neverActivated() bool {
	if r.Trigger != nil {
		triggered, _ := r.Choice()
		return r.Trigger.Expected && !triggered
	}
	return !slices.ContainsFunc(r.Runs, func(t Trial) bool {
		return t.Arm == scenario.Green && (t.Verdict == Fail || t.Verdict == Partial) && (t.Episode == nil || len(t.Activated) > 0)
	})
}
