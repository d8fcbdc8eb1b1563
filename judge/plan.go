package judge

import (
	"context"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/run"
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
	Calls int   `json:"calls"`
	Usage Usage `json:"usage"`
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
	s.peek()
	a := s.newAblation(suite)
	report := s.newReport(suite)
	report.DryRun, report.Forecast, report.Ablation = true, new(Forecast), a.sections
	for i := range report.Scenarios {
		scenario := &report.Scenarios[i].Scenario
		for _, trial := range s.trials(scenario) {
			s.foresee(report, scenario, trial)
		}
		report.Warnings = append(report.Warnings, scenario.lint()...)
	}
	for _, p := range a.pairs(report) {
		for number := 1; number <= s.Trials; number++ {
			s.foresee(report, a.scenario(p), Trial{Arm: Green, Number: number})
		}
	}
	report.summarise()
	return report, nil
}

func (s *Scenario) lint() []diag.Diagnostic {
	if s.NotRun != nil {
		return nil
	}
	return load.Lint(load.Scenario{
		Title: s.Title, File: s.File, Line: s.Line, Prompt: s.Prompt, Skill: load.Skill(s.Skill), Checklist: each(s.Checklist, Item.internal),
	})
}

// peek leaves the session able to read recordings, and to do nothing else.
func (s *session) peek() {
	recordings, recorded := s.Model.Client.(archive)
	for _, m := range []*Model{&s.Model, &s.Judge} {
		if a, ok := m.Client.(archive); ok {
			m.Client = a.Peek()
		} else {
			m.Client = ClientFunc(func(context.Context, Request) (Response, error) { return Response{}, ErrNotRecorded })
		}
	}
	switch {
	case !recorded:
	case s.agent == nil:
		s.runner = run.Answer{Model: s.asker(s.Model)}
	default:
		s.runner = s.recordedRunner(recordings)
	}
}

// foresee adds one run to a plan. What is not recorded is estimated.
func (s session) foresee(report *Report, scenario *Scenario, trial Trial) {
	items := scenario.itemsFor(trial.Arm)
	gradings := s.judgeCalls(items)
	task := s.task(scenario, trial.Arm, trial.Number)
	var episode run.Episode
	err := ErrNotRecorded
	if s.runner != nil {
		episode, err = s.runner.Run(context.Background(), task)
	}
	answer := tokens.Estimate(episode.Answer)
	if err != nil {
		answer = guessedAnswer
		report.expect(guess(task, scenario.system(trial.Arm)))
	} else {
		recorded := costOf(episode.Cost)
		_, err = s.grade(context.Background(), task.Prompt, episode, items, trial.Number, &recorded)
		gradings = max(gradings-(recorded.Replayed-episode.Cost.Replayed), 1)
		report.add(Cost{Calls: recorded.Replayed, Replayed: recorded.Replayed})
	}
	if err != nil && gradings > 0 {
		read := judgeOverhead + tokens.Estimate(task.Prompt) + answer
		report.expect(Forecast{gradings, Usage{gradings*read + len(items)*tokensAFinding, len(items) * tokensAFinding}})
	}
}

// guess estimates a task. Each turn of an agent sends all the earlier ones again.
func guess(task run.Task, skill string) (f Forecast) {
	f.Calls = 1
	if task.Turns > 0 {
		f.Calls = min(task.Turns, guessedTurns)
	}
	if task.Until != nil {
		f.Calls = min(task.Turns, 2)
	}
	sent := tokens.Estimate(task.Prompt) + tokens.Estimate(skill)
	f.Usage = Usage{f.Calls*sent + f.Calls*(f.Calls-1)/2*guessedAnswer, f.Calls * guessedAnswer}
	return f
}

func (r *Report) expect(f Forecast) {
	r.Calls, r.Forecast.Calls = r.Calls+f.Calls, r.Forecast.Calls+f.Calls
	r.Forecast.Usage.InputTokens += f.Usage.InputTokens
	r.Forecast.Usage.OutputTokens += f.Usage.OutputTokens
}
