package judge

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/layout"
	"github.com/skilltck/conformance/judge/internal/markdown"
	"github.com/skilltck/conformance/judge/internal/testfile"
)

var (
	logColumns    = []string{"Date", "Scenario", "Status", "Notes"}
	indexColumns  = []string{"File", "Skill Tested", "Scenarios"}
	masterColumns = []string{"Date", "Component", "Type", "Scenarios Run", "Passed", "Failed", "Details"}
)

const masterTitle = "Test Results: Master Index"

// Record appends the scenarios that ran to the test-results.md beside them. In
// the mirrored tree it also brings the component's index.md and the master
// index up to date. It returns the files that it changed.
//
// Rows go to the last table with the right columns, or to a new one at the end
// of the file; every other byte stays. Each file is replaced whole, under a lock.
func (r *Report) Record(date time.Time) (changed []string, err error) {
	var dirs []string
	byDir := map[string][]*Result{}
	for i := range r.Scenarios {
		result := &r.Scenarios[i]
		dir := filepath.Dir(result.File)
		if component, ok := layout.ComponentOf(result.File); ok {
			dir = component.Tests()
		}
		if len(result.Runs) == 0 {
			continue
		}
		if byDir[dir] == nil {
			dirs = append(dirs, dir)
		}
		byDir[dir] = append(byDir[dir], result)
	}
	var files editor
	for _, dir := range dirs {
		r.record(&files, dir, byDir[dir], date.Format(time.DateOnly))
	}
	return files.changed, errors.Join(files.errs...)
}

func (r *Report) record(files *editor, dir string, results []*Result, date string) {
	name := filepath.Base(filetree.Real(dir))
	logged := files.edit(filepath.Join(dir, layout.Log), name+" Test Results", func(doc *markdown.Document) error {
		log := doc.Table(logColumns...)
		for _, result := range results {
			log.Append(date, markdown.Escape(result.Title), result.status(), markdown.Escape(r.notes(result)))
		}
		return nil
	})
	component, mirrored := layout.ComponentOf(results[0].File)
	if !logged || !mirrored {
		return
	}
	files.edit(filepath.Join(dir, layout.Index), name+" Tests", func(doc *markdown.Document) error {
		for i, result := range results {
			if i == 0 || result.File != results[i-1].File {
				listInIndex(doc, dir, result.File, result.Name)
			}
		}
		return nil
	})
	files.edit(filepath.Join(component.Root, layout.Tests, layout.Log), masterTitle, func(doc *markdown.Document) error {
		doc.Table(masterColumns...).Append(masterRow(component, results, date)...)
		return nil
	})
}

// status gives "Baseline: FAIL / GREEN: PASS", with the passes if there were trials.
func (r *Result) status() string {
	var parts []string
	for _, arm := range []Arm{Baseline, Green} {
		if rate := r.Rate(arm); rate != nil {
			part := arm.Label() + ": " + string(rate.Verdict)
			if trials := rate.Graded + rate.Errors; trials > 1 {
				part += fmt.Sprintf(" (%d of %d pass)", rate.Passed, trials)
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " / ")
}

func (r *Report) notes(result *Result) string {
	notes := []string{string(result.Outcome)}
	if missing := result.unmet(Must); missing != "" {
		notes = append(notes, "GREEN lacks "+missing)
	}
	if broken := result.unmet(MustNot); broken != "" {
		notes = append(notes, "GREEN has forbidden "+broken)
	}
	if i := slices.IndexFunc(result.Runs, func(run Trial) bool { return run.Error != "" }); i >= 0 {
		notes = append(notes, plain.Cut(result.Runs[i].Error, 120))
	}
	notes = append(notes, "model "+r.Model, "judge "+r.Judge, "skill "+result.Name+" "+result.Digest)
	if result.BaselineSkill != nil {
		notes = append(notes, "baseline skill "+result.BaselineSkill.Digest)
	}
	if result.Replayed() {
		notes = append(notes, "replayed")
	}
	return strings.Join(notes, "; ")
}

func masterRow(component layout.Component, results []*Result, date string) []string {
	passed, failed := 0, 0
	for _, result := range results {
		if result.Failed() {
			failed++
		} else if result.Verdict(Green) == Pass {
			passed++
		}
	}
	details := link("results", component.Kind+"/"+component.Name+"/"+layout.Log)
	if slices.ContainsFunc(results, (*Result).Replayed) {
		details += " (replayed)"
	}
	return []string{
		date, markdown.Escape(component.Name), strings.TrimSuffix(component.Kind, "s"),
		strconv.Itoa(len(results)), strconv.Itoa(passed), strconv.Itoa(failed), details,
	}
}

var leadingNumber = lazy.Regexp(`^(\s*)\d+`)

// listInIndex gives a Markdown scenario file a row, or corrects the count in the
// row that it has. The count is the file's, however many of its scenarios ran.
func listInIndex(doc *markdown.Document, dir, file, skill string) {
	text, _ := textfile.ReadText(file, maxFileSize) // a file that is gone has no tests
	parsed, err := testfile.Parse(text)
	if err != nil || len(parsed.Tests) == 0 {
		return
	}
	rel, _ := filepath.Rel(dir, file) // dir was made from file
	name, count := filepath.ToSlash(rel), strconv.Itoa(len(parsed.Tests))
	isRow := func(cell string) bool {
		words := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(" []()`*", r) })
		return slices.Contains(words, name) || slices.Contains(words, "./"+name) || strings.Contains(cell, link(name, name))
	}
	index := doc.Table(indexColumns...)
	if !index.Update(isRow, 2, func(old string) string { return leadingNumber().ReplaceAllString(old, "${1}"+count) }) {
		index.Append(link(name, name), markdown.Escape(skill), count)
	}
}

func link(text, path string) string {
	target := strings.NewReplacer("(", "%28", ")", "%29").Replace((&url.URL{Path: path}).String())
	return "[" + markdown.Escape(text) + "](" + target + ")"
}
