package repo

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/judge/internal/wording"
)

// ForScenarios returns the SKILL.md for a Markdown file, given its "Skill:"
// line if it has one.
func (f *Finder) ForScenarios(file, declared string) (string, error) {
	root := rootOf(file)
	scope := root
	component, mirrored := ComponentOf(file)
	if mirrored {
		root, scope = component.Root, filepath.Join(component.Root, component.Kind, component.Name)
	}
	if strings.ContainsAny(declared, `/\`) || strings.EqualFold(filepath.Ext(declared), ".md") {
		return atPath(declared, filepath.Dir(file), root)
	}
	if declared != "" {
		return f.pick(declared, sameName, scope, root, repositoryOf(file))
	}
	found, err := f.pick(Stem(file), startsWithName, scope)
	if !errors.Is(err, errNoSkill) {
		return found, err
	}
	if isSkill(scope) { // it owns the tests in it, whatever their names
		return filepath.Join(scope, skillFile), nil
	}
	if folder := nameOf(filepath.Dir(file)); !mirrored && !IsTestFolder(folder) {
		if named, err := f.pick(folder, sameName, scope); err == nil {
			return named, nil
		}
	}
	return "", err
}

// EvalsOwner is the folder that an evals file belongs to.
func EvalsOwner(file string) string {
	dir := filepath.Dir(file)
	if name := nameOf(dir); name == "evals" || name == "eval" {
		return filepath.Join(dir, "..")
	}
	return dir
}

// ForEvals returns the SKILL.md beside an evals folder. Failing that, it is the
// skill that the file names, the one around it, or the one that its folder is
// named for.
func (f *Finder) ForEvals(file, declared string) (string, error) {
	owner := EvalsOwner(file)
	if isSkill(owner) {
		return filepath.Join(owner, skillFile), nil
	}
	around := holderOf(file)
	isOwn := declared == "" && !isCheckout(filepath.Dir(around))
	if around != "" && (isOwn || strings.EqualFold(declared, SkillName(around))) {
		return around, nil
	}
	name := cmp.Or(declared, nameOf(owner))
	found, err := f.pick(name, sameName, owner, repositoryOf(file))
	if errors.Is(err, errNoSkill) {
		found, err = f.Named(file, name)
	}
	if errors.Is(err, errNoSkill) && around != "" {
		return around, nil
	}
	return found, err
}

// ForQueries returns the skill of a trigger set: the one that it names, the one
// that holds it, the one that its folder or file is named for, or the only one.
// A set that names a skill which is not there never gets the only one instead.
func (f *Finder) ForQueries(file, declared string) (found string, err error) {
	if declared != "" {
		if found, err = f.Named(file, declared); !errors.Is(err, errNoSkill) {
			return found, err
		}
	}
	if around := holderOf(file); around != "" {
		return around, nil
	}
	folder, owner := nameOf(filepath.Dir(file)), nameOf(EvalsOwner(file))
	hyphenated := func(name string) string { return "-" + strings.Join(wording.Split(name), "-") + "-" }
	stem := hyphenated(filepath.Base(file))
	best := f.nearest(file, func(name string) int {
		switch {
		case IsTestFolder(name):
		case strings.EqualFold(name, folder) || strings.EqualFold(name, owner):
			return len(stem) + 1
		case strings.Contains(stem, hyphenated(name)):
			return len(name)
		}
		return 0
	})
	if best == nil && declared == "" {
		best = f.nearest(file, func(string) int { return 1 })
	}
	if best == nil {
		return "", cmp.Or(err, noSkill(owner, f.Repository(file), nil))
	}
	return theOne("the skill of "+filepath.Base(file), best)
}

// Named returns the skill that a file means by a name, by "plugin:name", or by a
// path from its own folder or one above.
func (f *Finder) Named(file, name string) (string, error) {
	if strings.ContainsAny(name, `/\`) || strings.EqualFold(name, skillFile) {
		root := f.Repository(file)
		return atPath(name, slices.DeleteFunc(Ancestors(file), func(dir string) bool { return !Holds(root, dir) })...)
	}
	best := f.nearest(file, scoreFor(name))
	if best == nil {
		return "", noSkill(name, f.Repository(file), f.All(file))
	}
	return theOne(name, best)
}

// Has reports whether a file's repository has a skill of this name, or "plugin:name".
func (f *Finder) Has(file, name string) bool { return bestMatches(f.All(file), scoreFor(name)) != nil }

// holderOf returns the SKILL.md of the nearest skill whose folder holds a file, or "".
func holderOf(file string) string {
	dirs := Ancestors(file)
	if at := slices.IndexFunc(dirs, isSkill); at >= 0 {
		return filepath.Join(dirs[at], skillFile)
	}
	return ""
}

// rootOf is the folder that holds the tests folder around a file, or else the
// file's own.
func rootOf(file string) string {
	for _, dir := range Ancestors(file) {
		switch name := nameOf(dir); {
		case isSkill(dir) || isCheckout(dir):
			return dir
		case name == Tests || name == "test":
			return filepath.Join(dir, "..")
		}
	}
	return filepath.Dir(file)
}

// repositoryOf is the checkout around a file, or else rootOf.
func repositoryOf(file string) string {
	return cmp.Or(filetree.Repository(filepath.Dir(file)), rootOf(file))
}

func atPath(path string, bases ...string) (string, error) {
	path = strings.ReplaceAll(path, `\`, "/")
	if filepath.IsAbs(path) {
		return SkillFile(path)
	}
	for _, base := range bases {
		if file, err := SkillFile(filepath.Join(base, path)); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf(`the line "Skill: %s" leads to no skill, from %s`, path, strings.Join(bases, " or from "))
}
