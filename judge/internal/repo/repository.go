package repo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const maxSkillSize = 8 << 20

// Finder finds the skill that a file tests: by its place or its exact name,
// never by likeness. The zero Finder is ready to use.
type Finder struct {
	// Roots are folders that stand for a repository where there is no checkout.
	Roots []string

	atHome, anywhere lazy.Map[[]Location] // by root
}

// Repository is the checkout around a file. Without one, it is the widest of the
// Roots and the folder that holds the file's tests or skills.
func (f *Finder) Repository(file string) string {
	if top := filetree.Repository(filepath.Dir(file)); top != "" {
		return top
	}
	dirs := Ancestors(file)
	at := slices.IndexFunc(dirs, func(dir string) bool { return IsTestFolder(nameOf(dir)) || isSkill(dir) })
	for ; at >= 0 && at+1 < len(dirs); at++ {
		if name := nameOf(dirs[at]); !IsTestFolder(name) && name != "skills" && nameOf(dirs[at+1]) != "skills" {
			break
		}
	}
	widest := dirs[max(at, 0)]
	for _, root := range f.Roots {
		if Holds(root, widest) {
			widest = root
		}
	}
	return widest
}

// homes are the places of a repository, plugin or package that hold skills.
var homes = []string{
	".", "*", "skills/*", "skills/*/*", ".*/skills/*",
	"plugins/*/skills/*", "packages/*", "packages/*/skills/*",
}

// Skills lists the skills in the usual places under a folder, each once.
func (f *Finder) Skills(root string) []Location {
	return f.atHome.Get(root, func() (skills []Location) {
		seen := map[string]bool{}
		for _, home := range homes {
			matches, _ := fs.Glob(os.DirFS(root), path.Join(home, skillFile)) // the patterns are valid
			for _, match := range matches {
				file := filepath.Join(root, match)
				if resolved := filetree.Real(file); !seen[resolved] {
					seen[resolved] = true
					skills = append(skills, Locate(file))
				}
			}
		}
		return skills
	})
}

// All lists the skills of a file's repository, at any depth, the shallowest
// first. Those that are only fixtures of tests are left out.
func (f *Finder) All(file string) []Location {
	root := f.Repository(file)
	return f.anywhere.Get(root, func() (skills []Location) {
		for found, err := range filetree.Files(root) {
			if err == nil && filepath.Base(found) == skillFile && !isFixture(root, found) {
				skills = append(skills, Locate(found))
			}
		}
		depth := func(s Location) int { return strings.Count(s.File, string(filepath.Separator)) }
		slices.SortStableFunc(skills, func(a, b Location) int { return depth(a) - depth(b) })
		return skills
	})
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

// sameName scores a skill's name by its length, if it is the wanted one.
func sameName(wanted, name string) int {
	if strings.EqualFold(wanted, name) {
		return len(name)
	}
	return 0
}

// startsWithName lets "deploy-errors" also find "deploy". The longest name wins.
func startsWithName(wanted, name string) int {
	if strings.HasPrefix(wanted+"-", strings.ToLower(name)+"-") {
		return len(name)
	}
	return 0
}

// scoreFor is sameName for a wanted name that may start with "plugin:".
func scoreFor(wanted string) func(name string) int {
	short := wanted[strings.LastIndex(wanted, ":")+1:]
	return func(name string) int { return max(sameName(wanted, name), sameName(short, name)) }
}

// pick returns the wanted skill from the first scope that has one.
func (f *Finder) pick(wanted string, score func(wanted, name string) int, scopes ...string) (string, error) {
	var candidates []Location
	for _, scope := range scopes {
		skills := f.Skills(scope)
		if best := bestMatches(skills, func(name string) int { return score(wanted, name) }); best != nil {
			return theOne(wanted, best)
		}
		candidates = append(candidates, skills...)
	}
	return "", noSkill(wanted, scopes[0], candidates)
}

// nearest returns the best matches in the smallest folder around a file that has any.
func (f *Finder) nearest(file string, score func(name string) int) []Location {
	best := bestMatches(f.All(file), score)
	if len(best) < 2 {
		return best
	}
	for _, dir := range Ancestors(file) {
		isOutside := func(s Location) bool {
			rel, err := filepath.Rel(absolute(dir), absolute(s.File))
			return err != nil || !filepath.IsLocal(rel)
		}
		if inside := slices.DeleteFunc(slices.Clone(best), isOutside); len(inside) > 0 {
			return inside
		}
	}
	return nil
}

// bestMatches returns the skills whose name or folder has the highest score above 0.
func bestMatches(skills []Location, score func(name string) int) (best []Location) {
	highest := 1
	for _, skill := range skills {
		switch n := max(score(skill.Name), score(nameOf(skill.Dir))); {
		case n > highest:
			best, highest = []Location{skill}, n
		case n == highest:
			best = append(best, skill)
		}
	}
	return best
}

// theOne returns the first of the skills, if the others are copies of it.
func theOne(name string, skills []Location) (string, error) {
	var files []string
	for _, skill := range skills {
		files = append(files, skill.File)
	}
	if slices.ContainsFunc(files[1:], func(other string) bool { return !SameText(other, files[0]) }) {
		return "", fmt.Errorf(`%q could be any of %s: give the path in a "Skill:" line or with --skill`,
			name, strings.Join(files, ", "))
	}
	return files[0], nil
}

var errNoSkill = errors.New("no skill")

func noSkill(name, scope string, skills []Location) error {
	var candidates []string
	for _, skill := range skills {
		candidates = append(candidates, skill.Name)
	}
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)
	if len(candidates) > 12 {
		candidates = append(candidates[:12], "…")
	}
	const advice = `name one with --skill, or in Markdown with a "Skill:" line`
	listed := cmp.Or(strings.Join(candidates, ", "), "none")
	return fmt.Errorf("%w named %q under %s (candidates: %s): %s", errNoSkill, name, scope, listed, advice)
}

// SameText reports whether one file is a copy of another.
func SameText(a, b string) bool {
	first, err := textfile.Read(a, maxSkillSize)
	if err != nil {
		return false
	}
	second, err := textfile.Read(b, int64(len(first)))
	return err == nil && bytes.Equal(first, second)
}
