package scenario

import (
	"cmp"
	"fmt"
	"slices"
)

// NotRun says why a scenario was not graded.
type NotRun struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
}

// Reason names the rule that kept a scenario from running.
type Reason string

// These reasons are faults to mend, and leave a run without a full result.
const (
	SkillNotFound Reason = "skill-not-found"
	Invalid       Reason = "invalid" // no prompt, or a section or include that cannot be read
	NoItems       Reason = "no-items"
	Stopped       Reason = "stopped" // the run ended before it got here

	MissingInput   Reason = "missing-input" // an input file is absent, or outside the skill
	UnknownCheck   Reason = "unknown-check"
	MissingProgram Reason = "missing-program" // a checker needs a program that this machine lacks
)

// These reasons set a scenario aside, and change no exit code.
const (
	ExpectsSilence Reason = "expects-silence"
	AgentAction    Reason = "agent-action"
	NeedsAgent     Reason = "needs-agent" // its format or one of its parts needs an agent, or another agent
	ToDo           Reason = "to-do"       // a file as "skilltck init" made it
)

// Fault reports whether the reason is something for the author to mend.
func (r Reason) Fault() bool {
	faults := []Reason{SkillNotFound, Invalid, NoItems, Stopped, MissingInput, UnknownCheck, MissingProgram}
	return slices.Contains(faults, r)
}

// Refuse keeps the scenario from running. The first reason that it is given stands.
func (s *Scenario) Refuse(reason Reason, format string, args ...any) {
	s.NotRun = cmp.Or(s.NotRun, &NotRun{reason, fmt.Sprintf(format, args...)})
}
