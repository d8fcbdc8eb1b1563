package testfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/skilltck/conformance/judge/internal/markdown"
)

// Addition is a MUST NOT item for the test with this title and prompt.
type Addition struct{ Title, Prompt, Item string }

// AddMustNot adds items to their tests, making the section where there is none.
// An item that is there already is not added again. It reads the document once,
// and returns for each addition why it was not made, or nil.
func AddMustNot(doc *markdown.Document, additions []Addition) []error {
	tests := map[Addition]*Test{}
	for _, t := range slices.Backward(parse(doc).Tests) {
		tests[Addition{Title: t.Title, Prompt: t.Prompt}] = &t
	}
	errs, inserts := make([]error, len(additions)), map[int][]string{}
	for i, a := range additions {
		t := tests[Addition{Title: a.Title, Prompt: a.Prompt}]
		if t == nil || t.sections == nil {
			errs[i] = fmt.Errorf("the scenario %q has changed since it was read", a.Title)
			continue
		}
		if slices.ContainsFunc(t.Items, func(e Entry) bool { return e.Not && !e.Do && e.Text == a.Item }) {
			continue
		}
		t.Items = append(t.Items, Entry{Text: a.Item, Not: true})
		at, heading := t.endOfMustNot(doc.Lines)
		if inserts[at] == nil {
			inserts[at] = heading
		}
		inserts[at] = append(inserts[at], "- "+a.Item)
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(inserts))) {
		doc.Insert(at, inserts[at]...)
	}
	return errs
}

// endOfMustNot returns the index of the line before which an item goes, and the
// lines that have to start its list if there is none.
func (t *Test) endOfMustNot(lines []markdown.Line) (at int, heading []string) {
	// The parts are numbered in the format's order, so the highest is the place.
	var after section
	for _, s := range t.sections {
		if s.part >= after.part {
			after = s
		}
	}
	at = after.end
	for at > after.first && (lines[at-1].Blank() || rule().MatchString(lines[at-1].Text)) {
		at--
	}
	if after.part == mustNot {
		return at, nil
	}
	return at, []string{"", "######"[:max(after.level, 2)] + " MUST NOT Contain"}
}
