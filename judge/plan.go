package judge

import (
	"cmp"
	"context"

	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// What a forecast assumes where nothing has been measured. An agent's own
// instructions, which may be 20,000 tokens a call, are not counted.
const (
	guessedAnswer   = 400 // tokens of an answer or a turn
	guessedTurns    = 5
	judgeOverhead   = 300 // tokens of the judge's instructions
	readingOverhead = 450 // and of those for reading one item
	tokensAFinding  = 30
)

// Forecast estimates what a run would pay for. It leaves out what is recorded.
type Forecast struct {
	Calls   int       `json:"calls"`
	Usage   llm.Usage `json:"usage"`
	Dollars *float64  `json:"dollars,omitempty"` // if the prices are known; with nothing cached

	model llm.Usage // the part of Usage that is not the judge's
}

// Plan is a dry run: it makes no call, starts no agent, and needs no client. Its
// report lists the scenarios, counts in Calls what Run would ask for if no reply
// were asked for twice, and warns of common mistakes in the checklists. Given
// clients from package replay, it counts in Replayed what they have recorded.
//
// A trial that is not recorded is taken to pass. An agent's episode is taken to have
// five turns, a trigger query two, and an ablation only the trials that screen each section.
func Plan(suite *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts)
	if err == nil {
		err = cmp.Or(s.allows(suite), s.fits(suite))
	}
	if err != nil {
		return nil, err
	}
	s = s.offline()
	a := s.newAblation(suite)
	report := s.newReport(suite, sizeOf(suite))
	report.DryRun, report.Forecast, report.Ablation = true, new(Forecast), a.sections
	for _, result := range report.Scenarios { // a copy, so the report gets no runs
		s.foreseeAll(report, s.newSequence(&result))
		report.Warnings = append(report.Warnings, load.Lint(result.Scenario)...)
	}
	for _, p := range a.pairs(report) {
		for number := 1; number <= a.plan.Screen; number++ {
			s.foresee(report, a.scenario(p), &Trial{Arm: scenario.Green, Number: number})
		}
	}
	replayed := s.readings.Cost().Replayed
	report.Add(episode.Cost{Calls: replayed, Replayed: replayed})
	report.Forecast.Dollars = s.Prices.of(report.Forecast.Usage, report.Forecast.model)
	report.summarise()
	return report, nil
}

// foreseeAll adds the trials of one scenario to a plan.
func (s session) foreseeAll(report *Report, q *sequence) {
	mayMiss := false
	for batch := q.due(); len(batch) > 0; batch = q.due() {
		for _, trial := range batch {
			if q.free(&trial) {
				q.end(trial.Arm)
				continue
			}
			graded := s.foresee(report, &q.loaded, &trial)
			mayMiss = mayMiss || !graded && trial.Arm == scenario.Baseline
			q.add(trial)
		}
	}
	// A baseline is expected to miss each MUST, which the judge is then asked to read.
	if calls := s.readingCalls(q.ItemsFor(scenario.Baseline)); mayMiss {
		usage := llm.Usage{InputTokens: calls * readingOverhead, OutputTokens: calls * tokensAFinding}
		report.expect(Forecast{Calls: calls, Usage: usage})
	}
}

// foresee adds one trial to a plan, and reports whether all of it is recorded. The
// rest is estimated, and taken to pass.
func (s session) foresee(report *Report, sc *scenario.Scenario, trial *Trial) (recorded bool) {
	items := sc.ItemsFor(trial.Arm)
	gradings := s.judgeCalls(items)
	if s.runner == nil { // with no recordings to find, the competitors change nothing
		sc = sc.Alone()
	}
	task := s.task(sc, trial.Arm, trial.Number)
	var ep episode.Episode
	err := ErrNotRecorded
	if s.runner != nil {
		ep, err = s.runner.Run(context.Background(), task)
	}
	trial.Verdict = Pass
	answer := tokens.Estimate(ep.Answer)
	if err != nil {
		answer = guessedAnswer
		report.expect(guess(task, sc.System(trial.Arm)))
	} else {
		trial.Cost = ep.Cost
		err = s.assess(context.Background(), sc, trial, task.Prompt, ep)
		gradings = max(gradings-(trial.Replayed-ep.Cost.Replayed), 1)
		report.Add(episode.Cost{Calls: trial.Replayed, Replayed: trial.Replayed})
	}
	if err != nil && gradings > 0 {
		read := judgeOverhead + tokens.Estimate(task.Prompt) + answer
		findings := len(items) * tokensAFinding
		report.expect(Forecast{Calls: gradings, Usage: llm.Usage{InputTokens: gradings*read + findings, OutputTokens: findings}})
	}
	return err == nil
}

// guess estimates a task. Each turn of an agent sends all the earlier ones again.
func guess(task runner.Task, skill string) (f Forecast) {
	f.Calls = 1 + len(task.Declared.User.Replies)
	if task.Turns > 0 {
		f.Calls = min(task.Turns, guessedTurns+f.Calls-1)
	}
	if task.Until != nil {
		f.Calls = min(task.Turns, 2)
	}
	sent := tokens.Estimate(task.Prompt) + tokens.Estimate(skill)
	f.Usage = llm.Usage{InputTokens: f.Calls*sent + f.Calls*(f.Calls-1)/2*guessedAnswer, OutputTokens: f.Calls * guessedAnswer}
	f.model = f.Usage
	return f
}

func (r *Report) expect(f Forecast) {
	r.Calls, r.Forecast.Calls = r.Calls+f.Calls, r.Forecast.Calls+f.Calls
	r.Forecast.Usage, r.Forecast.model = r.Forecast.Usage.Add(f.Usage), r.Forecast.model.Add(f.model)
}
