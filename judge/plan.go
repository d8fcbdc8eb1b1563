package judge

import (
	"context"

	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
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
		err = s.fits(suite)
	}
	if err != nil {
		return nil, err
	}
	s = s.offline()
	report, f := s.newReport(suite, suite), new(Forecast)
	report.DryRun, report.Forecast = true, f
	for _, result := range report.Scenarios { // a copy, so the report gets no runs
		s.foreseeAll(f, s.newSequence(&result))
		report.Warnings = append(report.Warnings, load.Lint(result.Scenario)...)
	}
	for _, o := range report.omissions() {
		for number := 1; number <= report.ablation.Screen; number++ {
			s.foresee(f, o.scenario(), &Trial{Arm: scenario.Green, Number: number})
		}
	}
	report.Replayed = s.bill().Replayed
	report.Calls = report.Replayed + f.Calls
	f.Dollars = s.Prices.of(f.Usage, f.model)
	report.summarise()
	return report, nil
}

// foreseeAll adds the trials of one scenario to a forecast.
func (s session) foreseeAll(f *Forecast, q *sequence) {
	mayMiss := false
	for batch := q.due(); len(batch) > 0; batch = q.due() {
		for _, trial := range batch {
			if q.free(trial) {
				q.end(trial.Arm)
				continue
			}
			recorded := s.foresee(f, &q.Scenario, &trial)
			mayMiss = mayMiss || !recorded && trial.Arm == scenario.Baseline
			q.add(trial)
		}
	}
	// A baseline is expected to miss each MUST, which the judge is then asked to read.
	for _, item := range q.ItemsFor(scenario.Baseline) {
		if mayMiss && check.NeedsJudge(item) && !item.Forbidden() {
			f.add(1, llm.Usage{InputTokens: readingOverhead, OutputTokens: tokensAFinding})
		}
	}
}

// foresee adds one trial to a forecast, and reports whether all of it is recorded. The
// rest is estimated, and taken to pass.
func (s session) foresee(f *Forecast, sc *scenario.Scenario, trial *Trial) (recorded bool) {
	items := sc.ItemsFor(trial.Arm)
	gradings := check.JudgeCalls(items)
	if method, _ := s.methods(); method == MethodPerItem {
		gradings = count(items, check.NeedsJudge)
	}
	if s.runner == nil { // with no recordings to find, the competitors change nothing
		sc = sc.Alone()
	}
	task := s.task(sc, trial.Arm, trial.Number)
	ep, err := episode.Episode{}, ErrNotRecorded
	if s.runner != nil {
		ep, err = s.play(context.Background(), task)
	}
	trial.Verdict = Pass
	answer := tokens.Estimate(ep.Answer)
	if err != nil {
		answer = guessedAnswer
		f.guess(task, sc.System(trial.Arm))
	} else {
		s.account(ep.Cost, llm.Usage{})
		err = s.assess(context.Background(), sc, trial, task.Prompt, ep)
		gradings = max(gradings-trial.Replayed, 1)
	}
	if err != nil && gradings > 0 {
		read := judgeOverhead + tokens.Estimate(task.Prompt) + answer
		findings := len(items) * tokensAFinding
		f.add(gradings, llm.Usage{InputTokens: gradings*read + findings, OutputTokens: findings})
	}
	return err == nil
}

// guess adds a task that is not recorded. Each turn sends all the earlier ones again.
func (f *Forecast) guess(task runner.Task, skill string) {
	calls := 1 + len(task.Declared.User.Replies)
	if task.Turns > 0 {
		calls = min(task.Turns, guessedTurns+calls-1)
	}
	if task.Until != nil {
		calls = min(task.Turns, 2)
	}
	sent := tokens.Estimate(task.Prompt) + tokens.Estimate(skill)
	usage := llm.Usage{InputTokens: calls*sent + calls*(calls-1)/2*guessedAnswer, OutputTokens: calls * guessedAnswer}
	f.add(calls, usage)
	f.model = f.model.Add(usage)
}

func (f *Forecast) add(calls int, usage llm.Usage) {
	f.Calls, f.Usage = f.Calls+calls, f.Usage.Add(usage)
}
