package testfile

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/internal/markdown"
)

// AddMustNot adds an item to the test with this title and prompt, making its
// section if need be. An item that is there already is not added again.
func AddMustNot(doc *markdown.Document, title, promptText, item string) error {
	tests := parse(doc).Tests
	i := slices.IndexFunc(tests, func(t Test) bool { return t.Title == title && t.Prompt == promptText })
	if i < 0 {
		return fmt.Errorf("the scenario %q has changed since it was read", title)
	}
	if slices.Contains(tests[i].MustNot, item) {
		return nil
	}
	// The parts are numbered in the format's order, so this is where the item goes.
	var after section
	for _, s := range tests[i].sections {
		if s.part >= after.part {
			after = s
		}
	}
	at := after.end
	for at > after.first && (doc.Lines[at-1].Blank() || rule().MatchString(doc.Lines[at-1].Text)) {
		at--
	}
	if after.part == mustNot {
		doc.Insert(at, "- "+item)
	} else {
		doc.Insert(at, "", "######"[:doc.Lines[after.heading].Level]+" MUST NOT Contain", "- "+item)
	}
	return nil
}
