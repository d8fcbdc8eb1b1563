package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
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
	shardOf := func(r *Report) Shard { return cmp.Or(r.Shard, Shard{1, 1}) }
	reports = slices.SortedFunc(slices.Values(reports), func(a, b *Report) int { return shardOf(a).Index - shardOf(b).Index })
	first := reports[0]
	count := shardOf(first).Count
	merged := *first
	merged.Shard, merged.Cost, merged.Scenarios = Shard{}, episode.Cost{}, []Result{}
	merged.ModelUsage, merged.Paid = llm.Usage{}, 0
	total := 0
	for i, report := range reports {
		switch shard := shardOf(report); {
		case shard.Count != count || report.Suite != first.Suite || report.Against != first.Against:
			return nil, fmt.Errorf("shards %s and %s are of different runs: their scenarios, skills, models or settings differ", shardOf(first), shard)
		case shard.Index <= i:
			return nil, fmt.Errorf("shard %s is given twice", shard)
		case shard.Index > i+1:
			return nil, fmt.Errorf("shard %s is missing", Shard{i + 1, count})
		}
		merged.Add(report.Cost)
		merged.ModelUsage, merged.Paid = merged.ModelUsage.Add(report.ModelUsage), roundDollars(merged.Paid+report.Paid)
		if report.Agent != nil && report.Agent.Translated {
			merged.Agent = report.Agent
		}
		merged.Stopped = cmp.Or(merged.Stopped, report.Stopped)
		total += len(report.Scenarios)
	}
	if len(reports) < count {
		return nil, fmt.Errorf("shard %s is missing", Shard{len(reports) + 1, count})
	}
	for i := range total {
		report := reports[i%count]
		if i/count >= len(report.Scenarios) {
			return nil, fmt.Errorf("shard %s lacks some of its scenarios", report.Shard)
		}
		merged.Scenarios = append(merged.Scenarios, report.Scenarios[i/count])
	}
	if err := mergeAblation(&merged, reports); err != nil {
		return nil, err
	}
	merged.summarise()
	return &merged, nil
}
