package judge

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/scenario"
)

// Run puts each scenario's prompt to the model, and has the judge grade every answer.
// Unless [Options.Trials] is set, GREEN runs until its passes or failures lead
// clearly, and the baseline once, or again if GREEN seems to be worse.
//
// If ctx ends, a client meets a [*FatalError] or a [Budget] runs out, Run
// returns the cause together with a report of all that finished. For bad
// options it returns no report.
func Run(ctx context.Context, suite *Suite, opts Options) (*Report, error) {
	return runPart(ctx, suite, suite, opts)
}

// runPart is [Run] for some scenarios of a whole suite.
func runPart(ctx context.Context, part, whole *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err == nil {
		err = s.open(ctx, part)
	}
	if err != nil {
		return nil, err
	}
	report := s.newReport(part, whole)
	stopped := s.runAll(ctx, report)
	if stopped == nil && s.Ablate {
		stopped = s.ablate(ctx, report)
	}
	report.Stopped, report.Bill, report.JudgeMethods = describeStop(stopped), s.bill(), s.meter.methods
	return report, stopped
}

// runAll fills in the runs of each scenario, and returns why it stopped if it did.
// Scenarios start in order, so a run that is stopped has whole verdicts for the first.
func (s session) runAll(ctx context.Context, report *Report) error {
	p := s.newPool(ctx)
	sequences := slice.Map(report.Results(), s.newSequence)
	for _, q := range sequences {
		p.expect(len(q.due()))
	}
	var scenarios errgroup.Group
	scenarios.SetLimit(s.Concurrency)
	for _, q := range sequences {
		scenarios.Go(func() error {
			s.runSequence(p, q)
			return nil
		})
	}
	_ = scenarios.Wait() // no error is returned to it
	stopped := p.close()
	for _, q := range sequences {
		report.finish(q.Result, describeStop(stopped))
	}
	report.summarise()
	return stopped
}

// runSequence runs a scenario's trials, a batch at a time, until none is due.
func (s session) runSequence(p *pool, q *sequence) {
	for batch := q.due(); len(batch) > 0; {
		missing := make([]bool, len(batch))
		errs := p.run(len(batch), func(ctx context.Context, i int) error {
			if q.free(batch[i]) {
				missing[i] = s.model.store == nil || s.offline().run(ctx, &q.Scenario, &batch[i]) != nil
				return nil
			}
			return s.run(ctx, &q.Scenario, &batch[i])
		})
		for i, trial := range batch {
			if errors.Is(errs[i], errNotFinished) {
				trial.Error = errNotFinished.Error()
			}
			if trial.Verdict == Error {
				q.end(trial.Arm)
			}
			// In a replay the recorded trials are all there are.
			if beyond := errors.Is(errs[i], ErrNotRecorded) && q.optional(trial); !beyond && !missing[i] {
				q.add(trial)
			}
			switch unfit, ok := errors.AsType[*episode.Unfit](errs[i]); {
			case ok && unfit.Program:
				q.Refuse(scenario.MissingProgram, "%s", errs[i])
			case ok: // another agent could run it
				q.Refuse(scenario.NeedsAgent, "%s", errs[i])
			}
		}
		batch = q.due()
		p.expect(len(batch))
	}
}

// finish says why some of a scenario's trials did not finish, and notes what its episodes tell of the agent.
func (r *Report) finish(result *Result, stopped string) {
	unfinished := 0
	for i, run := range result.Runs {
		if run.Error == errNotFinished.Error() {
			result.Runs[i].Error += ": " + stopped
			unfinished++
		}
		if r.Agent != nil && run.Episode != nil {
			r.Agent.Version = cmp.Or(run.AgentVersion, r.Agent.Version)
			r.Agent.Translated = r.Agent.Translated || run.Translated
		}
	}
	if unfinished > 0 && unfinished == len(result.Runs) {
		result.Refuse(scenario.Stopped, "%s", stopped)
	}
	if result.NotRun != nil {
		result.Runs = []Trial{}
	}
}

// newReport lists the scenarios of a part of a suite, with no runs yet.
func (s session) newReport(part, whole *Suite) *Report {
	report := &Report{
		Version: reportVersion, Model: s.Model.label(), Judge: s.Judge.label(), Agent: s.agent,
		Arm: s.Arm, Trials: s.Trials, Shard: s.Shard, Suite: s.fingerprint(part), Bill: Bill{Prices: s.Prices},
		Filtered: part.Filtered, Changed: part.Changed, Against: part.Against,
		Scenarios: []Result{}, Warnings: []diag.Diagnostic{},
	}
	if whole.Against != "" {
		report.SuiteSize = count(whole.Scenarios, func(sc scenario.Scenario) bool { return sc.NotRun == nil })
	}
	holds := func(warning diag.Diagnostic) bool { return warning.Rule != load.PluginPart || !s.loadsPlugins() }
	report.Warnings = append(report.Warnings, slice.Filter(part.Warnings, holds)...)
	if s.Ablate {
		report.listSections(part)
	}
	for i, sc := range part.Scenarios {
		if s.Shard.holds(i) {
			s.fit(&sc)
			report.Scenarios = append(report.Scenarios, Result{Scenario: sc, Runs: []Trial{}, design: report.design()})
		}
	}
	return report
}

// fit readies a scenario, which need not have come from Load, or sets it aside if this run cannot grade it.
func (s session) fit(sc *scenario.Scenario) {
	if sc.Checklist = scenario.MustFirst(sc.Checklist); len(sc.Checklist) == 0 {
		sc.Refuse(scenario.NoItems, "it has no checklist")
	}
	for i := range sc.Checklist {
		// An earlier version of the skill can meet every item.
		sc.Checklist[i].GreenOnly = sc.Checklist[i].GreenOnly && sc.BaselineSkill == nil
	}
	s.fitWorld(sc)
	if sc.Setup != nil && sc.Setup.NeedsPlugins != "" && !s.loadsPlugins() {
		sc.Refuse(scenario.NeedsAgent, "%s, and this agent gets only a plugin's skills: run it with --agent claude",
			sc.Setup.NeedsPlugins)
	}
	if _, err := s.setupDigest(sc); err != nil {
		sc.Refuse(scenario.Invalid, "%s", err)
	}
	if sc.Text == "" {
		sc.Refuse(scenario.SkillNotFound, "it has no skill")
	}
}
