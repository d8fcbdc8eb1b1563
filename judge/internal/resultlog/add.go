package resultlog

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/scenario"
)

// Add adds items and queries to the tests of one file, which it reads and writes
// once. The test for queries is started if need be, as one of the skill at this
// path. It returns how many of the additions are in the file now.
func Add(file, skill string, additions []testfile.Addition) (added int, err error) {
	if load.IsEvals(file) {
		return 0, fmt.Errorf("%s is not Markdown, so add the item yourself", file)
	}
	var files editor // a file that has been loaded as a test needs no root
	title, test := "", ""
	if at := slices.IndexFunc(additions, func(a testfile.Addition) bool { return a.Query }); at >= 0 {
		files.root, title = rootOf(filepath.Dir(skill)), "Test: "+additions[at].Title
		test = "# " + title + "\n" + SkillLine(file, skill) + "\n\n## MUST Trigger\n\n## MUST NOT Trigger\n"
	}
	written := files.edit(file, test, func(doc *markdown.Document) {
		if test != "" && !slices.ContainsFunc(doc.Lines, func(l markdown.Line) bool { return l.Heading == title }) {
			doc.Append(test)
		}
		for _, refusal := range testfile.Add(doc, additions) {
			if refusal == nil {
				added++
			} else {
				files.errs = append(files.errs, fmt.Errorf("%s: not added: %w", file, refusal))
			}
		}
	})
	if !written {
		added = 0
	}
	return added, errors.Join(files.errs...)
}

// CanForbid says why a text cannot be an item under MUST NOT Contain.
func CanForbid(text string) error {
	_, err := item.Read(text, item.List{Not: true})
	return err
}

// SkillLine gives the line by which a test file names its skill.
func SkillLine(file, skill string) string {
	from, _ := filepath.Rel(filetree.Real(filepath.Dir(file)), filetree.Real(skill)) // both are absolute
	return "Skill: " + plain.Line(filepath.ToSlash(from))
}

const draftedNote = `Each was kept because it failed without the skill and passed with it. So they guard
against regressions, and their lift is no evidence for the skill.`

// AddTest adds a drafted test at the end of a file, which need not exist.
func AddTest(file string, skill scenario.Skill, test string) error {
	files := editor{root: rootOf(filepath.Dir(skill.Path))}
	start := heading("Drafted for "+skill.Name) + "\n" + draftedNote
	files.edit(file, start, func(doc *markdown.Document) { doc.Append(test) })
	return errors.Join(files.errs...)
}
