package load

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/plugin"
	"github.com/skilltck/conformance/judge/internal/repo"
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

func isJSON(file string) bool { return strings.EqualFold(filepath.Ext(file), ".json") }

func isJSONLines(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ".jsonl") || strings.EqualFold(filepath.Ext(file), ".ndjson")
}

func isData(file string) bool { return isJSON(file) || isYAML(file) || isJSONLines(file) }

func isYAML(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ".yaml") || strings.EqualFold(filepath.Ext(file), ".yml")
}

// IsEvals reports whether a file is read as data, and not as a Markdown test.
func IsEvals(file string) bool { return isData(file) || plugin.IsCaseFile(file) }

// formatOf goes by a file's name and place.
func formatOf(file string) format {
	switch name := filepath.Base(file); {
	case repo.IsScenarioFile(name) && !isGuide(file):
		return markdownFile
	case strings.EqualFold(name, "evals.json"):
		return evalsFile
	case plugin.IsCaseFile(name) && plugin.IsCase(filepath.Dir(file)):
		return caseFolder
	case isData(name):
		return maybeQueries
	}
	return noTest
}

// isGuide reports whether a test-*.md is only about testing, as a rules file or a
// reference may be. The further it lies from tests, the more it has to look like one.
func isGuide(file string) bool {
	place := repo.PlaceOf(file)
	if place == repo.AmongTests {
		return false
	}
	parsed, err := parseMarkdown(file)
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
	case formatOf(file) == caseFolder || filepath.Base(file) == "case.yaml":
		return caseFolder
	case isData(file):
		return evalsFile
	}
	return markdownFile
}

// readPaths reads each file once, in the order of the paths and then by name.
// The tests that a named skill has elsewhere come last.
func (l *loader) readPaths(paths []string) error {
	var skills []string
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
	seen := map[string]bool{}
	for _, path := range paths {
		if filepath.Base(path) == skillmd.FileName {
			path = filepath.Dir(path)
		}
		if !isFolder(path) {
			l.readOnce(filepath.Clean(path), formatOfNamed(path), seen)
			continue
		}
		l.readFolder(path, seen)
		if file, err := repo.SkillFile(path); err == nil && l.Skill == "" {
			skills = append(skills, file)
		}
	}
	l.readElsewhere(skills, seen)
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readElsewhere reads the tests of these skills in the rest of their repositories.
func (l *loader) readElsewhere(skills []string, seen map[string]bool) {
	l.wanted = map[string]bool{}
	for _, file := range skills {
		l.wanted[filetree.Real(file)] = true
	}
	for _, file := range skills {
		root := l.finder.Repository(file)
		if resolved := filetree.Real(root) + "/"; !seen[resolved] && !repo.Holds(filepath.Dir(file), root) {
			seen[resolved] = true
			l.readFolder(root, seen)
		}
	}
	l.wanted = nil
}

// wants reports whether the tests of a skill are to be read.
func (l *loader) wants(skill string, notFound error) bool {
	return l.wanted == nil || notFound == nil && l.wanted[filetree.Real(skill)]
}

func (l *loader) readFolder(root string, seen map[string]bool) {
	// A case's other files are its fixtures, and folders are skipped as a whole.
	passed := map[string]bool{}
	var inside func(dir string) bool
	inside = func(dir string) bool {
		if dir == filepath.Clean(root) || dir == filepath.Dir(dir) {
			return false
		}
		if _, known := passed[dir]; !known {
			parent := filepath.Dir(dir)
			passed[dir] = inside(parent) || l.Skip != nil && l.Skip(dir) || plugin.IsCase(parent)
		}
		return passed[dir]
	}
	for file, err := range filetree.Files(root) {
		kind := formatOf(file)
		switch {
		case err == nil && kind == noTest:
		case inside(filepath.Dir(file)) || l.Skip != nil && file != root && l.Skip(file):
		case err == nil:
			l.readOnce(file, kind, seen)
		case l.wanted == nil:
			l.unreadable(file, err)
		}
	}
}

func (l *loader) readOnce(file string, kind format, seen map[string]bool) {
	resolved := filetree.Real(file)
	if kind == caseFolder {
		resolved = filepath.Dir(resolved)
	}
	if seen[resolved] || kind == noTest {
		return
	}
	seen[resolved] = true
	scenarios, warnings := len(l.suite.Scenarios), len(l.suite.Warnings)
	l.agentOnly = kind == caseFolder || kind == maybeQueries
	l.readFile(file, kind)
	l.agentOnly = false
	// What is wrong with another skill's file is not this run's matter.
	if l.wanted != nil && len(l.suite.Scenarios) == scenarios && len(l.suite.Warnings) > warnings && !l.wantsByPlace(file, kind) {
		l.suite.Warnings = l.suite.Warnings[:warnings]
	}
}

func (l *loader) wantsByPlace(file string, kind format) bool {
	if kind == markdownFile {
		return l.wants(l.finder.ForScenarios(file, ""))
	}
	return l.wants(l.finder.ForEvals(file, ""))
}

func (l *loader) readFile(file string, kind format) {
	err := l.confine(file)
	switch {
	case err != nil && kind == maybeQueries && l.testFilesOf(file) == nil:
		return
	case err != nil:
		l.agentOnly = false
	case kind == caseFolder:
		l.readCase(filepath.Dir(file))
	case kind == markdownFile:
		err = l.readMarkdown(file)
	default:
		var parsed *evals.File
		parsed, err = l.parseData(file, kind)
		switch {
		case parsed == nil:
		case parsed.Tool == "":
			l.readEvals(file, parsed)
		case !matchesAny(l.Exclude, filepath.ToSlash(file)) && (l.wanted == nil || l.wantsByPlace(file, kind)):
			l.foreign[parsed.Tool] = append(l.foreign[parsed.Tool], file)
		}
	}
	if err != nil {
		l.unreadable(file, err)
	}
}
