package judge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/run"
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
	ctx = ask.NewRun(ctx)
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
		unfit  *run.Unfit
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
			job.result.refuse(map[bool]Reason{false: UnknownCheck, true: MissingProgram}[job.unfit.Program], job.unfit.Detail)
		}
	}
	for i, job := range jobs {
		report.add(job.run.Cost)
		if !finished[i] {
			job.run.Error = "not finished: " + describeStop(stopped)
		}
		if !started[job.result] {
			job.result.refuse(Stopped, describeStop(stopped))
		}
		if job.result.NotRun == nil {
			job.result.Runs = append(job.result.Runs, job.run)
		}
		if job.run.agentVersion != "" {
			report.Agent.Version = job.run.agentVersion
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
	for i, scenario := range suite.Scenarios {
		if !s.Shard.holds(i) {
			continue
		}
		// A suite need not have come from Load.
		if scenario.Checklist = mustFirst(scenario.Checklist); len(scenario.Checklist) == 0 {
			scenario.refuse(NoItems, "it has no checklist")
		}
		for i := range scenario.Checklist {
			// An earlier version of the skill can meet every item.
			scenario.Checklist[i].GreenOnly = scenario.Checklist[i].GreenOnly && scenario.BaselineSkill == nil
		}
		if scenario.stage != nil && scenario.stage.NeedsPlugins != "" && !s.loadsPlugins() {
			scenario.refuse(UnknownCheck, scenario.stage.NeedsPlugins+", and this agent gets only a plugin's skills: run it with --agent claude")
		}
		if scenario.stage != nil && scenario.NotRun == nil {
			if _, err := s.stageDigest(&scenario); err != nil {
				scenario.refuse(Invalid, err.Error())
			}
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
	if s.Ablate {
		parts = append(parts, "ablate")
	}
	if s.agent != nil {
		parts = append(parts, s.agent.Name, s.Activate, s.MaxTurns, s.AllowNetwork)
		for _, scenario := range suite.Scenarios {
			stage, _ := s.stageDigest(&scenario) // a scenario that has an error is not run
			parts = append(parts, stage, each(scenario.Checklist, Item.internal))
		}
	}
	if s.JudgeMethod == MethodPerItem {
		parts = append(parts, s.JudgeMethod)
	}
	// This is ask.Digest of the list as JSON, with only one prompt encoded at a time.
	sum, separator := sha256.New(), "["
	for _, part := range parts {
		data, _ := json.Marshal(part) // strings, numbers and plain structs cannot fail
		fmt.Fprintf(sum, "%s%s", separator, data)
		separator = ","
	}
	fmt.Fprint(sum, "]")
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// stageDigest identifies the files of a scenario in an agent, and says if some cannot be read.
func (s session) stageDigest(scenario *Scenario) (string, error) {
	if scenario.stage == nil || scenario.NotRun != nil {
		return "", nil
	}
	all := s.task(scenario, Green, 1).Setup
	all.Skills, all.Files = slices.Concat(all.Skills, scenario.stage.Earlier), slices.Concat(all.Files, scenario.stage.CheckFiles)
	return s.library.Digest(all)
}

// trials lists the runs that a scenario is due, each ERROR until it is graded.
func (s session) trials(scenario *Scenario) []Trial {
	if scenario.NotRun != nil {
		return nil
	}
	var runs []Trial
	for number := 1; number <= s.Trials; number++ {
		for _, arm := range []Arm{Baseline, Green} {
			// A trigger query has no baseline, nor has a checklist that only GREEN can meet.
			due := arm == Green || scenario.Trigger == nil && len(scenario.itemsFor(Baseline)) > 0
			if due && (s.Arm == "" || s.Arm == arm) {
				runs = append(runs, Trial{Arm: arm, Number: number, Verdict: Error, Items: []Finding{}})
			}
		}
	}
	return runs
}

// run plays one trial and grades it.
func (s session) run(ctx context.Context, scenario *Scenario, trial *Trial) error {
	start := time.Now()
	task := s.task(scenario, trial.Arm, trial.Number)
	episode, err := s.play(concealing(ctx, scenario.Checklist), task, &trial.Cost)
	trial.Response, trial.ModelUsage, trial.agentVersion = episode.Answer, trial.Usage, episode.Version
	if s.agent != nil {
		trial.Episode = episodeOf(episode)
	}
	if err == nil && scenario.Trigger != nil && !slices.Contains([]Ending{EndedByAnswer, EndedByActivation, EndedByTurns}, trial.Ended) {
		err = fmt.Errorf("the episode stopped (%s) before the model had chosen", trial.Ended)
	}
	var findings []Finding
	if err == nil {
		findings, err = s.grade(ctx, task.Prompt, episode, scenario.itemsFor(trial.Arm), trial.Number, &trial.Cost)
	}
	trial.FromRecording, trial.Elapsed = trial.Replayed > 0, time.Since(start)
	if err != nil {
		trial.Error = err.Error()
		return err
	}
	for i, item := range scenario.Checklist {
		if !item.CountsIn(trial.Arm) {
			findings = slices.Insert(findings, i, Finding{Item: item})
		}
	}
	trial.Items = findings
	trial.Verdict = scenario.verdict(trial, trial.Arm)
	return nil
}

func describeStop(cause error) string {
	if errors.Is(cause, context.Canceled) {
		return "interrupted"
	}
	return strings.TrimSpace(cause.Error())
}
