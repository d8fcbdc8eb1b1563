package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// Run puts each scenario's prompt to the model in each arm and trial, and has
// the judge grade every answer.
//
// If ctx ends, a client meets a [*FatalError] or a [Budget] runs out, Run
// returns the cause together with a report of all that finished. For bad
// options it returns no report.
func Run(ctx context.Context, suite *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err == nil {
		err = s.open(ctx, suite)
	}
	if err != nil {
		return nil, err
	}
	a := s.newAblation(suite)
	report := s.newReport(suite)
	stopped := s.runAll(ctx, report)
	report.summarise()
	if stopped == nil {
		stopped = s.ablate(ctx, a, report)
	}
	if stopped != nil {
		report.Stopped = describeStop(stopped)
	}
	report.Ablation = a.sections
	return report, stopped
}

// runAll fills in the runs of each scenario, and returns why it stopped if it did.
func (s session) runAll(ctx context.Context, report *Report) error {
	type job struct {
		result *Result
		run    Trial
		unfit  *episode.Unfit
	}
	var jobs []job
	for i := range report.Scenarios {
		for _, trial := range s.trials(&report.Scenarios[i].Scenario) {
			jobs = append(jobs, job{result: &report.Scenarios[i], run: trial})
		}
	}
	finished, stopped := s.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		err := s.run(ctx, &jobs[i].result.Scenario, &jobs[i].run)
		if errors.As(err, &jobs[i].unfit) {
			jobs[i].unfit.Detail = err.Error()
		}
		return err
	})
	started := map[*Result]bool{}
	for i, job := range jobs {
		started[job.result] = started[job.result] || finished[i]
		if job.unfit != nil {
			reason := scenario.UnknownCheck
			if job.unfit.Program {
				reason = scenario.MissingProgram
			}
			job.result.Refuse(reason, "%s", job.unfit.Detail)
		}
	}
	for i, job := range jobs {
		report.Add(job.run.Cost)
		if !finished[i] {
			job.run.Error = "not finished: " + describeStop(stopped)
		}
		if !started[job.result] {
			job.result.Refuse(scenario.Stopped, "%s", describeStop(stopped))
		}
		if job.result.NotRun == nil {
			job.result.Runs = append(job.result.Runs, job.run)
		}
		if job.run.Episode != nil && job.run.AgentVersion != "" {
			report.Agent.Version = job.run.AgentVersion
		}
	}
	return stopped
}

func (s session) newReport(suite *Suite) *Report {
	report := &Report{
		Version: reportVersion, Model: s.Model.label(), Judge: s.Judge.label(), Agent: s.agent,
		Arm: s.Arm, Trials: s.Trials, Shard: s.Shard, Suite: s.fingerprint(suite), Filtered: suite.Filtered, Changed: suite.Changed,
		Scenarios: []Result{}, Warnings: append([]diag.Diagnostic{}, suite.Warnings...),
	}
	if s.loadsPlugins() {
		report.Warnings = slices.DeleteFunc(report.Warnings, func(d diag.Diagnostic) bool { return d.Rule == load.PluginPart })
	}
	for i, sc := range suite.Scenarios {
		if !s.Shard.holds(i) {
			continue
		}
		// A suite need not have come from Load.
		if sc.Checklist = scenario.MustFirst(sc.Checklist); len(sc.Checklist) == 0 {
			sc.Refuse(scenario.NoItems, "it has no checklist")
		}
		for i := range sc.Checklist {
			// An earlier version of the skill can meet every item.
			sc.Checklist[i].GreenOnly = sc.Checklist[i].GreenOnly && sc.BaselineSkill == nil
		}
		if sc.Setup != nil && sc.Setup.NeedsPlugins != "" && !s.loadsPlugins() {
			sc.Refuse(scenario.UnknownCheck, "%s, and this agent gets only a plugin's skills: run it with --agent claude", sc.Setup.NeedsPlugins)
		}
		if sc.Setup != nil && sc.NotRun == nil {
			if _, err := s.setupDigest(&sc); err != nil {
				sc.Refuse(scenario.Invalid, "%s", err.Error())
			}
		}
		if sc.Text == "" {
			sc.Refuse(scenario.SkillNotFound, "it has no skill")
		}
		report.Scenarios = append(report.Scenarios, Result{Scenario: sc, Runs: []Trial{}})
	}
	return report
}

// trials lists the runs that a scenario is due, each ERROR until it is graded.
func (s session) trials(sc *scenario.Scenario) []Trial {
	if sc.NotRun != nil {
		return nil
	}
	var runs []Trial
	for number := 1; number <= s.Trials; number++ {
		for _, arm := range []scenario.Arm{scenario.Baseline, scenario.Green} {
			// A trigger query has no baseline, nor has a checklist that only GREEN can meet.
			due := arm == scenario.Green || sc.Trigger == nil && len(sc.ItemsFor(scenario.Baseline)) > 0
			if due && (s.Arm == "" || s.Arm == arm) {
				runs = append(runs, Trial{Arm: arm, Number: number, Verdict: Error, Items: []scenario.Finding{}})
			}
		}
	}
	return runs
}

// run plays one trial and grades it.
func (s session) run(ctx context.Context, sc *scenario.Scenario, trial *Trial) error {
	start := time.Now()
	task := s.task(sc, trial.Arm, trial.Number)
	ep, err := s.play(ctx, task, &trial.Cost)
	trial.Response, trial.ModelUsage = ep.Answer, trial.Usage
	if s.agent != nil {
		trial.Episode = ep.Brief()
	}
	if err == nil && sc.Trigger != nil && !slices.Contains([]llm.Stop{llm.StopEnd, llm.StopActivated, llm.StopTurns}, trial.Stop) {
		err = fmt.Errorf("the episode stopped (%s) before the model had chosen", trial.Stop)
	}
	var findings []scenario.Finding
	if err == nil {
		findings, err = s.grade(ctx, task.Prompt, ep, sc.ItemsFor(trial.Arm), trial.Number, &trial.Cost)
	}
	trial.FromRecording, trial.Elapsed = trial.Replayed > 0, time.Since(start)
	if err != nil {
		trial.Error = err.Error()
		return err
	}
	for i, item := range sc.Checklist {
		if !item.CountsIn(trial.Arm) {
			findings = slices.Insert(findings, i, scenario.Finding{Item: item})
		}
	}
	trial.Items = findings
	trial.Verdict = verdict(sc, trial, trial.Arm)
	return nil
}

func describeStop(cause error) string {
	if errors.Is(cause, context.Canceled) {
		return "interrupted"
	}
	return strings.TrimSpace(cause.Error())
}
