package judge

import (
	"slices"

	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// Verdict is the grade of one response. It is computed from the findings, and
// never taken from the judge.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "PASS"    // every MUST is present, and no MUST NOT
	Partial Verdict = "PARTIAL" // no MUST NOT is present, but some MUST is missing or a limit ended the episode
	Fail    Verdict = "FAIL"    // a MUST NOT is present, no MUST is, or no item applies
	Error   Verdict = "ERROR"   // there is no answer to grade, or no grading to trust
)

var worstFirst = []Verdict{Error, Fail, Partial, Pass}

// verdict grades a run on the items that count in an arm.
func verdict(s *scenario.Scenario, t *Trial, arm scenario.Arm) Verdict {
	verdict := verdictOf(slices.DeleteFunc(slices.Clone(t.Items), func(f scenario.Finding) bool { return !f.CountsIn(arm) }))
	if verdict == Pass && t.cutShort(s) {
		return Partial
	}
	return verdict
}

func verdictOf(findings []scenario.Finding) Verdict {
	found, missing, inapplicable := 0, 0, 0
	for _, f := range findings {
		switch {
		case f.Inapplicable:
			inapplicable++
		case f.Kind == scenario.MustNot && f.Present:
			return Fail
		case f.Present:
			found++
		case f.Kind != scenario.MustNot:
			missing++
		}
	}
	switch {
	case inapplicable > 0 && inapplicable == len(findings):
		return Fail
	case missing == 0:
		return Pass
	case found == 0:
		return Fail
	}
	return Partial
}

// mostFrequent is an arm's verdict over its trials. A tie goes to the worse.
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
	OutcomeFailing      Outcome = "failing"       // both are FAIL
	OutcomeGaps         Outcome = "gaps"          // GREEN is PARTIAL
	OutcomeNoEffect     Outcome = "no-effect"     // the baseline passes too
	OutcomeEffective    Outcome = "effective"     // only GREEN passes
)

// outcome takes GREEN's verdict on the items that the baseline has too.
func (r *Result) outcome(shared Verdict) Outcome {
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
	case slices.Index(worstFirst, shared) < slices.Index(worstFirst, baseline):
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

// cutShort reports whether a limit or the agent ended this run of a scenario before
// the model had finished. Such a run is graded as it stands, and is never a PASS.
func (t *Trial) cutShort(s *scenario.Scenario) bool {
	return t.Episode != nil && s.Trigger == nil && t.Stop != "" && t.Stop != llm.StopEnd
}
