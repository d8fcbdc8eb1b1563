// Package scenario says what a test asks: a prompt, the skill that should change
// the response, and a checklist. Package judge loads and runs scenarios.
package scenario

import (
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
)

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
	// Trigger is set if the scenario asks only whether the skill gets chosen. Its
	// checklist then has only items about activation.
	Trigger *Trigger `json:"trigger,omitempty"`
	// New is set under [LoadOptions.Against] if the merge base lacked its skill, or
	// this prompt with this checklist.
	New bool `json:"new,omitempty"`

	// World surrounds the skill, and is the same in both arms.
	World world.World `json:"-"`
	// PluginCase is set for a case of "claude plugin eval". Its runs have a score,
	// and can pass at the limit on turns.
	PluginCase bool `json:"plugin_case,omitempty"`
	// Setup is set if the scenario was loaded for an agent.
	Setup *Setup `json:"-"`
}

// Trigger describes a query that has one arm and no judge.
type Trigger struct {
	Expected bool   `json:"expected"`        // the skill should be activated
	Split    string `json:"split,omitempty"` // the part of its set, such as "train" or "validation"
}

// Skill is the skill under test.
type Skill struct {
	Name     string   `json:"skill"`
	Path     string   `json:"skill_file,omitempty"`
	Digest   string   `json:"skill_digest,omitempty"` // the first 12 hex digits of the SHA-256 of Text and Attached
	Included []string `json:"included,omitempty"`     // the skill's other files in Attached
	NotSent  []string `json:"not_sent,omitempty"`     // files that the skill mentions, but Attached lacks

	Text     string   `json:"-"` // the whole SKILL.md
	Attached string   `json:"-"` // the included files, as they follow it in a system prompt
	Patterns []string `json:"-"` // those by which the test chose the included files
}

// Setup is what a scenario needs in an agent. Its Skills are those under test,
// which only GREEN gets.
type Setup struct {
	episode.World
	Earlier    []episode.SkillFolder // what the baseline gets in their place
	Others     []episode.SkillFolder // the skills that compete, in both arms
	CheckFiles []episode.Input       // laid over a copy of the workspace for a checker

	// EarlierOthers is what the baseline gets in the place of Others, unless it is nil.
	EarlierOthers []episode.SkillFolder

	// NeedsPlugins says why only an agent that loads whole plugins can run it, or is "".
	NeedsPlugins string
	// Command is the plugin's command that the prompt calls, as plugin:name, or is "".
	Command string
}

// Arm is one side of the comparison.
type Arm string

// The arms.
const (
	Baseline Arm = "baseline" // without the skill
	Green    Arm = "green"    // with it
)

// Label is the arm's name as the specification writes it.
func (a Arm) Label() string {
	if a == Green {
		return "GREEN"
	}
	return "Baseline"
}

// System returns what an arm gets as its system prompt, in a run with no agent.
func (s *Scenario) System(arm Arm) string {
	switch {
	case arm == Green:
		return s.Text + s.Attached
	case s.BaselineSkill != nil:
		return s.BaselineSkill.Text + s.BaselineSkill.Attached
	}
	return ""
}

// ItemsFor returns the items that count in an arm.
func (s *Scenario) ItemsFor(arm Arm) []Item {
	return slices.DeleteFunc(slices.Clone(s.Checklist), func(item Item) bool { return !item.CountsIn(arm) })
}

// Alone returns a copy of the scenario without the skills that compete, of which
// there may be hundreds.
func (s Scenario) Alone() *Scenario {
	if s.Setup != nil {
		setup := *s.Setup
		setup.Others, setup.EarlierOthers, s.Setup = nil, nil, &setup
	}
	return &s
}
