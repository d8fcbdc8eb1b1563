package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/scenario"
)

// askAgainAdvice is for a replayed episode whose grading is not recorded.
const askAgainAdvice = "The judge's reply about this episode has to be asked again: its checklist is new, or " +
	"skilltck 0.2.0 recorded it, which showed the judge less. Run once with --cache and without --replay"

// play runs one task, and adds to the cost.
func (s session) play(ctx context.Context, task runner.Task, cost *episode.Cost) (episode.Episode, error) {
	ep, err := s.runner.Run(ctx, task)
	cost.Add(ep.Cost)
	if err == nil && task.Until == nil {
		ep.SkillText, err = s.library.Texts(task.Skills)
	}
	return ep, err
}

// grade finds the items, MUST first, in an episode, and adds to the cost. It is
// not given the arm, so the judge cannot be.
func (s session) grade(
	ctx context.Context, prompt string, ep episode.Episode, items []scenario.Item, trial int, cost *episode.Cost,
) ([]scenario.Finding, error) {
	judge := grade.Judge{Model: s.asker(s.Judge, s.judge), Prompt: prompt, Trial: trial, Readings: s.readings}
	judge.Model.Provider = seeing(judge.Model.Provider, ep.Files)
	findings, spent, err := gradeBy(ctx, s.method(), judge, ep, items)
	if errors.Is(err, ErrNotRecorded) && s.JudgeMethod == "" && s.judge.live == nil {
		// The method that got further is the one that was recorded.
		others, otherSpent, otherErr := gradeBy(ctx, s.method().other(), judge, ep, items)
		if otherErr == nil || otherSpent.Replayed > spent.Replayed {
			findings, spent, err = others, otherSpent, otherErr
		}
	}
	cost.Add(spent)
	if errors.Is(err, ErrNotRecorded) && s.agent != nil {
		return nil, fmt.Errorf("the judge: %w. %s", ErrNotRecorded, askAgainAdvice)
	}
	for i, f := range findings {
		if f.Rule != nil {
			findings[i].Quote = episode.BriefText(f.Quote)
		}
	}
	return findings, err
}

func gradeBy(
	ctx context.Context, method Method, judge grade.Judge, ep episode.Episode, items []scenario.Item,
) ([]scenario.Finding, episode.Cost, error) {
	judge.PerItem = method == MethodPerItem
	judge.Events = func() (string, error) { return check.Events(ep) }
	findings, err := check.All(ctx, items, ep, judge.Decide)
	return findings, judge.Model.Cost, err
}
