package scenario

import (
	"cmp"
	"fmt"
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
)

// These reasons set a scenario aside, and change no exit code.
const (
	MissingInput   Reason = "missing-input" // an input file is absent, not text, or outside the skill
	ExpectsSilence Reason = "expects-silence"
	UnknownCheck   Reason = "unknown-check"
	AgentAction    Reason = "agent-action"
	MissingProgram Reason = "missing-program" // a checker needs a program that this machine lacks
	NeedsAgent     Reason = "needs-agent"     // its format or one of its parts is for a run with an agent
	ToDo           Reason = "to-do"           // a file as "skilltck init" made it
)

// Fault reports whether the reason is something for the author to mend.
func (r Reason) Fault() bool {
	return r == SkillNotFound || r == Invalid || r == NoItems || r == Stopped
}

// Refuse keeps the scenario from running. The first reason that it is given stands.
func (s *Scenario) Refuse(reason Reason, format string, args ...any) {
	s.NotRun = cmp.Or(s.NotRun, &NotRun{reason, fmt.Sprintf(format, args...)})
}
