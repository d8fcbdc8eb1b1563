package check

import (
	"fmt"
	"regexp"

	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

// findPattern decides an item about the answer by a pattern in Go's dialect.
func findPattern(f *Finding, episode run.Episode) error {
	pattern, err := regexp.Compile(f.Pattern)
	if err != nil {
		return err
	}
	if at := pattern.FindStringIndex(episode.Answer); at != nil {
		f.Present, f.Quote, f.Spans = true, episode.Answer[at[0]:at[1]], []quote.Span{{Start: at[0], End: at[1]}}
	}
	return nil
}

func findMatches(f *Finding, episode run.Episode) error {
	view, err := f.part().view(episode, false)
	if err != nil {
		return err
	}
	most := 1
	if f.Rule.Count != nil {
		most = max(f.Rule.Count.Min, f.Rule.Count.Max) + 1
	}
	spans, err := f.Rule.find(view.String(), most)
	if err != nil {
		return err
	}
	switch {
	case view.missing != "":
		// A file that was never written does not show that its text is right.
		f.Present, f.Note = f.Forbidden, view.missing
		if f.Present {
			f.Quote, f.Note = f.Note, ""
		}
	case !f.Rule.allows(len(spans)):
		f.Note = fmt.Sprintf("matches found: %d", len(spans))
	case spans == nil:
		f.Present, f.Quote = true, "no match"
	default:
		f.Present, f.Quote, f.Spans = true, lineAround(view.String(), spans[0]), spans[:1]
		view.place(f)
	}
	return nil
}
