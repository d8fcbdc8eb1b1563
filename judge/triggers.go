package judge

import (
	"cmp"
	"slices"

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

func (r *Report) summariseTriggers() {
	r.Triggers = nil
	places := map[[2]string]int{}
	for _, result := range r.Results() {
		if result.Trigger == nil || result.NotRun != nil {
			continue
		}
		key := [2]string{result.Name, result.Trigger.Split}
		if _, ok := places[key]; !ok {
			places[key] = len(r.Triggers)
			r.Triggers = append(r.Triggers, TriggerSummary{Skill: key[0], Split: key[1], TakenBy: map[string]int{}})
		}
		t := &r.Triggers[places[key]]
		t.add(result)
		if !r.DryRun {
			t.HitRate, t.FalseRate = shareOf(t.Hit, t.Should), shareOf(t.False, t.ShouldNot)
		}
	}
}

func (t *TriggerSummary) add(result *Result) {
	if result.Verdict(scenario.Green) == Error {
		t.Errors++
		return
	}
	if count(result.GradedRuns(scenario.Green), func(run *Trial) bool { return run.Stop == llm.StopTurns }) > 0 {
		t.Cut++
	}
	triggered, skill := result.Choice()
	if !result.Trigger.Expected {
		t.ShouldNot++
		if triggered {
			t.False++
		}
		return
	}
	t.Should++
	if triggered {
		t.Hit++
	} else if skill != "" {
		t.TakenBy[skill]++
	}
}

func shareOf(some, all int) *Estimate {
	if all == 0 {
		return nil
	}
	return new(rounded(stats.Rate(some, all)))
}
