// Package grade has a model find items in a text, and checks its evidence.
package grade

import (
	"context"
	"strings"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/scenario"
)

// Judge grades the responses to one prompt.
type Judge struct {
	Model  ask.Model
	Prompt string
	Trial  int
	// PerItem asks about one item in each call, in place of the whole checklist.
	PerItem bool
	// Events gives all that happened, in which a condition may have arisen.
	Events func() (string, error)

	Readings    *Readings
	ReadingCost episode.Cost // what this judge added to them, which belongs to no one trial
}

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
		note := "does not apply: “" + reading.Condition + "” did not arise"
		*f = scenario.Finding{Item: f.Item, Inapplicable: true, Note: note}
	}
	return err
}

// grade looks for items in a text. Nothing is present in an empty one.
func (j *Judge) grade(ctx context.Context, note, text string, open []*scenario.Finding) error {
	if len(open) == 0 || strings.TrimSpace(text) == "" {
		return nil
	}
	asked := j.Prompt
	if note != "" {
		asked += "\n\n(" + note + ")"
	}
	if j.PerItem {
		return j.gradeEach(ctx, asked, text, open)
	}
	return j.gradeParts(ctx, asked, text, open)
}
