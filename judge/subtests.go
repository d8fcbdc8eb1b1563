package judge

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/scenario"
)

// Test runs each scenario under the paths as a subtest of t, named by its id, so
// that go test -run pays only for those that it picks. A subtest fails if GREEN
// does not pass, on any ERROR, and if the scenario has a fault that keeps it
// from running. One that this kind of run cannot grade is skipped.
// [Options.KnownFailures] may fail, and with [LoadOptions.Against] so may what the edit did not break.
// With [Options.Agent], the scenarios are loaded for an agent.
func Test(t *testing.T, paths []string, load LoadOptions, opts Options) {
	t.Helper()
	load.Agent = opts.Agent != ""
	suite, err := Load(paths, load)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(suite.Close)
	plan, err := Plan(suite, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, warning := range suite.Warnings {
		if warning.Severity == diag.Error {
			t.Error(warning)
		} else {
			t.Log(warning)
		}
	}
	if plan.Calls == 0 && suite.Changed == "" {
		t.Error("no scenario can be graded")
	}
	opts.Shard = Shard{} // the plan has applied it
	for _, planned := range plan.Scenarios {
		var stopped error
		t.Run(planned.ID, func(t *testing.T) {
			part := &Suite{Scenarios: []scenario.Scenario{planned.Scenario}, Against: suite.Against}
			var report *Report
			report, stopped = runPart(t.Context(), part, suite, opts)
			if stopped != nil {
				t.FailNow()
			}
			result := &report.Scenarios[0]
			if stale := report.markKnown(opts.KnownFailures); result.listedIn(stale) {
				t.Error("this known failure passes, so remove it")
			}
			switch standing := (Gate{}).Standing(result); {
			case standing == StandingSkipped && result.NotRun != nil:
				t.Skip(result.describe())
			case standing != StandingSkipped && standing != StandingPassed:
				t.Error(result.describe())
			default:
				t.Log(result.describe())
			}
		})
		if stopped != nil {
			t.Fatal(stopped)
		}
	}
}

// describe gives the outcome, and what fell short, for a test's log.
func (r *Result) describe() string {
	outcome := cmp.Or(string(r.Change), string(r.Outcome))
	lines := []string{fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, outcome, r.status())}
	for _, run := range r.Runs {
		if run.Error != "" {
			lines = append(lines, fmt.Sprintf("%s, trial %d: %s", run.Arm.Label(), run.Number, run.Error))
		}
		for i, f := range run.Items {
			if run.Arm == scenario.Green && !f.Met() {
				line := fmt.Sprintf("GREEN, trial %d, does not meet item %d: %s: %s", run.Number, i+1, f.Text, f.Quote+f.Note)
				lines = append(lines, strings.TrimSuffix(line, ": "))
			}
		}
	}
	if r.Replayed() {
		lines[0] += " (replayed)"
	}
	return plain.Block(strings.TrimSpace(strings.Join(append(lines, r.Advice()), "\n")))
}
