package check

import (
	"fmt"
	"regexp"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// findPattern decides an item about the answer by a pattern in Go's dialect.
func findPattern(f *scenario.Finding, ep episode.Episode) error {
	pattern, err := regexp.Compile(f.Pattern)
	if err != nil {
		return err
	}
	if at := pattern.FindStringIndex(ep.Answer); at != nil {
		f.Present, f.Quote, f.Spans = true, ep.Answer[at[0]:at[1]], []scenario.Span{{Start: at[0], End: at[1]}}
	}
	return nil
}

// Matches asks whether the rule's Pattern is found in its Source.
const Matches = "matches"

func init() {
	register(kind{name: Matches, validate: validSource, needs: textOfSource, decide: findMatches})
}

func findMatches(f *scenario.Finding, ep episode.Episode) error {
	view, err := partOf(f.Item).view(ep, false)
	if err != nil {
		return err
	}
	most := 1
	if f.Rule.Count != nil {
		most = max(f.Rule.Count.Min, f.Rule.Count.Max) + 1
	}
	spans, err := find(f.Rule, view.String(), most)
	if err != nil {
		return err
	}
	switch {
	case view.missing != "":
		// A file that was never written does not show that its text is right.
		f.Present, f.Note = f.Forbidden(), view.missing
		if f.Present {
			f.Quote, f.Note = f.Note, ""
		}
	case !f.Rule.Allows(len(spans)):
		f.Note = fmt.Sprintf("matches found: %d", len(spans))
	case spans == nil:
		f.Present, f.Quote = true, "no match"
	default:
		f.Present, f.Quote, f.Spans = true, lineAround(view.String(), spans[0]), spans[:1]
		view.place(f)
	}
	return nil
}
