package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const (
	reportVersion = 1
	maxReportSize = 512 << 20
)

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

	episode.Cost
	ModelUsage llm.Usage `json:"model_usage,omitzero"` // the part of Usage that is not the judge's
	Prices     Prices    `json:"prices,omitzero"`
	Dollars    *float64  `json:"dollars,omitempty"`      // the price of Usage, if it is known
	Paid       float64   `json:"dollars_paid,omitempty"` // the part of it that was not replayed

	Summary   Summary           `json:"summary"`
	Scenarios []Result          `json:"scenarios"`
	Warnings  []diag.Diagnostic `json:"warnings"`

	Triggers []TriggerSummary `json:"triggers,omitempty"`
	Ablation []Section        `json:"ablation,omitempty"` // in the order of the skills' files
	Forecast *Forecast        `json:"forecast,omitempty"` // of a dry run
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
func (r *Result) Verdict(arm scenario.Arm) Verdict {
	if rate := r.Rate(arm); rate != nil {
		return rate.Verdict
	}
	return ""
}

// Replayed reports whether any of the result came from a recording.
func (r *Result) Replayed() bool {
	return slices.ContainsFunc(r.Runs, func(run Trial) bool { return run.FromRecording })
}

// Tally counts the graded trials of an arm, and those of them that met the
// checklist's item at this index.
func (r *Result) Tally(arm scenario.Arm, item int) (met, graded int) {
	for _, run := range r.Runs {
		if run.Arm == arm && run.Verdict != Error && r.Checklist[item].CountsIn(arm) {
			graded++
			if run.Items[item].Met() {
				met++
			}
		}
	}
	return met, graded
}

// account adds what a trial cost.
func (r *Report) account(trial *Trial) {
	r.Add(trial.Cost)
	r.ModelUsage = r.ModelUsage.Add(trial.ModelUsage)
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
		return nil, fmt.Errorf("a report of version %d; this skilltck reads version %d, so upgrade it", report.Version, reportVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", notOurs, err)
	case report.Version < 1 || report.Suite == "" || report.Shard != Shard{} && !report.Shard.valid():
		return nil, errors.New(notOurs)
	case report.DryRun:
		return nil, errors.New("a dry run has no results")
	}
	for _, result := range report.Scenarios {
		for i := range result.Runs {
			run := &result.Runs[i]
			if !run.fits(result.Checklist) || result.Trigger != nil && run.Verdict != Error && run.Episode == nil {
				return nil, fmt.Errorf("%s: a run of %q does not fit its checklist and response", notOurs, result.Title)
			}
			if run.Verdict != Error {
				run.Verdict = verdict(&result.Scenario, run, run.Arm)
			}
		}
	}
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
	graded := len(checklist) > 0 && slices.EqualFunc(t.Items, checklist, func(f scenario.Finding, item scenario.Item) bool { return sameItem(f.Item, item) })
	return (t.Arm == scenario.Baseline || t.Arm == scenario.Green) && (graded || t.Verdict == Error && len(t.Items) == 0)
}

// sameItem compares two items as a report has them.
func sameItem(a, b scenario.Item) bool {
	sameRule := a.Rule == b.Rule || a.Rule != nil && b.Rule != nil && a.Rule.Kind == b.Rule.Kind
	a.Rule, b.Rule = nil, nil
	return sameRule && a == b
}
