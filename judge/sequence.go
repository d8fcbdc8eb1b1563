package judge

import (
	"cmp"
	"slices"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/stats"
	"github.com/skilltck/conformance/judge/scenario"
)

const (
	// stalePasses in a row show that a known failure is mended, and was not just lucky.
	stalePasses = 8
	// An edit fixed a scenario if the old skill fails oldTrials times, or at least
	// leastOldTrials times where the recordings hold no more.
	oldTrials, leastOldTrials = 3, 2
)

// A design is what a scenario's figures need to know of the run that it was in.
type design struct {
	sequential bool // trials went on until the verdict was clear
	against    bool // the baseline is the skill before an edit
	suiteSize  int
}

func (r *Report) design() design { return design{r.Trials == 0, r.Against != "", r.SuiteSize} }

// rule is the one that GREEN's first trials follow.
func (r *Result) rule() stats.Rule {
	if r.design.against && !r.New {
		return stats.Clears
	}
	return stats.Passes
}

// pairRule is the one that confirms that GREEN is worse than the baseline.
func (r *Result) pairRule() stats.Rule {
	if r.design.against {
		return stats.Regression(r.design.suiteSize)
	}
	return stats.Worse
}

// passes lists an arm's graded trials in order, on the items that count in some arm.
func (r *Result) passes(arm, itemsOf scenario.Arm) []bool {
	return slice.Map(r.GradedRuns(arm), func(run *Trial) bool { return r.verdictOn(run, itemsOf) == Pass })
}

func (r *Result) verdictOn(run *Trial, itemsOf scenario.Arm) Verdict {
	if run.Verdict == Error || run.Arm == itemsOf {
		return run.Verdict
	}
	return verdict(&r.Scenario, run, itemsOf)
}

// screen says where the rule ends on GREEN's trials, or how far they have got.
func (r *Result) screen() (lead, steps int) {
	return r.rule().Follow(r.passes(scenario.Green, scenario.Green))
}

// pairs counts the trials that both arms ran after the screen. Those of the screen
// are left out: they made the scenario a suspect, so they lean towards failure.
func (r *Result) pairs() (pairs stats.Pairs) {
	_, screened := r.screen()
	old := map[int]Verdict{}
	for _, run := range r.Runs {
		before, paired := old[run.Number]
		switch {
		case run.Number <= screened || run.Verdict == Error:
		case run.Arm == scenario.Baseline:
			old[run.Number] = run.Verdict
		case paired:
			pairs.Add(before == Pass, r.verdictOn(&run, scenario.Baseline) == Pass)
		}
	}
	return pairs
}

// forbiddenDeed returns the number of a MUST NOT Do that code saw broken in some
// trial of an arm, or 0. No judge can have erred there, and no majority undoes it.
func (r *Result) forbiddenDeed(arm scenario.Arm) int {
	for _, run := range r.GradedRuns(arm) {
		at := slices.IndexFunc(run.Items, func(f scenario.Finding) bool {
			return f.Present && f.Forbidden() && f.Rule != nil && !check.NeedsJudge(f.Item)
		})
		if at >= 0 && r.Trigger == nil {
			return at + 1
		}
	}
	return 0
}

// suspect reports whether GREEN may be worse than the baseline, once it is screened.
func (r *Result) suspect() bool {
	lead, _ := r.screen()
	if r.design.against {
		return !r.New && (lead <= 0 || r.forbiddenDeed(scenario.Green) > 0)
	}
	baseline := r.passes(scenario.Baseline, scenario.Baseline)
	shared, _ := r.rule().Follow(r.passes(scenario.Green, scenario.Baseline))
	return lead <= 0 && shared <= 0 && len(baseline) > 0 && baseline[0]
}

// A sequence decides which trials a scenario is due.
type sequence struct {
	*Result
	arms  []scenario.Arm // those that may still run
	fixed int            // Options.Trials
}

func (s session) newSequence(result *Result) *sequence {
	q := &sequence{Result: result, fixed: s.Trials}
	result.Known = result.listedIn(s.KnownFailures)
	// A trigger query has no baseline, nor has a checklist that only GREEN can meet.
	hasBaseline := result.Trigger == nil && len(result.ItemsFor(scenario.Baseline)) > 0
	if result.design.against {
		hasBaseline = result.BaselineSkill != nil || !result.New
	}
	if hasBaseline && s.Arm != scenario.Green {
		q.arms = append(q.arms, scenario.Baseline)
	}
	if s.Arm != scenario.Baseline {
		q.arms = append(q.arms, scenario.Green)
	}
	return q
}

// end gives an arm no more trials.
func (q *sequence) end(arm scenario.Arm) {
	q.arms = slices.DeleteFunc(q.arms, func(open scenario.Arm) bool { return open == arm })
}

// due lists the trials that are needed next, whatever their results. Each is ERROR
// until it is graded.
func (q *sequence) due() []Trial {
	baseline, green := scenario.Baseline, scenario.Green
	lead, screened := q.screen()
	passed := q.passes(green, green)
	ran := len(passed)
	switch {
	case q.NotRun != nil || q.fixed > 0 && len(q.Runs) > 0:
		return nil
	case q.fixed > 0:
		return q.trials(0, q.fixed, baseline, green)
	case len(q.Runs) == 0 && !q.design.against:
		return append(q.trials(0, 1, baseline), q.trials(0, q.rule().Due(0, 0), green)...)
	case q.rule().Due(lead, screened) > 0:
		return q.trials(ran, q.rule().Due(lead, screened), green)
	case q.Known && ran < stalePasses && !slices.Contains(passed, false) && slices.Contains(q.arms, green):
		return q.trials(ran, 1, green)
	case q.suspect() && !q.Known && len(q.arms) == 2:
		return q.trials(ran, q.pairs().Due(q.pairRule()), baseline, green)
	}
	// Whether the edit fixed a scenario that passes is for the old skill to show.
	old := q.passes(baseline, baseline)
	if q.design.against && lead > 0 && !q.suspect() && len(old) < oldTrials && !slices.Contains(old, true) {
		return q.trials(len(old), 1, baseline)
	}
	return nil
}

// free reports whether a trial is worth having only if it is recorded. Running the
// old skill for every scenario that passes would add a third to the cost of a pull
// request, so that is paid for only where the scenario is new or known to fail.
func (q *sequence) free(trial Trial) bool {
	return q.design.against && q.fixed == 0 && trial.Arm == scenario.Baseline && !q.New && !q.Known && !q.suspect()
}

// optional reports whether the scenario has a verdict without this trial.
func (q *sequence) optional(trial Trial) bool {
	return q.fixed == 0 && (trial.Number > 1 || q.design.against && trial.Arm == scenario.Baseline)
}

// trials makes so many trials after a number, in those of some arms that are open.
func (q *sequence) trials(after, count int, arms ...scenario.Arm) (due []Trial) {
	for number := after + 1; number <= after+count; number++ {
		for _, arm := range arms {
			if slices.Contains(q.arms, arm) {
				due = append(due, Trial{Arm: arm, Number: number, Verdict: Error, Items: []scenario.Finding{}})
			}
		}
	}
	return due
}

// add keeps a trial. They are in the order of their numbers, and "baseline" sorts before "green".
func (q *sequence) add(trial Trial) {
	at, _ := slices.BinarySearchFunc(q.Runs, trial, func(a, b Trial) int {
		return cmp.Or(a.Number-b.Number, cmp.Compare(a.Arm, b.Arm))
	})
	q.Runs = slices.Insert(q.Runs, at, trial)
}
