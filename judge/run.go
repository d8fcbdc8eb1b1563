package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/diag"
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
	return runPart(ctx, suite, sizeOf(suite), opts)
}

func sizeOf(suite *Suite) (runnable int) {
	for i := range suite.Scenarios {
		if suite.Scenarios[i].NotRun == nil {
			runnable++
		}
	}
	return runnable
}

// runPart is [Run] for some scenarios of a suite of that size.
func runPart(ctx context.Context, suite *Suite, size int, opts Options) (*Report, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err == nil {
		err = cmp.Or(s.allows(suite), s.open(ctx, suite))
	}
	if err != nil {
		return nil, err
	}
	a := s.newAblation(suite)
	report := s.newReport(suite, size)
	stopped := s.runAll(ctx, report)
	report.summarise()
	if stopped == nil {
		stopped = s.ablate(ctx, a, report)
	}
	if stopped != nil {
		report.Stopped = describeStop(stopped)
	}
	report.Ablation = a.sections
	report.Add(s.readings.Cost())
	if report.Dollars = report.Prices.of(report.Usage, report.ModelUsage); report.Dollars != nil {
		_, paid := s.Budget.Spent()
		report.Paid = roundDollars(paid)
	}
	return report, stopped
}

func (s session) allows(suite *Suite) error {
	if suite.Against != "" && s.Arm != "" {
		return errors.New("a run against a git ref needs both arms")
	}
	return nil
}

// runAll fills in the runs of each scenario, and returns why it stopped if it did.
// Scenarios start in order, so a run that is stopped has whole verdicts for the first.
func (s session) runAll(ctx context.Context, report *Report) error {
	p := s.newPool(ctx)
	sequences := make([]*sequence, len(report.Scenarios))
	for i := range sequences {
		sequences[i] = s.newSequence(&report.Scenarios[i])
		p.expect(len(sequences[i].due()))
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
		report.finish(q.Result, stopped)
	}
	return stopped
}

// runSequence runs a scenario's trials, a batch at a time, until none is due.
func (s session) runSequence(p *pool, q *sequence) {
	for batch := q.due(); len(batch) > 0; {
		errs, missing := make([]error, len(batch)), make([]bool, len(batch))
		finished := p.run(len(batch), func(ctx context.Context, i int) error {
			trial := &batch[i]
			if q.free(trial) {
				missing[i] = s.model.store == nil || s.offline().run(ctx, &q.loaded, trial) != nil
				return nil
			}
			errs[i] = s.run(ctx, &q.loaded, trial)
			// In a replay the recorded trials are all there are.
			missing[i] = errors.Is(errs[i], ErrNotRecorded) && q.fixed == 0 && q.goesBeyond(trial)
			return errs[i]
		})
		for i, trial := range batch {
			if !finished[i] {
				trial.Error = notFinished
			}
			if trial.Verdict == Error {
				q.end(trial.Arm)
			}
			if !missing[i] {
				q.add(trial)
			}
			q.refuseIfUnfit(errs[i])
		}
		batch = q.due()
		p.expect(len(batch))
	}
}

// goesBeyond reports whether the scenario has a verdict without this trial.
func (q *sequence) goesBeyond(trial *Trial) bool {
	return trial.Number > 1 || q.design.against && trial.Arm == scenario.Baseline
}

func (r *Result) refuseIfUnfit(err error) {
	switch unfit, ok := errors.AsType[*episode.Unfit](err); {
	case ok && unfit.Program:
		r.Refuse(scenario.MissingProgram, "%s", err.Error())
	case ok: // another agent could run it
		r.Refuse(scenario.NeedsAgent, "%s", err.Error())
	}
}

const notFinished = "not finished"

// finish adds a scenario's cost to the report, and says why some trials did not finish.
func (r *Report) finish(result *Result, stopped error) {
	unfinished := 0
	for i := range result.Runs {
		run := &result.Runs[i]
		r.account(run)
		if run.Error == notFinished {
			run.Error += ": " + describeStop(stopped)
			unfinished++
		}
		if run.Episode != nil && run.AgentVersion != "" {
			r.Agent.Version = run.AgentVersion
		}
	}
	if unfinished > 0 && unfinished == len(result.Runs) {
		result.Refuse(scenario.Stopped, "%s", describeStop(stopped))
	}
	if result.NotRun != nil {
		result.Runs = []Trial{}
	}
}

// offline returns a session that replays what s would, and makes no call.
func (s session) offline() session {
	s.model, s.judge = s.model.offline(), s.judge.offline()
	s.runner = s.runnerOver(nil)
	return s
}

func (s session) newReport(suite *Suite, size int) *Report {
	report := &Report{
		Version: reportVersion, Model: s.Model.label(), Judge: s.Judge.label(), Agent: s.agent,
		Arm: s.Arm, Trials: s.Trials, Shard: s.Shard, Suite: s.fingerprint(suite), Prices: s.Prices,
		Filtered: suite.Filtered, Changed: suite.Changed,
		Scenarios: []Result{}, Warnings: append([]diag.Diagnostic{}, suite.Warnings...),
	}
	if suite.Against != "" {
		report.Against, report.SuiteSize = suite.Against, size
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
		s.fitWorld(&sc)
		if sc.Setup != nil && sc.Setup.NeedsPlugins != "" && !s.loadsPlugins() {
			sc.Refuse(scenario.NeedsAgent, "%s, and this agent gets only a plugin's skills: run it with --agent claude", sc.Setup.NeedsPlugins)
		}
		if sc.Setup != nil && sc.NotRun == nil {
			if _, err := s.setupDigest(&sc); err != nil {
				sc.Refuse(scenario.Invalid, "%s", err.Error())
			}
		}
		if sc.Text == "" {
			sc.Refuse(scenario.SkillNotFound, "it has no skill")
		}
		report.Scenarios = append(report.Scenarios, Result{Scenario: sc, Runs: []Trial{}, design: report.design()})
	}
	return report
}

func describeStop(cause error) string {
	if errors.Is(cause, context.Canceled) {
		return "interrupted"
	}
	return strings.TrimSpace(cause.Error())
}
