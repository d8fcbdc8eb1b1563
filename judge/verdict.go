package judge

import (
	"cmp"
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

// verdict grades a run on the items that count in an arm.
func verdict(s *scenario.Scenario, t *Trial, arm scenario.Arm) Verdict {
	if t.brokeExpect() {
		return Fail
	}
	verdict := verdictOf(t.Items, arm)
	if verdict == Pass && t.cutShort(s) {
		return Partial
	}
	return verdict
}

// weightedScore is the weighted share of an arm's items that a run of a plugin's case met.
func weightedScore(s *scenario.Scenario, t *Trial) *float64 {
	var met, all float64
	for _, f := range t.Items {
		if !f.CountsIn(t.Arm) {
			continue
		}
		all += cmp.Or(f.Weight, 1)
		if f.Met() {
			met += cmp.Or(f.Weight, 1)
		}
	}
	if !s.PluginCase || all == 0 {
		return nil
	}
	return new(met / all)
}

func verdictOf(findings []scenario.Finding, arm scenario.Arm) Verdict {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f scenario.Finding) bool { return !f.CountsIn(arm) })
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

// cutShort reports whether a limit or the agent ended this run of a scenario before
// the model had finished. Such a run is graded as it stands, and is never a PASS.
// A plugin's case may set a few turns on purpose, so that limit does not count there.
func (t *Trial) cutShort(s *scenario.Scenario) bool {
	if t.Episode == nil || s.PluginCase && t.Stop == llm.StopTurns {
		return false
	}
	return s.Trigger == nil && t.Stop != "" && t.Stop != llm.StopEnd
}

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

func (r *Result) outcome() Outcome {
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
	case r.madeWorse():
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
	return !slices.ContainsFunc(r.GradedRuns(scenario.Green), func(t *Trial) bool {
		return t.Verdict != Pass && (t.Episode == nil || len(t.Activated) > 0)
	})
}

// madeWorse compares the arms, which both ran, on the items that the baseline has too.
func (r *Result) madeWorse() bool {
	if r.design.sequential {
		return r.pairs().Meet(r.pairRule()) && (r.Failed() || r.design.against)
	}
	return slices.Index(worstFirst, r.shared.Verdict) < slices.Index(worstFirst, r.Baseline.Verdict)
}

// settle makes what one run showed about an item hold for all arms and trials: how the
// judge read it, and that only GREEN can meet it. It then gives each run its verdict.
func (r *Result) settle() {
	hadBaseline := len(r.ItemsFor(scenario.Baseline)) > 0
	r.Checklist = slices.Clone(r.Checklist) // the suite shares it
	for i := range r.Checklist {
		r.Checklist[i] = r.settled(i)
	}
	if hadBaseline && len(r.ItemsFor(scenario.Baseline)) == 0 {
		r.Runs = slices.DeleteFunc(r.Runs, func(run Trial) bool { return run.Arm == scenario.Baseline })
	}
	for _, run := range r.GradedRuns(bothArms...) {
		for i, item := range r.Checklist {
			// Where the judge found that "the query does not use X" holds, the prohibition was kept.
			if item.Forbidden() != run.Items[i].Forbidden() {
				run.Items[i] = scenario.Finding{}
			}
			run.Items[i].Item = item
		}
		run.Verdict, run.Score = verdict(&r.Scenario, run, run.Arm), weightedScore(&r.Scenario, run)
	}
}

// settled returns the checklist's item at this index, with all that the runs showed.
func (r *Result) settled(i int) scenario.Item {
	item := r.Checklist[i]
	fromSkill, inBaseline := false, false
	for _, run := range r.GradedRuns(bothArms...) {
		f := run.Items[i]
		if f.Reading != (scenario.Reading{}) {
			item = item.ReadAs(f.Reading)
		}
		fromSkill = fromSkill || f.FromSkill && run.Arm == scenario.Green
		inBaseline = inBaseline || f.Present && run.Arm == scenario.Baseline
	}
	// An earlier version of the skill can be loaded too.
	if fromSkill && !inBaseline && !item.Forbidden() && r.BaselineSkill == nil {
		item.GreenOnly = true
	}
	return item
}
