package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// actions yields the calls of an episode with their numbers, from 1. It leaves out
// those that were not carried out, unless attempts count, as they do for a MUST NOT.
func actions(ep episode.Episode, attempts bool) iter.Seq2[int, *episode.Action] {
	return func(yield func(int, *episode.Action) bool) {
		for i, step := range ep.Transcript {
			if step.Action != nil && (!step.Failed || attempts) && !yield(i+1, step.Action) {
				return
			}
		}
	}
}

func foundAt(f *scenario.Finding, step int, evidence string) {
	f.Present, f.Step, f.Quote = true, step, evidence
}

// conclude gives a text as the evidence for what is present, or else as the reason why it is not.
func conclude(f *scenario.Finding, present bool, text string) {
	if f.Present = present; present {
		f.Quote = text
	} else {
		f.Note = text
	}
}

// offered refuses to call something absent in an agent where it could not be seen.
func offered(ep episode.Episode, tools ...string) error {
	for _, tool := range tools {
		if slices.ContainsFunc(ep.Tools, func(name string) bool { return strings.EqualFold(name, tool) }) {
			return nil
		}
	}
	return &episode.Unfit{Detail: "the agent offers no tool that its preset knows as " + strings.Join(tools, " or ")}
}

// listed gives the first few of some texts on one line.
func listed(texts []string) string {
	const few = 5
	var shown []string
	for _, text := range texts[:min(len(texts), few)] {
		shown = append(shown, plain.Cut(plain.OneLine(text), 80))
	}
	if len(texts) > few {
		shown = append(shown, fmt.Sprintf("and %d more", len(texts)-few))
	}
	return cmp.Or(strings.Join(shown, "; "), "nothing")
}

// lineAround returns a match with a little of the line that it stands on.
func lineAround(text string, at scenario.Span) string {
	const margin = 30
	before, after := text[max(at.Start-margin, 0):at.Start], text[at.End:min(at.End+margin, len(text))]
	after, _, _ = strings.Cut(after, "\n")
	return strings.ToValidUTF8(before[strings.LastIndex(before, "\n")+1:]+text[at.Start:at.End]+after, "")
}
