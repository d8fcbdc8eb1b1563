package judge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ablate"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const (
	reportVersion = 1
	maxReportSize = 512 << 20
)

var bothArms = []scenario.Arm{scenario.Baseline, scenario.Green}

// Report is the result of a run. As JSON it is what "skilltck test --json"
// prints. That holds no times, so the same replies give the same report.
type Report struct {
	Version  int          `json:"version"`
	Model    string       `json:"model"`
	Judge    string       `json:"judge"`
	Agent    *Agent       `json:"agent,omitempty"` // nil for answers in text
	Arm      scenario.Arm `json:"arm,omitempty"`   // set if only one ran
	Trials   int          `json:"trials"`          // 0 if each scenario got as many as its verdict needed
	Suite    string       `json:"suite"`           // a digest of the scenarios, skills and settings
	Shard    Shard        `json:"shard,omitzero"`
	Filtered bool         `json:"filtered,omitempty"`
	Changed  string       `json:"changed,omitempty"` // the git ref, if only what differs from it ran
	DryRun   bool         `json:"dry_run,omitempty"`
	Stopped  string       `json:"stopped,omitempty"` // why the run ended early

	// Against is the git ref of [LoadOptions.Against]. The baseline arm is then the
	// skill as it was at the merge base.
	Against string `json:"against,omitempty"`
	// SuiteSize counts the scenarios that can run, in all shards. It sets how much
	// evidence confirms a regression.
	SuiteSize int `json:"suite_size,omitempty"`

	// JudgeMethods are those by which the judge graded. Only a replay can have both.
	JudgeMethods []Method `json:"judge_methods,omitempty"`

	Bill
	Summary   Summary           `json:"summary"`
	Scenarios []Result          `json:"scenarios"`
	Warnings  []diag.Diagnostic `json:"warnings"`

	Triggers []TriggerSummary `json:"triggers,omitempty"`
	Ablation []Section        `json:"ablation,omitempty"` // in the order of the skills' files
	Forecast *Forecast        `json:"forecast,omitempty"` // of a dry run

	ablation ablate.Plan
}

// Result is a scenario and what became of it.
type Result struct {
	scenario.Scenario
	Outcome Outcome `json:"outcome"` // empty in a dry run, for a scenario that would run
	// Comparison is over this scenario's trials, and speaks of this prompt alone.
	Comparison
	Known bool    `json:"known_failure,omitempty"` // set by Run, and again by Report.Check
	Runs  []Trial `json:"runs"`
	// Change is set if the report is against a git ref.
	Change Change `json:"change,omitempty"`

	design design
	shared *Rate // GREEN's, on the items that count in the baseline too
}

// Trial is one answer or episode in one arm, and its grading.
type Trial struct {
	Arm              scenario.Arm       `json:"arm"`
	Number           int                `json:"trial"` // from 1
	Verdict          Verdict            `json:"verdict"`
	Score            *float64           `json:"score,omitempty"` // for a plugin's case
	FromRecording    bool               `json:"replayed"`        // the answer, its grading or both
	Response         string             `json:"response"`
	Error            string             `json:"error"`
	Items            []scenario.Finding `json:"items"` // in the checklist's order; none for ERROR
	*episode.Episode                    // nil for an answer in text
	episode.Cost
	ModelUsage llm.Usage     `json:"model_usage,omitzero"` // the part of Usage that is not the judge's
	Elapsed    time.Duration `json:"-"`

	Cause *scenario.Cause `json:"cause,omitempty"` // set if GREEN failed, and the run shows why
}

// Verdict is an arm's verdict over its trials, or "" if the arm did not run.
func (r *Result) Verdict(arm scenario.Arm) Verdict { return cmp.Or(r.Rate(arm), &Rate{}).Verdict }

// Replayed reports whether any of the result came from a recording.
func (r *Result) Replayed() bool {
	return slices.ContainsFunc(r.Runs, func(run Trial) bool { return run.FromRecording })
}

// GradedRuns returns the trials of some arms that did not end in ERROR.
func (r *Result) GradedRuns(arms ...scenario.Arm) (runs []*Trial) {
	for i := range r.Runs {
		if run := &r.Runs[i]; run.Verdict != Error && slices.Contains(arms, run.Arm) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Tally counts the graded trials of an arm, and those of them that met the
// checklist's item at this index.
func (r *Result) Tally(arm scenario.Arm, item int) (met, graded int) {
	if !r.Checklist[item].CountsIn(arm) {
		return 0, 0
	}
	runs := r.GradedRuns(arm)
	return count(runs, func(run *Trial) bool { return run.Items[item].Met() }), len(runs)
}

func count[T any](all []T, has func(T) bool) (n int) {
	for _, one := range all {
		if has(one) {
			n++
		}
	}
	return n
}

// Results returns a pointer to each of the report's scenarios.
func (r *Report) Results() (results []*Result) {
	for i := range r.Scenarios {
		results = append(results, &r.Scenarios[i])
	}
	return results
}

// ReadReport reads a report that was saved as JSON. Verdicts, outcomes and
// figures are computed again from its findings.
func ReadReport(path string) (*Report, error) {
	text, err := textfile.ReadText(path, maxReportSize)
	if err != nil {
		return nil, err
	}
	report, err := parseReport([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

func parseReport(data []byte) (*Report, error) {
	const notOurs = `not a report of "skilltck test --json"`
	var report Report
	err := json.Unmarshal(data, &report)
	switch {
	case report.Version > reportVersion:
		return nil, fmt.Errorf("a report of version %d; this skilltck reads version %d, so upgrade it",
			report.Version, reportVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", notOurs, err)
	case report.Version < 1 || report.Suite == "" || report.Shard != Shard{} && !report.Shard.valid():
		return nil, errors.New(notOurs)
	case report.DryRun:
		return nil, errors.New("a dry run has no results")
	}
	for _, result := range report.Scenarios {
		for _, run := range result.Runs {
			if !run.fits(result.Checklist) || result.Trigger != nil && run.Verdict != Error && run.Episode == nil {
				return nil, fmt.Errorf("%s: a run of %q does not fit its checklist and response", notOurs, result.Title)
			}
		}
	}
	report.Dollars = report.Prices.of(report.Usage, report.ModelUsage)
	report.summarise()
	return &report, nil
}

func (t *Trial) fits(checklist []scenario.Item) bool {
	for _, f := range t.Items {
		if f.Step != 0 && (t.Episode == nil || f.Step < 0 || f.Step > len(t.Transcript)) {
			return false
		}
		for _, span := range f.Spans {
			if span.Start < 0 || span.Start > span.End || span.End > len(t.Response) {
				return false
			}
		}
	}
	graded := len(checklist) > 0 && slices.EqualFunc(t.Items, checklist, isAbout)
	return slices.Contains(bothArms, t.Arm) && (graded || t.Verdict == Error && len(t.Items) == 0)
}

// isAbout compares a finding's item with another as a report has them.
func isAbout(f scenario.Finding, item scenario.Item) bool {
	sameRule := f.Rule == item.Rule || f.Rule != nil && item.Rule != nil && f.Rule.Kind == item.Rule.Kind
	f.Rule, item.Rule = nil, nil
	return sameRule && f.Item == item
}
