package judge

import (
	"slices"

	"github.com/skilltck/conformance/judge/scenario"
)

// settle makes what one run showed about an item hold for all arms and trials:
// how the judge read it, and that only GREEN can meet it.
func (r *Result) settle() {
	changed := false
	for i, item := range r.Checklist {
		settled := r.settled(i)
		if settled.Reading == item.Reading && settled.GreenOnly == item.GreenOnly && !r.disagreesOn(i) {
			continue
		}
		if !changed {
			r.Checklist, changed = slices.Clone(r.Checklist), true // the suite shares it
		}
		r.Checklist[i] = settled
		for _, run := range r.Runs {
			if run.Verdict != Error {
				run.Items[i] = restate(run.Items[i], settled)
			}
		}
	}
	if !changed {
		return
	}
	if len(r.ItemsFor(scenario.Baseline)) == 0 {
		r.Runs = slices.DeleteFunc(r.Runs, func(run Trial) bool { return run.Arm == scenario.Baseline })
	}
	for i := range r.Runs {
		if run := &r.Runs[i]; run.Verdict != Error {
			run.Verdict, run.Score = verdict(&r.Scenario, run, run.Arm), weightedScore(&r.Scenario, run)
		}
	}
}

// settled returns the checklist's item at this index, with all that the runs showed.
func (r *Result) settled(i int) scenario.Item {
	item := r.Checklist[i]
	fromSkill, inBaseline := false, false
	for _, run := range r.Runs {
		if run.Verdict == Error {
			continue
		}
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

// disagreesOn reports whether some run was graded before the item was settled.
func (r *Result) disagreesOn(i int) bool {
	return slices.ContainsFunc(r.Runs, func(run Trial) bool {
		return run.Verdict != Error && (run.Items[i].Reading != r.Checklist[i].Reading || run.Items[i].GreenOnly != r.Checklist[i].GreenOnly)
	})
}

// restate gives a finding in terms of the settled item. Where the judge found
// that "the query does not use X" holds, the prohibition was kept.
func restate(f scenario.Finding, item scenario.Item) scenario.Finding {
	if item.Forbidden() != f.Forbidden() {
		return scenario.Finding{Item: item}
	}
	f.Item = item
	return f
}
