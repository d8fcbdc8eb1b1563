package repo

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const maxSkillSize = 8 << 20

// Repository is the checkout around a file. Without one, it is the widest of the
// Roots and the folder that holds the file's tests or skills.
func (f *Finder) Repository(file string) string {
	if top := filetree.Repository(filepath.Dir(file)); top != "" {
		return top
	}
	dirs := Ancestors(file)
	at := slices.IndexFunc(dirs, func(dir string) bool {
		return IsTestFolder(nameOf(dir)) || filetree.Exists(filepath.Join(dir, skillFile))
	})
	for at >= 0 && at+1 < len(dirs) && (IsTestFolder(nameOf(dirs[at])) || nameOf(dirs[at]) == "skills" || nameOf(dirs[at+1]) == "skills") {
		at++
	}
	widest := dirs[max(at, 0)]
	for _, root := range f.Roots {
		if Holds(root, widest) {
			widest = root
		}
	}
	return widest
}

// All lists the skills of a file's repository, at any depth, the shallowest
// first. Those that are only fixtures of tests are left out.
func (f *Finder) All(file string) []Location {
	root := f.Repository(file)
	if skills, ok := f.byRepository[root]; ok {
		return skills
	}
	var skills []Location
	for found, err := range filetree.Files(root) {
		if err == nil && filepath.Base(found) == skillFile && !isFixture(root, found) {
			skills = append(skills, Location{SkillName(found), found, nameOf(filepath.Dir(found))})
		}
	}
	depth := func(s Location) int { return strings.Count(s.File, string(filepath.Separator)) }
	slices.SortStableFunc(skills, func(a, b Location) int { return depth(a) - depth(b) })
	if f.byRepository == nil {
		f.byRepository = map[string][]Location{}
	}
	f.byRepository[root] = skills
	return skills
}

// isFixture reports whether a SKILL.md lies below a folder of tests. A skill may
// itself be called "testing", and so may a group right under skills/.
func isFixture(root, file string) bool {
	rel, _ := filepath.Rel(root, filepath.Dir(file)) // the file was found under root
	parts := strings.Split(filepath.ToSlash(rel), "/")
	for i, part := range parts[:len(parts)-1] {
		isGroup := i > 0 && parts[i-1] == "skills" && i == len(parts)-2
		if (IsTestFolder(part) || part == "fixtures" || part == "testdata") && !isGroup {
			return true
		}
	}
	return false
}

// nearest returns the best matches in the smallest folder around a file that has any.
func (f *Finder) nearest(file string, score func(name string) int) []Location {
	best := bestMatches(f.All(file), score)
	for _, dir := range Ancestors(file) {
		inside := slices.DeleteFunc(slices.Clone(best), func(s Location) bool {
			rel, err := filepath.Rel(absolute(dir), absolute(s.File))
			return err != nil || !filepath.IsLocal(rel)
		})
		if len(inside) > 0 {
			return inside
		}
	}
	return nil
}

// Named returns the skill that a file means by a name, by "plugin:name", or by a
// path from its own folder or one above.
func (f *Finder) Named(file, name string) (string, error) {
	if strings.ContainsAny(name, `/\`) || strings.EqualFold(name, skillFile) {
		root := f.Repository(file)
		bases := slices.DeleteFunc(Ancestors(file), func(dir string) bool { return !Holds(root, dir) })
		return atPath(strings.ReplaceAll(name, `\`, "/"), bases...)
	}
	short := name[strings.LastIndex(name, ":")+1:]
	best := f.nearest(file, func(other string) int { return max(matchLength(name, other, false), matchLength(short, other, false)) })
	if best == nil {
		return "", noSkill(name, f.Repository(file), f.All(file))
	}
	return theOne(name, best)
}

// Has reports whether a file's repository has a skill of this name, or "plugin:name".
func (f *Finder) Has(file, name string) bool {
	short := name[strings.LastIndex(name, ":")+1:]
	return slices.ContainsFunc(f.All(file), func(s Location) bool {
		return strings.EqualFold(s.Name, short) || strings.EqualFold(s.folder, short)
	})
}

// ForQueries returns the skill of a trigger set: the one that it names, the one
// that holds it, the one that its folder or file is named for, or the only one.
// A set that names a skill which is not there never gets the only one instead.
func (f *Finder) ForQueries(file, declared string) (string, error) {
	var err error
	if declared != "" {
		var found string
		found, err = f.Named(file, declared)
		if !errors.Is(err, errNoSkill) {
			return found, err
		}
	}
	if around := holderOf(file); around != "" {
		return around, nil
	}
	names := []string{nameOf(filepath.Dir(file)), nameOf(EvalsOwner(file))}
	stem := wordsOf(filepath.Base(file))
	best := f.nearest(file, func(name string) int {
		switch {
		case IsTestFolder(name):
		case slices.ContainsFunc(names, func(folder string) bool { return strings.EqualFold(folder, name) }):
			return len(stem) + 1
		case strings.Contains(stem, wordsOf(name)):
			return len(name)
		}
		return 0
	})
	if best == nil && declared == "" {
		best = f.nearest(file, func(string) int { return 1 })
	}
	switch {
	case best != nil:
		return theOne("the skill of "+filepath.Base(file), best)
	case err != nil:
		return "", err
	}
	return "", noSkill(names[1], f.Repository(file), nil)
}

// wordsOf gives a name with a hyphen around each of its words.
func wordsOf(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "-" + strings.Join(words, "-") + "-"
}

// holderOf returns the SKILL.md of the nearest skill whose folder holds a file, or "".
func holderOf(file string) string {
	for _, dir := range Ancestors(file) {
		if own := filepath.Join(dir, skillFile); filetree.Exists(own) {
			return own
		}
	}
	return ""
}

// SameText reports whether two files are one, or one is a copy of the other.
func SameText(a, b string) bool {
	if a == b {
		return true
	}
	first, err := textfile.Read(a, maxSkillSize)
	if err != nil {
		return false
	}
	second, err := textfile.Read(b, int64(len(first)))
	return err == nil && bytes.Equal(first, second)
}
