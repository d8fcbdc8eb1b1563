package judge

import (
	"regexp"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/load"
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

	// Agent loads the scenarios for a run with [Options.Agent]: input files go to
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
}

// Load reads the scenarios of the given files, and of every test-*.md,
// evals.json, trigger set and plugin case under the given folders. For a skill's
// folder, it also reads that skill's tests elsewhere in its repository.
//
// A file in another format becomes a warning, and a scenario that cannot be
// graded has NotRun set. An error means that a path or an option is wrong.
func Load(paths []string, opts LoadOptions) (*Suite, error) {
	suite, err := load.Load(paths, load.Options(opts))
	if err != nil {
		return nil, err
	}
	loaded := &Suite{Scenarios: each(suite.Scenarios, scenarioOf), Warnings: suite.Warnings, Filtered: suite.Filtered, Changed: suite.Changed}
	if opts.BaselineRef != "" {
		loaded.remove = suite.Remove
	}
	return loaded, nil
}

// Close removes the temporary files of [LoadOptions.BaselineRef]. Any other suite has none.
func (s *Suite) Close() {
	if s.remove != nil {
		s.remove()
	}
}

func scenarioOf(s load.Scenario) Scenario {
	scenario := Scenario{
		ID: s.ID, Title: s.Title, Skill: Skill(s.Skill), File: s.File, Line: s.Line, Prompt: s.Prompt,
		Checklist: mustFirst(each(s.Checklist, itemOf)), BaselineSkill: (*Skill)(s.BaselineSkill),
		Trigger: (*Trigger)(s.Trigger), stage: s.Stage,
	}
	if s.NotRun != nil {
		scenario.refuse(Reason(s.NotRun.Reason), s.NotRun.Detail)
	}
	return scenario
}

func itemOf(i check.Item) Item {
	item := Item{Kind: Must, Text: i.Text, Pattern: i.Pattern, Prohibition: i.Prohibition, Derived: i.Derived, GreenOnly: i.GreenOnly, rule: i.Rule}
	if i.Rule != nil {
		item.Check = string(i.Rule.Kind)
	}
	if i.Forbidden {
		item.Kind = MustNot
	}
	return item
}

func (i Item) internal() check.Item {
	return check.Item{Forbidden: i.Kind == MustNot, Text: i.Text, Pattern: i.Pattern, Prohibition: i.Prohibition, Derived: i.Derived, GreenOnly: i.GreenOnly, Rule: i.rule}
}

func (i Item) needsJudge() bool { return i.internal().NeedsJudge() }
