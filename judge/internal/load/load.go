// Package load reads scenarios in every format, and finds their skills.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/layout"
	"github.com/skilltck/conformance/judge/internal/testfile"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/pkg/diag"
)

const (
	// MaxFileSize limits a scenario file, a skill with its includes, and a prompt with its inputs.
	MaxFileSize = 4 << 20
	// MaxItems limits a checklist.
	MaxItems = 200
)

// Load is judge.Load.
func Load(paths []string, opts Options) (*Suite, error) {
	l := &loader{Options: opts, ids: map[string]int{}, skills: map[string]loadedSkill{}, included: map[string]bool{}}
	if opts.Skill != "" {
		var err error
		if l.Skill, err = layout.SkillFile(opts.Skill); err != nil {
			return nil, err
		}
	}
	files, err := l.discover(paths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := textfile.ReadText(file, MaxFileSize)
		switch {
		case err != nil:
			l.unreadable(file, 0, err)
		case IsEvals(file):
			l.readEvals(file, text)
		default:
			l.readMarkdown(file, text)
		}
	}
	for _, pattern := range opts.Include {
		if !l.included[pattern] && len(l.skills) > 0 {
			return nil, fmt.Errorf("no skill has a file %q to include; give its path from the skill's folder", pattern)
		}
	}
	if opts.BaselineSkill != "" {
		if err := l.setBaselineSkill(); err != nil {
			return nil, err
		}
	}
	return &l.suite, nil
}

type loader struct {
	Options
	suite    Suite
	finder   layout.Finder
	ids      map[string]int         // for each id in use, the last number that a namesake got
	skills   map[string]loadedSkill // by path and includes
	included map[string]bool        // the patterns of Include that matched a file
}

// IsEvals reports whether a file is read as JSON.
func IsEvals(file string) bool { return strings.EqualFold(filepath.Ext(file), ".json") }

// discover lists each file once, in the order of the paths and then by name.
func (l *loader) discover(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	add := func(file string) {
		if resolved := filetree.Real(file); !seen[resolved] && !strings.EqualFold(filepath.Base(file), layout.Log) {
			seen[resolved], files = true, append(files, filepath.Clean(file))
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		if !info.IsDir() {
			add(path)
			continue
		}
		for file, err := range filetree.Files(path) {
			if name := filepath.Base(file); err != nil {
				l.unreadable(file, 0, err)
			} else if layout.IsScenarioFile(name) || strings.EqualFold(name, "evals.json") {
				add(file)
			}
		}
	}
	return files, nil
}

func (l *loader) readMarkdown(file, text string) {
	parsed, err := testfile.Parse(text)
	if err != nil {
		l.unreadable(file, 0, err)
		return
	}
	if parsed.Lacks != "" {
		l.warn(diag.Diagnostic{
			Location: file, Rule: "not-a-scenario-file", Message: "not run: it has " + parsed.Lacks,
			Fix: `give each scenario a "# Test:" heading, a "## Prompt" and a "## MUST Contain" list, or rename the file`,
		})
	}
	for _, note := range parsed.Notes {
		l.warn(diag.Diagnostic{Location: file, Line: note.Line, Rule: "ignored-text", Message: note.Message})
	}
	group := layout.Stem(file)
	if component, ok := layout.ComponentOf(file); ok {
		group = component.Name + "/" + group
	}
	for _, test := range parsed.Tests {
		s := Scenario{Title: test.Title, File: file, Line: test.Line, Prompt: test.Prompt}
		if !l.admit(&s, group, test.Title) {
			continue
		}
		for _, text := range test.Must {
			s.Checklist = append(s.Checklist, MustItem(text))
		}
		for _, text := range test.MustNot {
			s.Checklist = append(s.Checklist, check.Item{Forbidden: true, Text: text})
		}
		if test.Fault != "" {
			s.refuse(Invalid, "%s", test.Fault)
		}
		l.attachSkill(&s, test.Include, func() (string, error) { return l.finder.ForScenarios(file, test.Skill) })
		l.add(s)
	}
}

// MustItem reads a line of a MUST list. No quote can show that something is
// absent, so a prohibition there is graded as a MUST NOT.
func MustItem(text string) check.Item {
	if wording.IsProhibition(text) {
		return check.Item{Forbidden: true, Text: text, Prohibition: true}
	}
	return check.Item{Text: text}
}

// admit gives a scenario its id, and reports whether the filters keep it.
func (l *loader) admit(s *Scenario, group, name string) bool {
	parts := strings.Split(group, "/")
	for i, part := range parts {
		parts[i] = Slug(part)
	}
	base := strings.Join(append(parts, Slug(name)), "/")
	for s.ID = base; l.ids[s.ID] > 0; s.ID = fmt.Sprintf("%s-%d", base, l.ids[base]) {
		l.ids[base]++
	}
	l.ids[s.ID] = 1
	kept := (l.Run == nil || matchesAny(l.Run, s.ID, s.Title, filepath.ToSlash(s.File))) && !matchesAny(l.Exclude, s.ID, s.Title, filepath.ToSlash(s.File))
	l.suite.Filtered = l.suite.Filtered || !kept
	return kept
}

func matchesAny(pattern *regexp.Regexp, texts ...string) bool {
	return pattern != nil && slices.ContainsFunc(texts, pattern.MatchString)
}

// Slug makes a text fit for an id or a file name.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.TrimRight(plain.Cut(strings.Join(words, "-"), 80), "-…"), "untitled")
}

func (l *loader) add(s Scenario) {
	switch {
	case len(s.Checklist) == 0:
		s.refuse(NoItems, "it has nothing to check: add a MUST or a MUST NOT item")
	case len(s.Checklist) > MaxItems:
		s.refuse(Invalid, "it has %d items, and the limit is %d: split it", len(s.Checklist), MaxItems)
	}
	l.suite.Scenarios = append(l.suite.Scenarios, s)
}

func (l *loader) unreadable(file string, line int, err error) {
	message := strings.TrimPrefix(textfile.Cause(err).Error(), file+": ")
	l.warn(diag.Diagnostic{Location: file, Line: line, Rule: "unreadable", Severity: diag.Error, Message: message})
}

// warn is silent on an excluded file, so that Exclude can set a broken one aside.
func (l *loader) warn(d diag.Diagnostic) {
	if !matchesAny(l.Exclude, filepath.ToSlash(d.Location)) {
		d.Severity = cmp.Or(d.Severity, diag.Warning)
		l.suite.Warnings = append(l.suite.Warnings, d)
	}
}
