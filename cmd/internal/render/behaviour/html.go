package behaviour

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

var (
	//go:embed report.html
	reportPage string
	//go:embed episode.html
	episodeParts string
	//go:embed skills.html
	skillParts string
)

// HTML gives the report as one page, which runs no script and loads nothing.
func HTML(r *judge.Report, d judge.Decision) ([]byte, error) {
	results := make([]*judge.Result, len(r.Scenarios))
	for i := range results {
		results[i] = &r.Scenarios[i]
	}
	return page.Render(reportPage+episodeParts+skillParts, template.FuncMap{
		"outcomes": outcomesText, "bill": billText, "rate": rateText, "lift": liftBeside,
		"arms": armsText, "caveats": caveats, "outcome": outcomeCell, "verdict": verdictCell,
		"verdictTone": verdictTone, "kind": kindLabel, "cell": itemCell, "marks": marks,
		"trials": byTrial, "passages": passages, "join": strings.Join,
		"agent": agentText, "added": addedText, "episode": episodeText, "evidence": evidenceText, "input": inputText, "timeline": timelineOf,
		"isQuery": isQuery, "triggerName": triggerName, "triggerCell": triggerCell, "expectation": expectation,
		"share": shareText, "taken": takenText, "confusion": confusion,
		"bySkill": bySkill, "coverage": coverageText, "need": needCell,
		"cut":    func(text string) string { return plain.Cut(text, 120) },
		"number": func(index int) int { return index + 1 },
		"x":      func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}, struct {
		*judge.Report
		Results  []*judge.Result
		Arms     []scenario.Arm
		Decision judge.Decision
		Rated    bool // some scenario is no trigger query
	}{r, results, armsOf(r), d, slices.ContainsFunc(results, func(r *judge.Result) bool { return !isQuery(r) })})
}

// byTrial pairs the arms' runs.
func byTrial(r *judge.Result) (trials [][]judge.Trial) {
	for i, run := range r.Runs {
		if i == 0 || run.Number != r.Runs[i-1].Number {
			trials = append(trials, nil)
		}
		trials[len(trials)-1] = append(trials[len(trials)-1], run)
	}
	return trials
}

// A passage is a stretch of a response that is quoted for the same items throughout.
type passage struct {
	Text      string
	Items     []int // those that quote it, from 1
	Ends      []int // those whose quote ends with it
	Forbidden bool  // one of them is a MUST NOT
}

// passages cuts a response wherever a quote starts or ends, since quotes may overlap.
func passages(run judge.Trial) (all []passage) {
	cuts := []int{0, len(run.Response)}
	for _, f := range run.Items {
		for _, span := range f.Spans {
			cuts = append(cuts, span.Start, span.End)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, end := range cuts[1:] {
		p := passage{Text: run.Response[cuts[i]:end]}
		for n, f := range run.Items {
			if slices.ContainsFunc(f.Spans, func(s scenario.Span) bool { return s.Start < end && end <= s.End }) {
				p.Items, p.Forbidden = append(p.Items, n+1), p.Forbidden || f.Kind == scenario.MustNot
				if f.Spans[len(f.Spans)-1].End == end {
					p.Ends = append(p.Ends, n+1)
				}
			}
		}
		all = append(all, p)
	}
	return all
}
