// Package check decides, for each item of a checklist, whether it is present in
// an episode, and gives the evidence.
package check

import (
	"context"
	"fmt"
	"regexp"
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
	Quote   string
	Spans   []quote.Span // where the quote stands in the answer
}

// A kind is one way to decide an item. It has either find or text.
type kind struct {
	applies func(Item) bool
	find    func(context.Context, *Finding, run.Episode) error // decides in code
	text    func(run.Episode) string                           // gives what the judge reads
}

// kinds is the table of checks. An item has the first kind that applies.
var kinds = []kind{
	{applies: func(i Item) bool { return i.Pattern != "" }, find: findPattern},
	{applies: func(Item) bool { return true }, text: func(e run.Episode) string { return e.Answer }},
}

func (i Item) kind() int { return slices.IndexFunc(kinds, func(k kind) bool { return k.applies(i) }) }

// NeedsJudge reports whether a model decides the item.
func (i Item) NeedsJudge() bool { return kinds[i.kind()].find == nil }

// All finds each item in an episode. It calls judge once for each text that the
// judge has to read, with the findings to fill in.
func All(ctx context.Context, items []Item, episode run.Episode, judge func(context.Context, string, []*Finding) error) ([]Finding, error) {
	findings := make([]Finding, len(items))
	open := make([][]*Finding, len(kinds))
	for i, item := range items {
		findings[i].Item = item
		k := item.kind()
		if kinds[k].find == nil {
			open[k] = append(open[k], &findings[i])
		} else if err := kinds[k].find(ctx, &findings[i], episode); err != nil {
			return nil, fmt.Errorf("the item %q: %w", item.Text, err)
		}
	}
	for k, waiting := range open {
		if waiting == nil {
			continue
		}
		if err := judge(ctx, kinds[k].text(episode), waiting); err != nil {
			return nil, fmt.Errorf("the judge: %w", err)
		}
	}
	return findings, nil
}

func findPattern(_ context.Context, f *Finding, episode run.Episode) error {
	pattern, err := regexp.Compile(f.Pattern)
	if err != nil {
		return err
	}
	if at := pattern.FindStringIndex(episode.Answer); at != nil {
		f.Present, f.Quote, f.Spans = true, episode.Answer[at[0]:at[1]], []quote.Span{{Start: at[0], End: at[1]}}
	}
	return nil
}
