package load

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/format/plugin"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// A format is a kind of test file.
type format int

const (
	noTest format = iota
	markdownFile
	evalsFile
	maybeQueries // any other JSON or YAML, which is a trigger set only by its content
	caseFolder
)

func extension(file string) string { return strings.ToLower(filepath.Ext(file)) }

func isData(file string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}, extension(file))
}

// IsEvals reports whether a file is read as data, and not as a Markdown test.
func IsEvals(file string) bool { return isData(file) || plugin.IsCaseFile(file) }

// formatOf goes by a file's name and place.
func (l *loader) formatOf(file string) format {
	switch name := filepath.Base(file); {
	case repo.IsScenarioFile(name) && !l.isGuide(file):
		return markdownFile
	case strings.EqualFold(name, "evals.json"):
		return evalsFile
	case isCaseFile(file):
		return caseFolder
	case isData(name):
		return maybeQueries
	}
	return noTest
}

func isCaseFile(file string) bool {
	return plugin.IsCaseFile(file) && plugin.IsCase(filepath.Dir(file))
}

// isGuide reports whether a test-*.md is only about testing, as a rules file or a
// reference may be. The further it lies from tests, the more it has to look like one.
func (l *loader) isGuide(file string) bool {
	place := repo.PlaceOf(file)
	if place == repo.AmongTests {
		return false
	}
	parsed, err := l.parseMarkdown(file)
	switch {
	case err != nil:
		return place == repo.AmongGuides
	case place == repo.AmongGuides:
		return !parsed.Titled || parsed.Tests == nil
	}
	return !parsed.Titled && !parsed.Prompted
}

// formatOfNamed is formatOf for a file that the user named, which is a test
// whatever it is called.
func formatOfNamed(file string) format {
	switch {
	case strings.EqualFold(filepath.Base(file), repo.Log):
		return noTest
	case isCaseFile(file) || filepath.Base(file) == "case.yaml":
		return caseFolder
	case isData(file):
		return evalsFile
	}
	return markdownFile
}

// readPaths reads each file once, in the order of the paths and then by name.
// The tests that a named skill has elsewhere come last.
func (l *loader) readPaths(paths []string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		if info.IsDir() {
			l.finder.Roots = append(l.finder.Roots, filepath.Clean(path))
		}
		if filepath.IsLocal(path) {
			l.finder.Roots = append(l.finder.Roots, ".")
		}
	}
	for _, path := range slices.Concat(paths, []string{l.Skill, l.BaselineSkill}) {
		if path != "" {
			l.allow(path)
		}
	}
	var skills []string
	for _, path := range paths {
		if filepath.Base(path) == skillmd.FileName {
			path = filepath.Dir(path)
		}
		if !filetree.IsFolder(path) {
			l.readOnce(filepath.Clean(path), formatOfNamed(path))
			continue
		}
		l.readFolder(path)
		if file, err := repo.SkillFile(path); err == nil && l.Skill == "" {
			skills = append(skills, file)
		}
	}
	l.readElsewhere(skills)
	return nil
}

// readElsewhere reads the tests of these skills in the rest of their repositories.
func (l *loader) readElsewhere(skills []string) {
	l.wanted = map[string]bool{}
	for _, file := range skills {
		l.wanted[filetree.Real(file)] = true
	}
	for _, file := range skills {
		root := l.finder.Repository(file)
		if resolved := filetree.Real(root) + "/"; !l.seen[resolved] && !repo.Holds(filepath.Dir(file), root) {
			l.seen[resolved] = true
			l.readFolder(root)
		}
	}
	l.wanted = nil
}

// found is the SKILL.md of a test, or why there is none.
type found struct {
	file string
	err  error
}

func foundAs(file string, err error) found { return found{file, err} }

// wants reports whether the tests of a skill are to be read.
func (l *loader) wants(skill found) bool {
	return l.wanted == nil || skill.err == nil && l.wanted[filetree.Real(skill.file)]
}

func (l *loader) skips(path string) bool { return l.Skip != nil && l.Skip(path) }

func (l *loader) readFolder(root string) {
	// A case's other files are its fixtures, and folders are skipped as a whole.
	var passed lazy.Map[bool]
	var isPassed func(dir string) bool
	isPassed = func(dir string) bool {
		parent := filepath.Dir(dir)
		return dir != filepath.Clean(root) && dir != parent &&
			passed.Get(dir, func() bool { return isPassed(parent) || l.skips(dir) || plugin.IsCase(parent) })
	}
	for file, err := range filetree.Files(root) {
		switch kind := l.formatOf(file); {
		case err == nil && kind == noTest:
		case isPassed(filepath.Dir(file)) || file != root && l.skips(file):
		case err == nil:
			l.readOnce(file, kind)
		case l.wanted == nil:
			l.unreadable(file, err)
		}
	}
}

func (l *loader) readOnce(file string, kind format) {
	resolved := filetree.Real(file)
	if kind == caseFolder {
		resolved = filepath.Dir(resolved)
	}
	if l.seen[resolved] || kind == noTest {
		return
	}
	l.seen[resolved] = true
	scenarios, warnings := len(l.suite.Scenarios), len(l.suite.Warnings)
	outside := l.confine(file)
	switch {
	case outside != nil && kind == maybeQueries && l.testFilesOf(file) == nil:
	case outside != nil:
		l.unreadable(file, outside)
	case kind == caseFolder:
		l.readCase(filepath.Dir(file))
	case kind == markdownFile:
		l.readMarkdown(file)
	default:
		l.readData(file, kind)
	}
	if outside == nil && !l.Agent && (kind == caseFolder || kind == maybeQueries) {
		leaveToAgent(l.suite.Scenarios[scenarios:], l.suite.Warnings[warnings:])
	}
	// What is wrong with another skill's file is not this run's matter.
	if len(l.suite.Scenarios) == scenarios && len(l.suite.Warnings) > warnings && !l.wantsByPlace(file, kind) {
		l.suite.Warnings = l.suite.Warnings[:warnings]
	}
}

// leaveToAgent keeps a file that only an agent can run, and its faults, from failing a run without one.
func leaveToAgent(scenarios []scenario.Scenario, warnings []diag.Diagnostic) {
	for i := range scenarios {
		scenarios[i].NotRun = nil
		scenarios[i].Refuse(scenario.NeedsAgent, "only an agent can run a file of this format: %s", useAgent)
	}
	for i := range warnings {
		warnings[i].Severity = diag.Warning
	}
}

func (l *loader) wantsByPlace(file string, kind format) bool {
	find := l.finder.ForEvals
	if kind == markdownFile {
		find = l.finder.ForScenarios
	}
	return l.wanted == nil || l.wants(foundAs(find(file, "")))
}
