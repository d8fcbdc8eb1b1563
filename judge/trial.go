package judge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/cause"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/grade"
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
	leave := s.takeTurn(task)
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

const (
	// leastCached is the shortest beginning, in tokens, that providers cache.
	leastCached = 1024
	// headStart is the longest that a task waits for another. A provider fills its
	// cache when it starts to reply, so there is no need to wait for a long episode.
	headStart = 10 * time.Second
)

// takeTurn lets the first of the tasks that share a long beginning go ahead alone. Calls
// that start together all miss the provider's cache, and all pay to fill it. Call leave
// once the provider has replied, or else with false at the end. Only the first call counts.
func (s session) takeTurn(task runner.Task) (leave func(called bool)) {
	// All of an agent's tasks start with its instructions and tools, and have no System.
	if s.model.Live == nil || s.agent == nil && tokens.Estimate(task.System) < leastCached {
		return func(bool) {}
	}
	// The channel holds whether the cache is filled. The task that has taken that out goes alone.
	cold := make(chan bool, 1)
	cold <- false
	shared, _ := s.warmups.LoadOrStore(digest.Short(task.System), cold)
	filled := shared.(chan bool)
	var once sync.Once
	leave = func(called bool) { once.Do(func() { filled <- called }) } // a replay fills no cache
	if <-filled {
		leave(true)
	}
	time.AfterFunc(headStart, func() { leave(true) })
	return leave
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

// askAgainAdvice is for a replayed episode whose grading is not recorded.
const askAgainAdvice = "The judge's reply about this episode has to be asked again: its checklist is new, or " +
	"skilltck 0.2.0 recorded it, which showed the judge less. Run once with --cache and without --replay"

// grade finds the items, MUST first, in an episode, and returns what that cost. It is
// not given the arm, so the judge cannot be.
func (s session) grade(
	ctx context.Context, prompt string, ep episode.Episode, items []scenario.Item, trial int,
) ([]scenario.Finding, episode.Cost, error) {
	by := func(method Method) ([]scenario.Finding, episode.Cost, error) {
		judge := grade.Judge{
			Model: s.asker(s.judge), Prompt: prompt, Trial: trial, PerItem: method == MethodPerItem,
			Readings: s.readings, Events: func() (string, error) { return check.Events(ep) },
		}
		judge.Model.Provider = seeing(judge.Model.Provider, ep.Files)
		findings, err := check.All(ctx, items, ep, judge.Decide)
		s.meter.add(Bill{Cost: judge.ReadingCost})
		return findings, judge.Model.Cost, err
	}
	method, other := s.methods()
	findings, cost, err := by(method)
	if errors.Is(err, ErrNotRecorded) && s.JudgeMethod == "" && s.judge.Live == nil {
		// The method that got further is the one that was recorded.
		if others, otherCost, otherErr := by(other); otherErr == nil || otherCost.Replayed > cost.Replayed {
			method, findings, cost, err = other, others, otherCost, otherErr
		}
	}
	if cost.Calls > 0 {
		s.meter.add(Bill{Cost: cost}, method)
	}
	if errors.Is(err, ErrNotRecorded) && s.agent != nil {
		err = fmt.Errorf("the judge: %w. %s", ErrNotRecorded, askAgainAdvice)
	}
	for i, f := range findings {
		if f.Rule != nil {
			findings[i].Quote = episode.BriefText(f.Quote)
		}
	}
	return findings, cost, err
}
