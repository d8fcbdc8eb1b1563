package judge

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/cause"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// run plays one trial and grades it.
func (s session) run(ctx context.Context, sc *scenario.Scenario, trial *Trial) error {
	task := s.task(sc, trial.Arm, trial.Number)
	if s.Keep != "" && (len(task.Skills) == 0 || task.Skills[0].Text == "") { // not in an ablation
		task.Keep = filepath.Join(s.Keep, sc.ID, fmt.Sprint(trial.Arm, "-", trial.Number))
	}
	leave := s.warmup.enter(ctx, s.beginning(task))
	task.Replied = func() { leave(true) }
	start := time.Now()
	ep, err := s.play(ctx, task)
	leave(ep.Cost.Calls > ep.Cost.Replayed)
	trial.Response, trial.Cost, trial.ModelUsage = ep.Answer, ep.Cost, ep.Cost.Usage.Sub(ep.Persona)
	s.account(trial.Cost, trial.ModelUsage)
	if err == nil {
		err = s.assess(ctx, sc, trial, task.Prompt, ep)
	} else if s.agent != nil {
		trial.Episode = ep.Brief()
	}
	trial.FromRecording, trial.Elapsed = trial.Replayed > 0, time.Since(start)
	if err != nil {
		trial.Error = err.Error()
	}
	return err
}

// play runs a task, and gives its episode the text that a judge must not be shown.
func (s session) play(ctx context.Context, task runner.Task) (episode.Episode, error) {
	ep, err := s.runner.Run(ctx, task)
	if err == nil && task.Until == nil {
		ep.SkillText, err = s.library.Texts(task.Skills)
	}
	return ep, err
}

// assess gives a trial its episode, and unless there is an error its findings and verdict.
func (s session) assess(
	ctx context.Context, sc *scenario.Scenario, trial *Trial, prompt string, ep episode.Episode,
) error {
	if s.agent != nil || ep.Turns > 1 {
		trial.Episode = ep.Brief()
		if s.agent == nil && sc.System(trial.Arm) != "" { // in text the skill is always there
			trial.Activated = []string{sc.Name}
		}
	}
	chosen := []llm.Stop{llm.StopEnd, llm.StopActivated, llm.StopTurns}
	if sc.Trigger != nil && !slices.Contains(chosen, ep.Stop) {
		return fmt.Errorf("the episode stopped (%s) before the model had chosen", ep.Stop)
	}
	findings, cost, err := s.grade(ctx, prompt, ep, sc.ItemsFor(trial.Arm), trial.Number)
	trial.Add(cost)
	if err != nil {
		return err
	}
	for i, item := range sc.Checklist {
		if !item.CountsIn(trial.Arm) {
			findings = slices.Insert(findings, i, scenario.Finding{Item: item})
		}
	}
	trial.Items = findings
	trial.Verdict = verdict(sc, trial, trial.Arm)
	if trial.Verdict != Pass && trial.Arm == scenario.Green && sc.Trigger == nil {
		trial.Cause = cause.Of(sc, ep, findings)
	}
	return nil
}
