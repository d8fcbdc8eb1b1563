// Package check decides, for each item of a checklist, whether it is present in
// an episode, and gives the evidence. Each kind of check has one file.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Judge fills in findings from a text. The note, if any, tells what the text is.
// The text may be empty.
type Judge func(ctx context.Context, note, text string, open []*scenario.Finding) error

// All finds each item in an episode. It calls judge once for each text that the
// judge has to read.
func All(ctx context.Context, items []scenario.Item, ep episode.Episode, judge Judge) ([]scenario.Finding, error) {
	findings, open := make([]scenario.Finding, len(items)), map[part][]*scenario.Finding{}
	for i, item := range items {
		findings[i].Item = item
		if p := partOf(item); NeedsJudge(item) {
			open[p] = append(open[p], &findings[i])
		} else if err := kindOf(item).decide(&findings[i], p.of(ep)); err != nil {
			return nil, fmt.Errorf("the item %q: %w", item.Text, err)
		}
	}
	for _, p := range parts(items) {
		if err := p.judge(ctx, p.of(ep), open[p], judge); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// JudgeCalls counts the texts that the judge has to read for a checklist.
func JudgeCalls(items []scenario.Item) int { return len(parts(items)) }

// parts lists the parts of an episode that the judge has to read.
func parts(items []scenario.Item) (list []part) {
	for _, item := range items {
		if NeedsJudge(item) && !slices.Contains(list, partOf(item)) {
			list = append(list, partOf(item))
		}
	}
	return list
}
