package behaviour

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

var (
	//go:embed report.html
	reportPage string
	//go:embed episode.html
	episodeParts string
	//go:embed skills.html
	skillParts string
	//go:embed sheet.html
	sheetPart string
)

// HTML gives the report as one page, which runs no script and loads nothing.
func HTML(r *judge.Report, d judge.Decision) ([]byte, error) {
	return page.Render(reportPage+episodeParts+skillParts+sheetPart, template.FuncMap{
		"outcomes": outcomesText, "bill": billText, "rate": rateText, "lift": liftBeside,
		"arms": armsText, "caveats": caveats, "outcome": outcomeCell, "verdict": verdictCell,
		"verdictTone": verdictTone, "kind": kindLabel, "cell": itemCell, "marks": marks,
		"passages": passages, "join": strings.Join,
		"agent": agentText, "added": addedText, "episode": episodeText, "evidence": evidenceText,
		"input": inputText, "timeline": timelineOf,
		"isQuery": isQuery, "triggerCell": triggerCell, "expectation": expectation, "triggers": triggerSheet,
		"confusion": confusion, "bySkill": bySkill, "coverage": coverageText, "need": needCell,
		"trials": func(r *judge.Result) [][]judge.Trial {
			return slice.GroupBy(r.Runs, func(run judge.Trial) int { return run.Number })
		},
		"cut":    func(text string) string { return plain.Cut(text, 120) },
		"number": func(index int) int { return index + 1 },
		"x":      func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}, struct {
		*judge.Report
		Arms     []scenario.Arm
		Decision judge.Decision
		Rated    bool // some scenario is no trigger query
	}{r, armsOf(r), d, slices.ContainsFunc(r.Results(), func(r *judge.Result) bool { return !isQuery(r) })})
}

// groups cuts a list wherever an element does not belong with the last.
func groups[T any](list []T, together func(last, next T) bool) (all [][]T) {
	for i, next := range list {
		if i == 0 || !together(list[i-1], next) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], next)
	}
	return all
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

// A timeline is an episode as the page shows it.
type timeline struct {
	judge.Trial
	Anchor string // starts the id of each of its steps and files
}

func timelineOf(scenario int, run judge.Trial) timeline {
	return timeline{run, fmt.Sprintf("s%d-%s-%d", scenario+1, run.Arm, run.Number)}
}

// Steps is the transcript less the final answer, which is shown with its quotes.
func (t timeline) Steps() []episode.Step {
	last := len(t.Transcript) - 1
	isAnswer := last > 0 && t.Response != "" && t.Transcript[last].Role == llm.Assistant && t.Transcript[last].Tool == ""
	if isAnswer && t.Decided(last+1) == nil {
		return t.Transcript[:last]
	}
	return t.Transcript
}

// Decided lists the items, from 1, that a step decided.
func (t timeline) Decided(step int) (items []int) {
	for i, f := range t.Items {
		if f.Step == step {
			items = append(items, i+1)
		}
	}
	return items
}

// Link returns the id of what decided a finding, or "".
func (t timeline) Link(f scenario.Finding) string {
	file := slices.IndexFunc(t.Files, func(file episode.File) bool { return file.Path == f.File })
	switch {
	case f.Step > 0:
		return fmt.Sprintf("%s-step-%d", t.Anchor, f.Step)
	case file >= 0:
		return fmt.Sprintf("%s-file-%d", t.Anchor, file+1)
	case len(f.Spans) > 0:
		return t.Anchor + "-answer"
	}
	return ""
}

// Picture gives an image as a URL. Its type comes from its bytes, so it is never a page.
func (timeline) Picture(data []byte) template.URL {
	kind := strings.TrimPrefix(http.DetectContentType(data), "image/")
	return template.URL("data:image/" + url.PathEscape(kind) + ";base64," + base64.StdEncoding.EncodeToString(data))
}
