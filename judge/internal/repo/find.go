package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// Location is a SKILL.md in a repository.
type Location struct {
	Name, File string
	folder     string
}

// homes are the places of a repository, plugin or package that hold skills.
var homes = []string{
	".", "*", "skills/*", "skills/*/*", ".*/skills/*",
	"plugins/*/skills/*", "packages/*", "packages/*/skills/*",
}

// Finder finds the skill that a file tests: by its place or its exact name,
// never by likeness. The zero Finder is ready to use.
type Finder struct {
	// Roots are folders that stand for a repository where there is no checkout.
	Roots []string

	byRoot, byRepository map[string][]Location
}

// Skills lists the skills in the usual places under a folder, each once.
func (f *Finder) Skills(root string) []Location {
	if skills, ok := f.byRoot[root]; ok {
		return skills
	}
	var skills []Location
	seen := map[string]bool{}
	for _, home := range homes {
		matches, _ := fs.Glob(os.DirFS(root), strings.TrimPrefix(home+"/"+skillFile, "./")) // the patterns are valid
		for _, match := range matches {
			file := filepath.Join(root, match)
			if resolved := filetree.Real(file); !seen[resolved] {
				seen[resolved] = true
				skills = append(skills, Location{SkillName(file), file, filepath.Base(filepath.Dir(absolute(file)))})
			}
		}
	}
	if f.byRoot == nil {
		f.byRoot = map[string][]Location{}
	}
	f.byRoot[root] = skills
	return skills
}

// ForScenarios returns the SKILL.md for a Markdown file, given its "Skill:"
// line if it has one.
func (f *Finder) ForScenarios(file, declared string) (string, error) {
	root := rootOf(file)
	scope := root
	component, mirrored := ComponentOf(file)
	if mirrored {
		root, scope = component.Root, component.Source()
	}
	if strings.ContainsAny(declared, `/\`) || strings.EqualFold(filepath.Ext(declared), ".md") {
		return atPath(strings.ReplaceAll(declared, `\`, "/"), filepath.Dir(file), root)
	}
	if declared != "" {
		return f.pick(declared, false, scope, root, repositoryOf(file))
	}
	found, err := f.pick(Stem(file), true, scope)
	// A folder that is itself a skill owns the tests in it, whatever their names.
	if own := filepath.Join(scope, skillFile); errors.Is(err, errNoSkill) && filetree.Exists(own) {
		return own, nil
	}
	if errors.Is(err, errNoSkill) && !mirrored && !IsTestFolder(nameOf(filepath.Dir(file))) {
		if named, folderErr := f.pick(nameOf(filepath.Dir(file)), false, scope); folderErr == nil {
			return named, nil
		}
	}
	return found, err
}

// EvalsOwner is the folder that an evals file belongs to.
func EvalsOwner(file string) string {
	dir := filepath.Dir(file)
	if name := filepath.Base(absolute(dir)); name == "evals" || name == "eval" {
		return filepath.Join(dir, "..")
	}
	return dir
}

// ForEvals returns the SKILL.md beside an evals folder. Failing that, it is the
// skill that the file names, the one around it, or the one that its folder is
// named for.
func (f *Finder) ForEvals(file, declared string) (string, error) {
	owner := EvalsOwner(file)
	if own := filepath.Join(owner, skillFile); filetree.Exists(own) {
		return own, nil
	}
	around := holderOf(file)
	isTop := around != "" && filetree.Exists(filepath.Join(filepath.Dir(around), ".git"))
	if around != "" && (declared == "" && !isTop || strings.EqualFold(declared, SkillName(around))) {
		return around, nil
	}
	name := cmp.Or(declared, nameOf(owner))
	found, err := f.pick(name, false, owner, repositoryOf(file))
	if errors.Is(err, errNoSkill) {
		found, err = f.Named(file, name)
	}
	if errors.Is(err, errNoSkill) && around != "" {
		return around, nil
	}
	return found, err
}

// rootOf is the folder that holds the tests folder around a file, or else the
// file's own.
func rootOf(file string) string {
	for _, dir := range Ancestors(file) {
		if name := filepath.Base(absolute(dir)); filetree.Exists(filepath.Join(dir, skillFile)) || filetree.Exists(filepath.Join(dir, ".git")) {
			return dir
		} else if name == Tests || name == "test" {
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

var errNoSkill = errors.New("no skill")

// pick returns the skill of that name from the first scope that has one. With
// suffix, "deploy-errors" also finds "deploy", and the longest name wins.
func (f *Finder) pick(name string, suffix bool, scopes ...string) (string, error) {
	var candidates []Location
	for _, scope := range scopes {
		skills := f.Skills(scope)
		best := bestMatches(skills, func(other string) int { return matchLength(name, other, suffix) })
		if best != nil {
			return theOne(name, best)
		}
		candidates = append(candidates, skills...)
	}
	return "", noSkill(name, scopes[0], candidates)
}

// bestMatches returns the skills whose name or folder has the highest score above 0.
func bestMatches(skills []Location, score func(name string) int) (best []Location) {
	highest := 1
	for _, skill := range skills {
		switch n := max(score(skill.Name), score(skill.folder)); {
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
	copies := true
	for _, skill := range skills {
		files, copies = append(files, skill.File), copies && SameText(skill.File, skills[0].File)
	}
	if !copies {
		return "", fmt.Errorf(`%q could be any of %s: give the path in a "Skill:" line or with --skill`, name, strings.Join(files, ", "))
	}
	return files[0], nil
}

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
	return fmt.Errorf(`%w named %q under %s (candidates: %s): name one with --skill, or in Markdown with a "Skill:" line`,
		errNoSkill, name, scope, cmp.Or(strings.Join(candidates, ", "), "none"))
}

func matchLength(wanted, name string, suffix bool) int {
	wanted, name = strings.ToLower(wanted), strings.ToLower(name)
	if wanted == name || suffix && strings.HasPrefix(wanted, name+"-") {
		return len(name)
	}
	return 0
}
