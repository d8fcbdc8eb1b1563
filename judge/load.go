package judge

import (
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/scenario"
)

// LoadOptions chooses scenarios and their skills.
type LoadOptions = scenario.LoadOptions

// Suite is what [Load] found.
type Suite = scenario.Suite

// Load reads the scenarios of the given files, and of every test-*.md,
// evals.json, trigger set and plugin case under the given folders. For a skill's
// folder, it also reads that skill's tests elsewhere in its repository.
//
// A file in another format becomes a warning, and a scenario that cannot be
// graded has NotRun set. An error means that a path or an option is wrong.
func Load(paths []string, opts LoadOptions) (*Suite, error) { return load.Load(paths, opts) }
