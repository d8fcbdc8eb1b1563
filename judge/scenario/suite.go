package scenario

import (
	"regexp"

	"github.com/skilltck/conformance/diag"
)

// LoadOptions chooses scenarios and their skills. The zero value takes all, and
// finds each skill from where its scenario file lies.
type LoadOptions struct {
	Skill         string   // a SKILL.md or its folder, for every scenario
	BaselineSkill string   // an earlier version of the one skill under test, for the baseline arm
	Include       []string // files, folders or patterns in a skill's folder, to send with it

	// A scenario is kept if Run is nil or matches, and Exclude does not. Both
	// are tried on its id, its title and its file's path.
	Run, Exclude *regexp.Regexp

	// Agent loads the scenarios for a run with an agent: input files go to
	// a workspace, and checks on what an agent does are kept.
	Agent bool

	// Skip is asked of each file and folder that is found below a path, and those
	// for which it is true are passed by. It is not asked of the paths themselves.
	Skip func(path string) bool

	// Changed is a git ref. Only the scenarios whose skill, file or inputs differ
	// from it are kept, and every trigger query if any skill's description does.
	Changed string
	// BaselineRef is a git ref. Each baseline gets its skill's folder as it was
	// there, or none if it is new. Call [Suite.Close] after the run.
	BaselineRef string
	// Against is a git ref. It is both Changed and BaselineRef at the ref's merge base
	// with HEAD, and gives trigger queries the skills of that time too.
	Against string
}

// Suite is what was loaded.
type Suite struct {
	Scenarios []Scenario
	Warnings  []diag.Diagnostic // one of severity "error" is a file that could not be read
	Filtered  bool              // some scenario of a file that was read is left out
	Changed   string            // LoadOptions.Changed or Against, if there was anything to compare
	Against   string            // LoadOptions.Against

	// Cleanup, if set, is called by Close.
	Cleanup func()
}

// Close removes the temporary files of [LoadOptions.BaselineRef]. Any other suite has none.
func (s *Suite) Close() {
	if s.Cleanup != nil {
		s.Cleanup()
	}
}
