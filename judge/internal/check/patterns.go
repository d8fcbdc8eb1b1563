package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// escapeOrClass matches the parts of a pattern in which ^ and $ are no anchors.
var escapeOrClass = lazy.Regexp(`\\[^Az]|\[(?:\\.|[^\]])*\]`)

// anchored reports whether a pattern speaks of the start or end of a text or line.
// The only escapes that escapeOrClass leaves are \A and \z.
func anchored(pattern string) bool {
	return strings.ContainsAny(escapeOrClass().ReplaceAllString(pattern, ""), `^$\`)
}

// findPattern decides an item about what was said by a pattern in Go's dialect.
func findPattern(f *scenario.Finding, ep episode.Episode) error {
	pattern, err := regexp.Compile(f.Pattern)
	if err != nil {
		return err
	}
	view, err := partOf(f.Item).view(ep, false)
	if err != nil {
		return err
	}
	// The final answer is the best evidence, so the search starts there.
	for _, from := range []int{view.Len() - len(ep.Answer), 0} {
		if at := pattern.FindStringIndex(view.String()[from:]); at != nil {
			span := scenario.Span{Start: from + at[0], End: from + at[1]}
			f.Present, f.Quote, f.Spans = true, view.String()[span.Start:span.End], []scenario.Span{span}
			view.place(f)
			break
		}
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
	switch {
	case err != nil:
		return err
	case view.missing != "":
		// A file that was never written does not show that its text is right.
		conclude(f, f.Forbidden(), view.missing)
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
