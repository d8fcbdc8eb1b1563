// Package check decides, for each item of a checklist, whether it is present in
// an episode, and gives the evidence.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

// Item is judge.Item, with Forbidden for a MUST NOT.
type Item struct {
	Text, Pattern                   string
	Forbidden, Prohibition, Derived bool
	GreenOnly                       bool
	Rule                            *Rule // nil for an item about the answer
}

// Finding is what was found of one item.
type Finding struct {
	Item
	Present bool
	Quote   string       // the evidence, if present
	Spans   []quote.Span // where the quote stands in the answer
	Note    string       // what a check in code saw instead, if absent
	Step    int          // the step of the transcript that decided it, from 1
	File    string       // or the file that did
}

// A finder decides an item in code.
type finder func(*Finding, run.Episode) error

// The kinds of an item that has no rule.
const (
	answerPattern Kind = "pattern"
	answerJudged  Kind = ""
)

// kinds is the table of checks. A kind with no finder goes to the judge.
var kinds = map[Kind]finder{
	answerJudged: nil, Judged: nil,
	answerPattern: findPattern, Matches: findMatches,
	Activates: findActivation, Reads: findRead, Runs: findCommand, Calls: findCalls,
	Writes: findFiles, Creates: findFiles, Exists: findFiles, Passes: findChecker,
}

func (i Item) kind() Kind {
	switch {
	case i.Rule != nil:
		return i.Rule.Kind
	case i.Pattern != "":
		return answerPattern
	}
	return answerJudged
}

// NeedsJudge reports whether a model decides the item.
func (i Item) NeedsJudge() bool { return kinds[i.kind()] == nil }

// Judge fills in findings from a text. The note, if any, tells what the text is.
type Judge func(ctx context.Context, note, text string, open []*Finding) error

// All finds each item in an episode. It calls judge once for each text that the
// judge has to read.
func All(ctx context.Context, items []Item, episode run.Episode, judge Judge) ([]Finding, error) {
	findings := make([]Finding, len(items))
	for i, item := range items {
		findings[i].Item = item
		if item.NeedsJudge() {
			continue
		}
		if err := kinds[item.kind()](&findings[i], episode); err != nil {
			return nil, fmt.Errorf("the item %q: %w", item.Text, err)
		}
	}
	for _, part := range parts(items) {
		var open []*Finding
		for i, item := range items {
			if item.NeedsJudge() && item.part() == part {
				open = append(open, &findings[i])
			}
		}
		if err := part.judge(ctx, episode, open, judge); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// JudgeCalls counts the texts that the judge has to read for a checklist.
func JudgeCalls(items []Item) int { return len(parts(items)) }

// parts lists the parts of an episode that the judge has to read.
func parts(items []Item) (list []part) {
	for _, item := range items {
		if item.NeedsJudge() && !slices.Contains(list, item.part()) {
			list = append(list, item.part())
		}
	}
	return list
}

// Needs returns what a runner has to observe for the items to be decided.
func Needs(items []Item) (after run.After) {
	for _, item := range items {
		switch rule := item.Rule; {
		case rule == nil:
		case rule.Kind == Passes:
			after.Checkers = append(after.Checkers, rule.Target)
		case rule.Source == File, rule.Pattern != "" && rule.aboutFiles():
			after.Watch = append(after.Watch, rule.glob())
		}
	}
	return after
}
