package judge

import (
	"cmp"
	"slices"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/internal/stats"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// TriggerSummary says how often one skill was chosen. It counts queries, each by
// what most of its trials did, and leaves out those that ended in ERROR.
type TriggerSummary struct {
	Skill     string `json:"skill"`
	Split     string `json:"split,omitempty"` // each part of a set has a summary of its own
	Should    int    `json:"should"`          // queries that should activate the skill
	Hit       int    `json:"hit"`             // those of them that did
	ShouldNot int    `json:"should_not"`      // queries that should not
	False     int    `json:"false"`           // those of them that did
	Errors    int    `json:"errors"`
	Cut       int    `json:"cut,omitempty"` // queries of which a trial ended at the limit on turns

	HitRate   *Estimate `json:"hit_rate,omitempty"`   // Hit over Should
	FalseRate *Estimate `json:"false_rate,omitempty"` // False over ShouldNot
	// TakenBy counts the missed queries by the skill that was activated instead.
	TakenBy map[string]int `json:"taken_by"`
}

// Choice returns what a trigger query did in most of its trials: whether it
// activated a skill that it is about, and which skill it activated, or "" for
// none. A tie goes to the worse.
func (r *Result) Choice() (triggered bool, skill string) {
	wanted := scenario.KindOf(!r.Trigger.Expected)
	chosen := map[bool][]string{}
	for _, t := range r.GradedRuns(scenario.Green) {
		at := slices.IndexFunc(t.Items, func(f scenario.Finding) bool { return f.Kind == wanted && f.Present })
		names := t.Activated
		if at >= 0 && t.Items[at].Step > 0 {
			names = t.Transcript[t.Items[at].Step-1].Activated
		}
		chosen[at >= 0] = append(chosen[at >= 0], cmp.Or(names...))
	}
	lead := len(chosen[true]) - len(chosen[false])
	triggered = lead > 0 || lead == 0 && len(chosen[true]) > 0 && !r.Trigger.Expected
	counts := map[string]int{}
	for _, name := range chosen[triggered] {
		counts[name]++
		if counts[name] > counts[skill] {
			skill = name
		}
	}
	return triggered, skill
}

func (r *Report) summariseTriggers() (all []TriggerSummary) {
	queries := slice.Filter(r.Results(), func(r *Result) bool { return r.Trigger != nil && r.NotRun == nil })
	for _, set := range slice.GroupBy(queries, func(r *Result) [2]string { return [2]string{r.Name, r.Trigger.Split} }) {
		t := TriggerSummary{Skill: set[0].Name, Split: set[0].Trigger.Split, TakenBy: map[string]int{}}
		for _, query := range set {
			t.add(query)
		}
		if !r.DryRun {
			t.HitRate, t.FalseRate = shareOf(t.Hit, t.Should), shareOf(t.False, t.ShouldNot)
		}
		all = append(all, t)
	}
	return all
}

func (t *TriggerSummary) add(query *Result) {
	switch triggered, skill := query.Choice(); {
	case query.Verdict(scenario.Green) == Error:
		t.Errors++
		return
	case query.Trigger.Expected && triggered:
		t.Should, t.Hit = t.Should+1, t.Hit+1
	case query.Trigger.Expected:
		t.Should++
		if skill != "" {
			t.TakenBy[skill]++
		}
	case triggered:
		t.ShouldNot, t.False = t.ShouldNot+1, t.False+1
	default:
		t.ShouldNot++
	}
	if slices.ContainsFunc(query.GradedRuns(scenario.Green), func(t *Trial) bool { return t.Stop == llm.StopTurns }) {
		t.Cut++
	}
}

func shareOf(some, all int) *Estimate {
	if all == 0 {
		return nil
	}
	return new(rounded(stats.Rate(some, all)))
}
