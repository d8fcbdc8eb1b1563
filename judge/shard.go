package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Shard is one of several equal parts of a suite, which deal its scenarios out
// in turn. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Count }

func (s Shard) holds(sc int) bool { return s.Count == 0 || sc%s.Count == s.Index-1 }

// Merge joins the reports of a run's shards, in any order, into the report that
// one whole run would have given. A shard that is missing, repeated or from
// another run is an error.
func Merge(reports ...*Report) (*Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("there are no reports to merge")
	}
	reports = slices.SortedFunc(slices.Values(reports), func(a, b *Report) int { return a.Shard.Index - b.Shard.Index })
	first := cmp.Or(reports[0].Shard, Shard{1, 1})
	merged, total := *reports[0], 0
	merged.Shard, merged.Bill, merged.Scenarios = Shard{}, Bill{Prices: merged.Prices}, []Result{}
	for i, report := range reports {
		if merged.JudgeMethods == nil {
			merged.JudgeMethods = report.JudgeMethods
		}
		switch shard := cmp.Or(report.Shard, Shard{1, 1}); {
		case shard.Count != first.Count || report.Suite != merged.Suite || report.Against != merged.Against:
			return nil, fmt.Errorf("shards %s and %s are of different runs: their scenarios, skills, models or settings differ",
				first, shard)
		case report.JudgeMethods != nil && !slices.Equal(report.JudgeMethods, merged.JudgeMethods):
			return nil, fmt.Errorf("shard %s was graded by the method %s, and an earlier one by %s: "+
				"give all shards the same --judge-method", shard, report.JudgeMethods, merged.JudgeMethods)
		case shard.Index <= i:
			return nil, fmt.Errorf("shard %s is given twice", shard)
		case shard.Index > i+1:
			return nil, fmt.Errorf("shard %s is missing", Shard{i + 1, first.Count})
		case len(report.Ablation) != len(merged.Ablation):
			return nil, fmt.Errorf("shard %s lacks some of its sections", shard)
		}
		if report.Agent != nil && report.Agent.Translated {
			merged.Agent = report.Agent
		}
		merged.Bill, merged.Stopped = merged.Plus(report.Bill), cmp.Or(merged.Stopped, report.Stopped)
		total += len(report.Scenarios)
	}
	if len(reports) < first.Count {
		return nil, fmt.Errorf("shard %s is missing", Shard{len(reports) + 1, first.Count})
	}
	for i := range total {
		report := reports[i%first.Count]
		if i/first.Count >= len(report.Scenarios) {
			return nil, fmt.Errorf("shard %s lacks some of its scenarios", report.Shard)
		}
		merged.Scenarios = append(merged.Scenarios, report.Scenarios[i/first.Count])
	}
	merged.addAblations(reports[1:])
	merged.summarise()
	return &merged, nil
}

// addAblations adds what other shards found of each section, with the ids in the scenarios' order.
func (r *Report) addAblations(shards []*Report) {
	order := map[string]int{}
	for i, result := range r.Scenarios {
		order[result.ID] = i
	}
	place := func(line string) int { return order[strings.SplitN(line, ": ", 2)[0]] }
	join := func(a, b []string) []string {
		both := append(slices.Clone(a), b...)
		slices.SortStableFunc(both, func(a, b string) int { return place(a) - place(b) })
		return both
	}
	r.Ablation = slices.Clone(r.Ablation)
	for _, shard := range shards {
		for i, other := range shard.Ablation {
			s := &r.Ablation[i]
			s.NeededBy = join(s.NeededBy, other.NeededBy)
			s.Unsure, s.Errors = join(s.Unsure, other.Unsure), join(s.Errors, other.Errors)
			s.Tried, s.Untried = s.Tried+other.Tried, s.Untried+other.Untried
		}
	}
}
