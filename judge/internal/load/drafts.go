package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Subject is a skill for which trigger queries are to be written.
type Subject struct {
	scenario.Skill
	Description string
	Neighbours  []repo.Location // the repository's other skills
	Queries     []string        // those that it has
	File, Title string          // of the Markdown test that new ones go to, which need not exist yet
}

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
	l.Run, l.Exclude = opts.Run, opts.Exclude
	for _, file := range files {
		if s := l.subject(file); l.keeps(s.Name, filepath.ToSlash(file)) {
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
		if !filetree.IsFolder(path) {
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

func (l *loader) subject(file string) Subject {
	own := repo.Locate(file)
	s := Subject{Skill: scenario.Skill{Name: own.Name, Path: file}, Description: own.Description}
	s.Neighbours = l.neighbours(file, s.Name)
	for _, test := range l.suite.Scenarios {
		if test.Name == s.Name && test.Trigger != nil {
			s.Queries = append(s.Queries, test.Prompt)
		}
	}
	s.File = filepath.Join(l.testFolder(s.Skill), "test-"+Slug(s.Name)+"-triggers.md")
	s.Title = "When " + plain.OneLine(s.Name) + " is used"
	return s
}

// Drafting is one skill for which scenarios are to be written.
type Drafting struct {
	scenario.Skill
	File string // a new one, for the drafts

	loader  *loader
	reading sync.Mutex
}

// ForDrafting reads a skill and its tests.
func ForDrafting(skill string, opts scenario.LoadOptions) (*Drafting, error) {
	file, err := repo.SkillFile(skill)
	if err != nil {
		return nil, err
	}
	l, err := read([]string{file}, scenario.LoadOptions{Agent: opts.Agent, Include: opts.Include, Skip: opts.Skip})
	if err != nil {
		return nil, err
	}
	d := &Drafting{Skill: scenario.Skill{Name: repo.SkillName(file), Path: file}, loader: l}
	d.File = FreeName(l.testFolder(d.Skill), d.Name)
	return d, nil
}

// Read reads the text of one test, as if it stood in the new file.
func (d *Drafting) Read(test string) (s scenario.Scenario) {
	parsed, err := testfile.Parse(test)
	if err != nil || len(parsed.Tests) != 1 {
		s.Refuse(scenario.Invalid, "it does not read as one test")
		return s
	}
	d.reading.Lock()
	defer d.reading.Unlock()
	l := d.loader
	l.addTest(d.File, repo.Stem(d.File), parsed.Tests[0], found{file: d.Path})
	return l.suite.Scenarios[len(l.suite.Scenarios)-1]
}

// testFolder returns the folder of a skill's first Markdown test, or else its own tests/.
func (l *loader) testFolder(skill scenario.Skill) string {
	for _, test := range l.suite.Scenarios {
		if test.Name == skill.Name && !IsEvals(test.File) {
			return filepath.Dir(test.File)
		}
	}
	return filepath.Join(filepath.Dir(skill.Path), repo.Tests)
}

// FreeName names a new test file. It steps aside for any file that is there, and
// for the log, should a skill be called "results".
func FreeName(dir, skill string) string {
	path := filepath.Join(dir, "test-"+Slug(skill)+".md")
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil && filepath.Base(path) != repo.Log {
			return path
		}
		path = filepath.Join(dir, fmt.Sprintf("test-%s-%d.md", Slug(skill), n))
	}
}
