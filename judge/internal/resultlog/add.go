package resultlog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	var errs []error
	var sound []testfile.Addition
	title := ""
	for _, a := range additions {
		a.Text = plain.OneLine(a.Text)
		if a.Query {
			title = "Test: " + a.Title
		} else if err := CanForbid(a.Text); err != nil {
			errs = append(errs, err)
			continue
		}
		sound = append(sound, a)
	}
	var files editor
	if title != "" { // any other file has been loaded as a test
		files = editorOfNew(file, skill)
	}
	written := files.edit(file, title, func(doc *markdown.Document) error {
		startTest(doc, title, file, skill)
		errs = append(errs, slices.DeleteFunc(testfile.Add(doc, sound), func(err error) bool { return err == nil })...)
		return nil
	})
	if written {
		added = len(additions) - len(errs)
	}
	for i, err := range errs {
		errs[i] = fmt.Errorf("%s: not added: %w", file, err)
	}
	return added, errors.Join(append(errs, files.errs...)...)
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
	files := editorOfNew(file, skill.Path)
	files.edit(file, "Drafted for "+skill.Name, func(doc *markdown.Document) error {
		if len(doc.Lines) == 1 {
			test = draftedNote + "\n\n" + test
		}
		doc.Insert(len(doc.Lines), strings.Split("\n"+strings.TrimSpace(test), "\n")...)
		return nil
	})
	return errors.Join(files.errs...)
}

// editorOfNew makes the folder of a file that may be new, inside a skill's repository.
func editorOfNew(file, skill string) editor {
	files := editor{root: rootOf(filepath.Dir(skill))}
	if confine(files.root, file) == nil {
		_ = os.MkdirAll(filepath.Dir(file), 0o755) // the edit reports a folder that is missing
	}
	return files
}

// startTest adds a test for queries, unless the document has it. A new file comes
// with only the heading, which is written anew here so that it is not escaped.
func startTest(doc *markdown.Document, title, file, skill string) {
	if len(doc.Lines) == 1 && doc.Lines[0].Text == "# "+plain.Markdown(title) {
		doc.Lines = nil
	}
	if title == "" || slices.ContainsFunc(doc.Lines, func(l markdown.Line) bool { return l.Heading == title }) {
		return
	}
	lines := []string{"# " + title, SkillLine(file, skill), "", "## MUST Trigger", "", "## MUST NOT Trigger"}
	if len(doc.Lines) > 0 {
		lines = slices.Insert(lines, 0, "")
	}
	doc.Insert(len(doc.Lines), lines...)
	started, _ := markdown.Parse(doc.String()) // a few plain lines break no limit
	*doc = *cmp.Or(started, doc)
}
