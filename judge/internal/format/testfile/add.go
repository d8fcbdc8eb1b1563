package testfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

// Addition is an entry for the test with this title and prompt: a MUST NOT Contain
// item, or else a query.
type Addition struct {
	Title, Prompt, Text string
	Query, Expected     bool // it is a query, and one that should trigger
}

func (a Addition) list() (part, string) {
	switch {
	case !a.Query:
		return mustNot, "MUST NOT Contain"
	case a.Expected:
		return trigger, "MUST Trigger"
	}
	return triggerNot, "MUST NOT Trigger"
}

// A place is the index of the line before which entries of a list go.
type place struct {
	at   int
	list part
}

// Add adds entries to their tests, making a list where there is none. An entry that
// is there already is not added again. It reads the document once, and returns for
// each addition why it was not made, or nil.
func Add(doc *markdown.Document, additions []Addition) []error {
	doc.Classify()
	tests := map[[2]string]*Test{}
	for _, t := range slices.Backward(parse(doc).Tests) {
		tests[[2]string{t.Title, t.Prompt}] = &t
	}
	errs, inserts := make([]error, len(additions)), map[place][]string{}
	for i, a := range additions {
		t := tests[[2]string{a.Title, a.Prompt}]
		line, entry, err := a.bullet()
		if t == nil || t.sections == nil {
			err = fmt.Errorf("the scenario %q has changed since it was read", a.Title)
		}
		errs[i] = err
		if err != nil || !t.takes(entry, a.Query) {
			continue
		}
		where, heading := t.endOfList(a, doc.Lines)
		if inserts[where] == nil {
			inserts[where] = heading
		}
		inserts[where] = append(inserts[where], line)
	}
	lastFirst := func(a, b place) int { return cmp.Or(b.at-a.at, int(b.list-a.list)) }
	for _, where := range slices.SortedFunc(maps.Keys(inserts), lastFirst) {
		doc.Insert(where.at, inserts[where]...)
	}
	return errs
}

// bullet returns a line that reads back as the addition. A query may need quotes for that.
func (a Addition) bullet() (line string, entry Entry, err error) {
	_, heading := a.list()
	a.Text = plain.OneLine(a.Text)
	forms := []string{a.Text, `"` + a.Text + `"`, "“" + a.Text + "”"}
	if !a.Query {
		if _, err := item.Read(a.Text, item.List{Not: true}); err != nil {
			return "", entry, err
		}
		forms = []string{markdown.Inert(a.Text)}
	}
	for _, form := range forms {
		f, err := Parse("# Test: T\n## Prompt\nP\n## " + heading + "\n- " + form)
		if err != nil || len(f.Tests) != 1 || f.Tests[0].Fault != "" {
			continue
		}
		read := slices.Concat(f.Tests[0].Items, f.Tests[0].Queries)
		if len(read) == 1 && (read[0].Text == a.Text || !a.Query) {
			return "- " + form, read[0], nil
		}
	}
	return "", entry, fmt.Errorf("%q would not be read back as one item, so add it yourself", a.Text)
}

// takes notes an entry, and reports whether it is new.
func (t *Test) takes(entry Entry, isQuery bool) bool {
	entries := &t.Items
	if isQuery {
		entries = &t.Queries
	}
	known := slices.ContainsFunc(*entries, func(e Entry) bool { return e.Text == entry.Text && (isQuery || e.Not && !e.Do) })
	*entries = append(*entries, entry)
	return !known
}

// endOfList returns where an addition goes, and the lines that have to start its
// list if there is none.
func (t *Test) endOfList(a Addition, lines []markdown.Line) (where place, heading []string) {
	list, name := a.list()
	// The parts are numbered in the format's order, so the nearest before is the place.
	var after section
	for _, s := range t.sections {
		if after.part <= s.part && s.part <= list {
			after = s
		}
	}
	at := after.first + len(trimEnd(lines[after.first:after.end]))
	if after.part != list {
		heading = []string{"", "######"[:max(after.level, 2)] + " " + name}
	}
	return place{at, list}, heading
}
