package load

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// Proposed returns a function that reads the text of one test of a skill, as if it
// stood in a file that need not exist. The function is not for concurrent use.
func Proposed(skill, file string, opts scenario.LoadOptions) (func(test string) scenario.Scenario, error) {
	l, err := read([]string{skill}, scenario.LoadOptions{Agent: opts.Agent, Include: opts.Include, Skip: opts.Skip})
	if err != nil {
		return nil, err
	}
	return func(test string) (s scenario.Scenario) {
		parsed, err := testfile.Parse(test)
		if err != nil || len(parsed.Tests) != 1 {
			s.Refuse(scenario.Invalid, "it does not read as one test")
			return s
		}
		l.addTest(file, repo.Stem(file), parsed.Tests[0], found{file: skill})
		return l.suite.Scenarios[len(l.suite.Scenarios)-1]
	}, nil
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
