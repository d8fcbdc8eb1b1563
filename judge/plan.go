package judge

import (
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
	guessedAnswer  = 400 // tokens of an answer or a turn
	guessedTurns   = 5
	judgeOverhead  = 300 // tokens of the judge's instructions
	tokensAFinding = 30
)

// Forecast estimates what a run would pay for. It leaves out what is recorded.
type Forecast struct {
	Calls int       `json:"calls"`
	Usage llm.Usage `json:"usage"`
}

// Plan is a dry run: it makes no call, starts no agent, and needs no client. Its
// report lists the scenarios, counts in Calls what Run would ask for if no reply
// were asked for twice, and warns of common mistakes in the checklists. Given
// clients from package replay, it counts in Replayed what they have recorded.
//
// An agent's episode that is not recorded is taken to have five turns, a trigger
// query two, and an ablation only the trials that screen each section.
func Plan(suite *Suite, opts Options) (*Report, error) {
	s, err := newSession(opts)
	if err == nil {
		err = s.fits(suite)
	}
	if err != nil {
		return nil, err
	}
	s.model, s.judge = s.model.offline(), s.judge.offline()
	s.runner = s.runnerOver(nil)
	a := s.newAblation(suite)
	report := s.newReport(suite)
	report.DryRun, report.Forecast, report.Ablation = true, new(Forecast), a.sections
	for i := range report.Scenarios {
		sc := &report.Scenarios[i].Scenario
		for _, trial := range s.trials(sc) {
			s.foresee(report, sc, trial)
		}
		report.Warnings = append(report.Warnings, load.Lint(*sc)...)
	}
	for _, p := range a.pairs(report) {
		for number := 1; number <= s.Trials; number++ {
			s.foresee(report, a.scenario(p), Trial{Arm: scenario.Green, Number: number})
		}
	}
	report.summarise()
	return report, nil
}

// foresee adds one run to a plan. What is not recorded is estimated.
func (s session) foresee(report *Report, sc *scenario.Scenario, trial Trial) {
	items := sc.ItemsFor(trial.Arm)
	gradings := s.judgeCalls(items)
	task := s.task(sc, trial.Arm, trial.Number)
	var ep episode.Episode
	err := ErrNotRecorded
	if s.runner != nil {
		ep, err = s.runner.Run(context.Background(), task)
	}
	answer := tokens.Estimate(ep.Answer)
	if err != nil {
		answer = guessedAnswer
		report.expect(guess(task, sc.System(trial.Arm)))
	} else {
		recorded := ep.Cost
		_, err = s.grade(context.Background(), task.Prompt, ep, items, trial.Number, &recorded)
		gradings = max(gradings-(recorded.Replayed-ep.Cost.Replayed), 1)
		report.Add(episode.Cost{Calls: recorded.Replayed, Replayed: recorded.Replayed})
	}
	if err != nil && gradings > 0 {
		read := judgeOverhead + tokens.Estimate(task.Prompt) + answer
		report.expect(Forecast{gradings, llm.Usage{InputTokens: gradings*read + len(items)*tokensAFinding, OutputTokens: len(items) * tokensAFinding}})
	}
}

// guess estimates a task. Each turn of an agent sends all the earlier ones again.
func guess(task runner.Task, skill string) (f Forecast) {
	f.Calls = 1
	if task.Turns > 0 {
		f.Calls = min(task.Turns, guessedTurns)
	}
	if task.Until != nil {
		f.Calls = min(task.Turns, 2)
	}
	sent := tokens.Estimate(task.Prompt) + tokens.Estimate(skill)
	f.Usage = llm.Usage{InputTokens: f.Calls*sent + f.Calls*(f.Calls-1)/2*guessedAnswer, OutputTokens: f.Calls * guessedAnswer}
	return f
}

func (r *Report) expect(f Forecast) {
	r.Calls, r.Forecast.Calls = r.Calls+f.Calls, r.Forecast.Calls+f.Calls
	r.Forecast.Usage = r.Forecast.Usage.Add(f.Usage)
}
