package judge

import (
	"cmp"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/load"
)

// Suite is what [Load] found.
type Suite struct {
	Scenarios []Scenario
	Warnings  []diag.Diagnostic // one of severity "error" is a file that could not be read
	Filtered  bool              // some scenario of a file that was read is left out
	Changed   string            // LoadOptions.Changed, if there was anything to compare

	remove func()
}

// Scenario is a prompt, the skill that should change its answer, and a checklist.
type Scenario struct {
	ID    string `json:"id"` // the file's name, a slash and the title's slug; the same from any folder
	Title string `json:"title"`
	Skill
	File      string `json:"file"`
	Line      int    `json:"line"`
	Prompt    string `json:"prompt"`
	Checklist []Item `json:"checklist"` // MUST items first

	// BaselineSkill is an earlier version of the skill, for the baseline arm.
	BaselineSkill *Skill `json:"baseline_skill,omitempty"`
	// NotRun is set if the scenario cannot be graded.
	NotRun *NotRun `json:"not_run,omitempty"`
	// Trigger is set if the scenario asks only whether the skill gets chosen.
	Trigger *Trigger `json:"trigger,omitempty"`

	stage *load.Stage
}

// Trigger describes a query that has one arm and no judge.
type Trigger struct {
	Expected bool   `json:"expected"`        // the skill should be activated
	Split    string `json:"split,omitempty"` // the part of its set, such as "train" or "validation"
}

func (s *Scenario) system(arm Arm) string {
	switch {
	case arm == Green:
		return s.Text
	case s.BaselineSkill != nil:
		return s.BaselineSkill.Text
	}
	return ""
}

// Skill is what an arm gets as its system prompt.
type Skill struct {
	Name     string   `json:"skill"`
	Path     string   `json:"skill_file,omitempty"`
	Digest   string   `json:"skill_digest,omitempty"` // the first 12 hex digits of the SHA-256 of Text
	Included []string `json:"included,omitempty"`     // the skill's other files in Text
	NotSent  []string `json:"not_sent,omitempty"`     // files that the skill mentions, but Text lacks
	Text     string   `json:"-"`                      // the whole SKILL.md, then the included files
}

// Kind says whether an item has to be in a response, or out of it.
type Kind string

// The kinds of item.
const (
	Must    Kind = "must"
	MustNot Kind = "must-not"
)

// Item is one line of a checklist. How it is graded is fixed before any
// response is seen: by Pattern if it has one, and otherwise by the judge, who
// needs a quote to call it present.
type Item struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Pattern is a regular expression that decides whether the item is present.
	Pattern string `json:"pattern,omitempty"`
	// Prohibition marks a MUST NOT whose text is a rule ("does not use X"). It
	// is present when the response breaks the rule.
	Prohibition bool `json:"prohibition,omitempty"`
	// Derived marks a MUST made from an eval's expected output.
	Derived bool `json:"derived,omitempty"`
	// Check names how an item about an agent's episode is decided: "judged", or a
	// check in code such as "runs". Only [Load] makes such items.
	Check string `json:"check,omitempty"`
	// GreenOnly marks an item that no baseline could meet, as it names the skill or
	// one of its files. It counts for GREEN's verdict, and not for the lift.
	GreenOnly bool `json:"green_only,omitempty"`

	rule *check.Rule
}

// mustFirst returns the items in the order in which they are numbered.
func mustFirst(items []Item) []Item {
	sorted := append([]Item{}, items...)
	slices.SortStableFunc(sorted, func(a, b Item) int { return a.Kind.rank() - b.Kind.rank() })
	return sorted
}

func (k Kind) rank() int {
	if k == MustNot {
		return 1
	}
	return 0
}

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
	ToDo           Reason = "to-do"           // a file as [Init] made it
)

// Fault reports whether the reason is something for the author to mend.
func (r Reason) Fault() bool {
	return r == SkillNotFound || r == Invalid || r == NoItems || r == Stopped
}

// refuse keeps the first reason that a scenario is given.
func (s *Scenario) refuse(reason Reason, detail string) {
	s.NotRun = cmp.Or(s.NotRun, &NotRun{reason, detail})
}
