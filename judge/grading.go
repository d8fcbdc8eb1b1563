package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/scenario"
)

// Method is a way to ask a judge. [CompareMethods] tells which suits a judge.
type Method string

// The methods.
const (
	// MethodChecklist asks about all items in one call, and takes a quote as
	// evidence. It is the cheaper, and the default unless [Options.SmallJudge] is set.
	MethodChecklist Method = "checklist"
	// MethodPerItem asks about one item in each call, and takes the number of a
	// sentence as evidence. Small models do better with it.
	MethodPerItem Method = "per-item"
)

// methods gives first the one that was asked for, or the default, and then the other.
func (o Options) methods() (first, other Method) {
	if o.JudgeMethod == MethodPerItem || o.JudgeMethod == "" && o.SmallJudge {
		return MethodPerItem, MethodChecklist
	}
	return MethodChecklist, MethodPerItem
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
