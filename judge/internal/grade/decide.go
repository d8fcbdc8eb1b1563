package grade

import (
	"context"
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/scenario"
)

// Decide fills in the findings, which come MUST first, from a text. The note, if
// any, tells the judge what the text is.
//
// No quote can show that something is absent, or that a case never came up. So a
// MUST that is not found is read, and then graded by what it means.
func (j *Judge) Decide(ctx context.Context, note, text string, open []*scenario.Finding) error {
	if err := j.grade(ctx, note, text, open); err != nil {
		return err
	}
	var prohibitions []*scenario.Finding
	for _, f := range open {
		if f.Forbidden() || f.Present && !j.readInParts(text) {
			continue
		}
		if err := j.reread(ctx, f); err != nil {
			return err
		}
		if f.Forbidden() {
			prohibitions = append(prohibitions, f)
		}
	}
	return j.grade(ctx, note, text, prohibitions)
}

// readInParts reports whether no one call shows the judge all of a text. Then even
// an item that was found has to be read, since "X is never used" may be true of
// one part alone.
func (j *Judge) readInParts(text string) bool {
	if j.PerItem {
		return len(pages(sentences(text))) > 1
	}
	return len(text) > partBytes
}

// reread gives a finding the judge's reading of its item, and sees whether it applies.
func (j *Judge) reread(ctx context.Context, f *scenario.Finding) error {
	reading, err := j.read(ctx, f.Text)
	if err != nil {
		return err
	}
	if f.Rubric {
		reading.Condition = ""
	}
	f.Item = f.ReadAs(reading)
	if f.Forbidden() {
		*f = scenario.Finding{Item: f.Item}
	}
	if f.Present || reading.Condition == "" {
		return nil
	}
	applies, err := j.applies(ctx, reading.Condition)
	if !applies {
		*f = scenario.Finding{Item: f.Item, Inapplicable: true, Note: "does not apply: “" + reading.Condition + "” did not arise"}
	}
	return err
}

// grade looks for items in a text. Nothing is present in an empty one.
func (j *Judge) grade(ctx context.Context, note, text string, open []*scenario.Finding) error {
	if len(open) == 0 || strings.TrimSpace(text) == "" {
		return nil
	}
	noted := *j
	if note != "" {
		noted.Prompt += "\n\n(" + note + ")"
	}
	err := noted.Grade(ctx, text, open)
	j.Model.Cost = noted.Model.Cost
	return err
}

// gradeParts asks about the whole checklist, in as many parts of the response as
// it takes. An item is present if it is in any.
func (j *Judge) gradeParts(ctx context.Context, response string, open []*scenario.Finding) error {
	for _, part := range parts(response, partBytes) {
		text := response[part.Start:part.End]
		source, prompt := sourceOf(text), judgePrompt(j.Prompt, text, open)
		if err := j.askAll(ctx, prompt, source, open); err != nil {
			return err
		}
		if err := j.askAgain(ctx, prompt, source, open); err != nil {
			return err
		}
		for _, f := range open {
			for i := range f.Spans {
				f.Spans[i].Start += part.Start
				f.Spans[i].End += part.Start
			}
		}
		open = slices.DeleteFunc(slices.Clone(open), func(f *scenario.Finding) bool { return f.Present })
		if len(open) == 0 {
			break
		}
	}
	return nil
}
