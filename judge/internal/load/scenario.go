package load

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/fields"
	"github.com/skilltck/conformance/judge/internal/run"
)

// Options has the fields of judge.LoadOptions.
type Options struct {
	Skill, BaselineSkill string
	Include              []string
	Run, Exclude         *regexp.Regexp
	Agent                bool
	Skip                 func(path string) bool
	Changed, BaselineRef string
}

// Suite becomes a judge.Suite.
type Suite struct {
	Scenarios []Scenario
	Warnings  []diag.Diagnostic
	Filtered  bool
	Changed   string
	Remove    func() // removes the temporary files
}

// Scenario becomes a judge.Scenario.
type Scenario struct {
	ID, Title, File, Prompt string
	Line                    int
	Skill
	Checklist     []check.Item
	BaselineSkill *Skill
	NotRun        *NotRun
	Trigger       *Trigger
	Stage         *Stage   // set if Options.Agent is
	Sources       []string // the files and folders that it is made of, less the skills that compete

	includes []string // the patterns that go with its skill
}

// Trigger has the fields of judge.Trigger. The checklist of a trigger query has
// only items of the kind check.Activates.
type Trigger struct {
	Expected bool
	Split    string
}

// Stage is what a scenario needs in an agent. Its Skills are those under test,
// which only GREEN gets.
type Stage struct {
	run.Setup
	Earlier    []run.Skill // what the baseline gets in their place
	Others     []run.Skill // the skills that compete, in both arms
	CheckFiles []run.File  // laid over a copy of the workspace for check.Passes

	// NeedsPlugins says why only an agent that loads whole plugins can run it, or is "".
	NeedsPlugins string
	// Command is the plugin's command that the prompt calls, as plugin:name, or is "".
	Command string
}

// Skill has the fields of judge.Skill.
type Skill struct {
	Name, Path, Digest string
	Included, NotSent  []string
	Text               string
}

// NotRun says why a scenario cannot be graded.
type NotRun struct{ Reason, Detail string }

// The reasons, which judge.Reason explains.
const (
	SkillNotFound  = "skill-not-found"
	Invalid        = "invalid"
	NoItems        = "no-items"
	MissingInput   = "missing-input"
	ExpectsSilence = "expects-silence"
	UnknownCheck   = "unknown-check"
	AgentAction    = "agent-action"
	NeedsAgent     = "needs-agent"
	ToDo           = "to-do"
)

// refuse keeps the first reason that a scenario is given.
func (s *Scenario) refuse(reason, format string, args ...any) {
	s.NotRun = cmp.Or(s.NotRun, &NotRun{reason, fmt.Sprintf(format, args...)})
}

// useAgent ends the detail of each scenario that only an agent can run.
const useAgent = "run it with --agent builtin"

// refuseFor stops a scenario for what its reader found.
func (s *Scenario) refuseFor(problems fields.Problems) {
	if problems.Fault != "" {
		s.refuse(Invalid, "%s", problems.Fault)
	}
	if problems.Unsupported != "" {
		s.refuse(UnknownCheck, "%s", problems.Unsupported)
	}
}
