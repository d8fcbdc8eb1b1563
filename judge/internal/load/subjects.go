package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Subject is a skill for which trigger queries are to be written.
type Subject struct {
	scenario.Skill
	Description string
	Neighbours  []Neighbour // the repository's other skills
	Queries     []string    // those that it has
	File, Title string      // of the Markdown test that new ones go to, which need not exist yet
}

// Neighbour is a skill as an agent lists it.
type Neighbour struct{ Name, Description string }

// Subjects returns the skills in the given folders, or else the skills that the
// tests there are for. A skill needs no test yet.
func Subjects(paths []string, opts scenario.LoadOptions) ([]Subject, error) {
	if opts.Skill != "" {
		paths = []string{opts.Skill}
	}
	l, err := read(paths, scenario.LoadOptions{Agent: true, Skip: opts.Skip})
	if err != nil {
		return nil, err
	}
	files := l.skillsIn(paths)
	if files == nil {
		return nil, fmt.Errorf("there is no skill in %s, and no test of one", strings.Join(paths, ", "))
	}
	// Each skill's tests may lie anywhere in its repository.
	l, err = read(files, l.LoadOptions)
	if err != nil {
		return nil, err
	}
	var subjects []Subject
	described := map[string]string{}
	for _, file := range files {
		s := l.subject(file, described)
		names := []string{s.Name, filepath.ToSlash(file)}
		if (opts.Run == nil || matchesAny(opts.Run, names...)) && !matchesAny(opts.Exclude, names...) {
			subjects = append(subjects, s)
		}
	}
	return subjects, nil
}

// skillsIn lists one skill of each name.
func (l *loader) skillsIn(paths []string) (files []string) {
	taken := map[string]bool{}
	add := func(name, file string) {
		if file != "" && !taken[name] && l.confine(file) == nil && filepath.Base(file) == skillmd.FileName {
			files, taken[name] = append(files, file), true
		}
	}
	for _, path := range paths {
		if file, err := repo.SkillFile(path); err == nil {
			add(repo.SkillName(file), file)
		}
		if !isFolder(path) {
			continue
		}
		for _, skill := range l.skillsAround(filepath.Join(path, skillmd.FileName)) {
			if repo.Holds(path, skill.File) {
				add(skill.Name, skill.File)
			}
		}
	}
	for _, s := range l.suite.Scenarios {
		add(s.Name, s.Path)
	}
	return files
}

func (l *loader) subject(file string, described map[string]string) Subject {
	describe := func(file string) string {
		if _, ok := described[file]; !ok {
			described[file] = ""
			if skill, err := (skillmd.Parser{Lenient: true, NoBody: true}).Read(file); err == nil {
				described[file] = skill.Description
			}
		}
		return described[file]
	}
	s := Subject{Skill: scenario.Skill{Name: repo.SkillName(file), Path: file}, Description: describe(file)}
	for _, rival := range l.competitors(&scenario.Scenario{Skill: s.Skill, File: file}) {
		s.Neighbours = append(s.Neighbours, Neighbour{rival.Name, describe(filepath.Join(rival.Dir, skillmd.FileName))})
	}
	dir := ""
	for _, test := range l.suite.Scenarios {
		if test.Name != s.Name {
			continue
		}
		if test.Trigger != nil {
			s.Queries = append(s.Queries, test.Prompt)
		}
		if dir == "" && !IsEvals(test.File) {
			dir = filepath.Dir(test.File)
		}
	}
	s.File = filepath.Join(cmp.Or(dir, filepath.Join(filepath.Dir(file), repo.Tests)), "test-"+Slug(s.Name)+"-triggers.md")
	s.Title = "When " + plain.OneLine(s.Name) + " is used"
	return s
}
