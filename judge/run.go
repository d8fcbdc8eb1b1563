package judge

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/pkg/diag"
)

// Run puts each scenario's prompt to the model in each arm and trial, and has
// the judge grade every answer.
//
// If ctx ends, a client meets a [*FatalError] or a [Budget] runs out, Run
// returns the cause together with a report of all that finished. For bad
// options it returns no report.
func Run(ctx context.Context, suite *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err != nil {
		return nil, err
	}
	report := s.newReport(suite)
	type job struct {
		result *Result
		run    Trial
	}
	var jobs []job
	for i := range report.Scenarios {
		for _, run := range s.trials(&report.Scenarios[i].Scenario) {
			jobs = append(jobs, job{&report.Scenarios[i], run})
		}
	}
	finished, stopped := s.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		return s.run(ctx, &jobs[i].result.Scenario, &jobs[i].run)
	})
	if stopped != nil {
		report.Stopped = describeStop(stopped)
	}
	started := map[*Result]bool{}
	for i, job := range jobs {
		started[job.result] = started[job.result] || finished[i]
	}
	for i, job := range jobs {
		report.add(job.run.Cost)
		if !finished[i] {
			job.run.Error = "not finished: " + report.Stopped
		}
		if started[job.result] {
			job.result.Runs = append(job.result.Runs, job.run)
		} else {
			job.result.refuse(Stopped, report.Stopped)
		}
	}
	report.summarise()
	return report, stopped
}

// Plan is a dry run: it makes no call, and needs no client. Its report lists
// the scenarios, counts in Calls what Run would ask for if no reply were asked
// for twice, and warns of common mistakes in the checklists.
func Plan(suite *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts)
	if err != nil {
		return nil, err
	}
	report := s.newReport(suite)
	report.DryRun = true
	for i := range report.Scenarios {
		scenario := &report.Scenarios[i].Scenario
		calls := len(s.trials(scenario))
		if slices.ContainsFunc(scenario.Checklist, Item.needsJudge) {
			calls *= 2
		}
		report.Calls += calls
		if scenario.NotRun == nil {
			report.Warnings = append(report.Warnings, load.Lint(load.Scenario{
				Title: scenario.Title, File: scenario.File, Line: scenario.Line, Prompt: scenario.Prompt,
				Skill: load.Skill(scenario.Skill), Checklist: each(scenario.Checklist, Item.internal),
			})...)
		}
	}
	report.summarise()
	return report, nil
}

func (s session) newReport(suite *Suite) *Report {
	report := &Report{
		Version: reportVersion, Model: s.Model.label(), Judge: s.Judge.label(),
		Arm: s.Arm, Trials: s.Trials, Shard: s.Shard, Suite: s.fingerprint(suite), Filtered: suite.Filtered,
		Scenarios: []Result{}, Warnings: append([]diag.Diagnostic{}, suite.Warnings...),
	}
	for i, scenario := range suite.Scenarios {
		if !s.Shard.holds(i) {
			continue
		}
		// A suite need not have come from Load.
		if scenario.Checklist = mustFirst(scenario.Checklist); len(scenario.Checklist) == 0 {
			scenario.refuse(NoItems, "it has no checklist")
		}
		if scenario.Text == "" {
			scenario.refuse(SkillNotFound, "it has no skill")
		}
		report.Scenarios = append(report.Scenarios, Result{Scenario: scenario, Runs: []Trial{}})
	}
	return report
}

// fingerprint is equal for shards of one run, wherever they were checked out.
func (s session) fingerprint(suite *Suite) string {
	parts := []any{s.Model.label(), s.Judge.label(), s.Arm, s.Trials, s.MaxTokens}
	for _, scenario := range suite.Scenarios {
		parts = append(parts, scenario.ID, scenario.Prompt, scenario.Checklist, ask.Digest(scenario.system(Baseline)), scenario.Digest)
	}
	data, _ := json.Marshal(parts) // strings, numbers and plain structs cannot fail
	return ask.Digest(string(data))
}

// trials lists the runs that a scenario is due, each ERROR until it is graded.
func (s session) trials(scenario *Scenario) []Trial {
	if scenario.NotRun != nil {
		return nil
	}
	var runs []Trial
	for number := 1; number <= s.Trials; number++ {
		for _, arm := range []Arm{Baseline, Green} {
			if s.Arm == "" || s.Arm == arm {
				runs = append(runs, Trial{Arm: arm, Number: number, Verdict: Error, Items: []Finding{}})
			}
		}
	}
	return runs
}

func (s session) run(ctx context.Context, scenario *Scenario, run *Trial) error {
	var findings []Finding
	episode, err := s.play(ctx, scenario, run.Arm, run.Number, &run.Cost)
	if err == nil {
		findings, err = s.grade(ctx, scenario.Prompt, episode, scenario.Checklist, run.Number, &run.Cost)
	}
	run.Response, run.FromRecording = episode.Answer, run.Replayed > 0
	if err != nil {
		run.Error = err.Error()
		return err
	}
	run.Items, run.Verdict = findings, verdictOf(findings)
	return nil
}

func describeStop(cause error) string {
	if errors.Is(cause, context.Canceled) {
		return "interrupted"
	}
	return strings.TrimSpace(cause.Error())
}
