// Package resultlog writes the user's own Markdown files: the tree of tests, the
// result logs with their indexes, and accepted proposals.
package resultlog

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/repo"
)

var (
	logColumns    = []string{"Date", "Scenario", "Status", "Notes"}
	indexColumns  = []string{"File", "Skill Tested", "Scenarios"}
	masterColumns = []string{"Date", "Component", "Type", "Scenarios Run", "Passed", "Failed", "Details"}
)

const masterTitle = "Test Results: Master Index"

// Row is a scenario that ran.
type Row struct {
	File, Title, Skill, Status, Notes string
	Passed, Failed, Replayed          bool
}

// Append is judge.Report.Record.
func Append(rows []Row, date time.Time) (changed []string, err error) {
	var dirs []string
	byDir := map[string][]Row{}
	for _, result := range rows {
		dir := filepath.Dir(result.File)
		if component, ok := repo.ComponentOf(result.File); ok {
			dir = component.Tests()
		}
		if byDir[dir] == nil {
			dirs = append(dirs, dir)
		}
		byDir[dir] = append(byDir[dir], result)
	}
	var files editor
	for _, dir := range dirs {
		files.root = rootOf(dir)
		files.record(dir, byDir[dir], date.Format(time.DateOnly))
	}
	return files.changed, errors.Join(files.errs...)
}

func (e *editor) record(dir string, results []Row, date string) {
	name := filepath.Base(filetree.Real(dir))
	logged := e.edit(filepath.Join(dir, repo.Log), heading(name+" Test Results"), func(doc *markdown.Document) {
		log := doc.Table(logColumns...)
		for _, result := range results {
			log.Append(date, plain.Markdown(result.Title), result.Status, plain.Markdown(result.Notes))
		}
	})
	component, mirrored := repo.ComponentOf(results[0].File)
	if !logged || !mirrored {
		return
	}
	e.edit(filepath.Join(dir, repo.Index), heading(name+" Tests"), func(doc *markdown.Document) {
		for i, result := range results {
			if i == 0 || result.File != results[i-1].File {
				listInIndex(doc, dir, result.File, result.Skill)
			}
		}
	})
	e.edit(filepath.Join(component.Root, repo.Tests, repo.Log), heading(masterTitle), func(doc *markdown.Document) {
		doc.Table(masterColumns...).Append(masterRow(component, results, date)...)
	})
}

func masterRow(component repo.Component, results []Row, date string) []string {
	passed, failed := 0, 0
	for _, result := range results {
		if result.Failed {
			failed++
		} else if result.Passed {
			passed++
		}
	}
	details := link("results", component.Kind+"/"+component.Name+"/"+repo.Log)
	if slices.ContainsFunc(results, func(r Row) bool { return r.Replayed }) {
		details += " (replayed)"
	}
	return []string{
		date, plain.Markdown(component.Name), strings.TrimSuffix(component.Kind, "s"),
		strconv.Itoa(len(results)), strconv.Itoa(passed), strconv.Itoa(failed), details,
	}
}

var leadingNumber = lazy.Regexp(`^(\s*)\d+`)

// listInIndex gives a Markdown scenario file a row, or corrects the count in the
// row that it has. The count is the file's, however many of its scenarios ran.
func listInIndex(doc *markdown.Document, dir, file, skill string) {
	parsed, err := testfile.Read(file, load.MaxFileSize)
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
		index.Append(link(name, name), plain.Markdown(skill), count)
	}
}

func link(text, path string) string {
	target := strings.NewReplacer("(", "%28", ")", "%29").Replace((&url.URL{Path: path}).String())
	return "[" + plain.Markdown(text) + "](" + target + ")"
}
