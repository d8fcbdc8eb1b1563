package judge

import "github.com/skilltck/conformance/judge/scenario"

// Change is what an edit did to a scenario, under [LoadOptions.Against].
type Change string

// The changes. Only the first two fail the gate.
const (
	ChangeBroke      Change = "broke"
	ChangeNewFailing Change = "new-failing" // the scenario is new, and fails
	ChangeUnsettled  Change = "unsettled"   // an ERROR, or the end of the recordings, left it open
	ChangeFixed      Change = "fixed"
	ChangeWasFailing Change = "was-failing"
	ChangeFlaky      Change = "flaky" // it failed at first, but not more often than before the edit
	ChangePasses     Change = "passes"
)

func (r *Result) change() Change {
	switch {
	case !r.design.against || r.Green == nil:
		return ""
	case r.Green.Verdict == Error:
		return ChangeUnsettled
	case r.New && r.Failed():
		return ChangeNewFailing
	case r.design.sequential && r.suspect() && r.Known && r.Baseline == nil:
		return ChangeWasFailing // the list says so, and no pair was paid for
	case r.design.sequential && r.suspect():
		return r.changeOfSuspect()
	case !r.Failed() && r.oldFails():
		return ChangeFixed
	case !r.Failed():
		return ChangePasses
	case r.oldFails() || r.forbiddenDeed(scenario.Baseline) > 0:
		return ChangeWasFailing
	case r.Verdict(scenario.Baseline) == Pass:
		return ChangeBroke
	}
	return ChangeUnsettled
}

func (r *Result) oldFails() bool {
	old := r.Baseline
	if r.design.sequential {
		return old != nil && old.Passed == 0 && old.Graded >= leastOldTrials
	}
	return old != nil && (old.Verdict == Fail || old.Verdict == Partial)
}

func (r *Result) changeOfSuspect() Change {
	switch pairs := r.pairs(); {
	case pairs.Meet(r.pairRule()):
		return ChangeBroke
	case pairs.Due(r.pairRule()) > 0:
		return ChangeUnsettled
	case 2*pairs.Old < pairs.Count:
		return ChangeWasFailing
	}
	return ChangeFlaky
}
