// Package repo knows where a repository keeps its skills and their tests, and how
// they were at an earlier commit.
package repo

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// The fixed names of the mirrored tree.
const (
	Tests = "tests"
	Log   = "test-results.md"
	Index = "index.md"

	skillFile = skillmd.FileName
)

// IsScenarioFile reports whether a file's name is of the form test-*.md, and is
// not that of a log.
func IsScenarioFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "test-") && strings.HasSuffix(name, ".md") && name != Log
}

// Stem is a scenario file's name without "test-" and its extension.
func Stem(file string) string {
	name := strings.ToLower(filepath.Base(file))
	return strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name)), "test-")
}

// Component is a plugin or a package.
type Component struct {
	Root string // the folder that holds tests/
	Kind string // "plugins" or "packages"
	Name string
}

// Tests is the folder of the component's tests.
func (c Component) Tests() string { return filepath.Join(c.Root, Tests, c.Kind, c.Name) }

// ComponentOf returns the component in whose tests a file lies.
func ComponentOf(file string) (Component, bool) {
	for _, dir := range Ancestors(file) {
		kind, tests := filepath.Join(dir, ".."), filepath.Join(dir, "..", "..")
		if nameOf(tests) == Tests && (nameOf(kind) == "plugins" || nameOf(kind) == "packages") {
			return Component{filepath.Join(tests, ".."), nameOf(kind), nameOf(dir)}, true
		}
	}
	return Component{}, false
}

// Ancestors lists the folders around a file, from the nearest up to the root of
// its repository or file system. They are relative if the file's path is.
func Ancestors(file string) []string {
	dir := filepath.Dir(file)
	dirs := []string{dir}
	for abs := absolute(dir); abs != filepath.Dir(abs) && !isCheckout(dir); abs = filepath.Dir(abs) {
		dir = filepath.Join(dir, "..")
		dirs = append(dirs, dir)
	}
	return dirs
}

func isCheckout(dir string) bool { return filetree.Exists(filepath.Join(dir, ".git")) }

func isSkill(dir string) bool { return filetree.Exists(filepath.Join(dir, skillFile)) }

// Within returns the slash path of a file from a folder, and whether it lies in
// that folder or is it. Links are followed first.
func Within(dir, file string) (string, bool) {
	rel, err := filepath.Rel(filetree.Real(dir), filetree.Real(file))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Holds is Within without the path.
func Holds(dir, file string) bool {
	_, ok := Within(dir, file)
	return ok
}

var testFolders = []string{
	Tests, "test", "testing", "evals", "eval", "evaluations", "evaluation", "benchmark", "benchmarks",
}

// IsTestFolder reports whether a folder of this name is one that tests are kept in.
func IsTestFolder(name string) bool { return slices.Contains(testFolders, strings.ToLower(name)) }

// nameOf gives a folder's name, even if its path is "." or ends in "..".
func nameOf(dir string) string {
	if strings.HasSuffix(dir, ".") {
		dir = absolute(dir)
	}
	return filepath.Base(dir)
}

// absolute fails only without a working folder, when no relative path opens.
func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return abs
}

// SkillFile returns the file that a path means: itself, or a folder's SKILL.md.
func SkillFile(path string) (string, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, skillFile)
		_, err = os.Stat(path)
	}
	if err != nil {
		return "", fmt.Errorf("no skill at %s: %w", path, errors.Unwrap(err))
	}
	return filepath.Clean(path), nil
}

// SkillName is the name in a skill's frontmatter, or else its folder's.
func SkillName(file string) string { return Locate(file).Name }

// Location is a skill in a repository.
type Location struct {
	File, Dir   string
	Name        string // Declared, or else its folder's
	Declared    string // the name in its frontmatter, or ""
	Description string
}

// Locate reads the frontmatter of a SKILL.md, if it can be read.
func Locate(file string) Location {
	l := Location{File: file, Dir: filepath.Dir(file)}
	if skill, err := frontmatterParser.Read(file); err == nil {
		l.Declared, l.Description = skill.Name, skill.Description
	}
	l.Name = cmp.Or(l.Declared, nameOf(l.Dir))
	return l
}

var frontmatterParser = skillmd.Parser{Lenient: true, NoBody: true}

// Place is the kind of folder that a file lies in.
type Place int

// The places.
const (
	Elsewhere   Place = iota
	AmongTests        // such as tests/ or evals/
	AmongGuides       // such as references/ or .claude/rules/
)

var guideFolders = []string{
	"references", "reference", "resources", "rules", "docs", "guides", "assets", "templates", "commands", "agents",
}

// PlaceOf goes by the outermost telling folder around a file, within its skill or
// repository. So references/testing/ holds guides, and tests/docs/ tests.
func PlaceOf(file string) Place {
	place, dirs := Elsewhere, Ancestors(file)
	inCheckout := isCheckout(dirs[len(dirs)-1])
	for _, dir := range dirs[:len(dirs)-1] {
		// With no checkout, the folders above the working one say nothing.
		isAbove := !inCheckout && dir != dirs[0] && filepath.Base(dir) == ".."
		if isAbove || isSkill(dir) {
			break
		}
		if name := strings.ToLower(nameOf(dir)); IsTestFolder(name) {
			place = AmongTests
		} else if slices.Contains(guideFolders, name) {
			place = AmongGuides
		}
	}
	return place
}
