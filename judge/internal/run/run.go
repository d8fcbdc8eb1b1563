// Package run plays a task, and returns what happened as an episode. It knows
// nothing of checklists, so no runner can show one to a model.
//
// There are three runners: [Answer], and an [Agent] that drives either the
// built-in loop or a real agent's program.
package run

import (
	"context"
	"encoding/json"

	"github.com/skilltck/conformance/judge/internal/ask"
)

// Runner plays tasks, several at once. With an error it still returns the
// episode as far as it got, and its cost.
type Runner interface {
	Run(context.Context, Task) (Episode, error)
}

// Task is one arm of one scenario.
type Task struct {
	Prompt string
	System string // for Answer: the skill as one text, or "" for none
	Trial  int    // from 1; tells repeats of one task apart

	Setup
	Activate string   // the name of a skill to load before the model's first turn
	Until    []string // the episode ends as soon as one of these skills is activated
	After
}

// After is what to observe once the agent has ended. The agent sees none of it.
type After struct {
	Watch      []string // globs of the files whose whole text is needed
	Checkers   []string // shell commands, each run on its own copy of the workspace
	CheckFiles []File   // laid over each copy
}

// Episode is what a runner made of a task. As JSON it is part of a recording.
type Episode struct {
	Answer     string             `json:"answer"`
	Stop       string             `json:"stop"` // "" from Answer
	Turns      int                `json:"turns"`
	Activated  []string           `json:"activated,omitempty"` // the skills whose body reached the model, in order
	Transcript []Step             `json:"transcript"`
	Files      []Entry            `json:"files,omitempty"`   // the workspace at the end, by path
	Checked    map[string]Checked `json:"checked,omitempty"` // by command
	Tools      []string           `json:"tools,omitempty"`   // those that the model was offered, named as in Deed.As
	Cost       ask.Cost           `json:"cost"`
	Version    string             `json:"-"` // of the agent, if the episode is replayed
}

// The ways in which an agent's episode ends.
const (
	StopEnd       = "end"       // the model gave its final answer
	StopActivated = "activated" // a skill of Task.Until was activated
	StopTurns     = "turns"
	StopTime      = "time"
	StopQuit      = "quit"      // a real agent gave up with calls unanswered
	StopResources = "resources" // the sandbox's limit on files, processes or output
)

// Step is one message, call or result.
type Step struct {
	Role   string          `json:"role"` // user, assistant or tool
	Text   string          `json:"text,omitempty"`
	Tool   string          `json:"tool,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	Failed bool            `json:"failed,omitempty"`
	Deed   *Deed           `json:"deed,omitempty"` // set for a call
	// Delegated is set for a step of a sub-agent.
	Delegated bool `json:"delegated,omitempty"`
	// Activated names the skills whose body first reached the model with this
	// step, or in answer to it.
	Activated []string `json:"activated,omitempty"`
}

// Deed says what a call did, in the same terms for every agent.
type Deed struct {
	As      string   `json:"as"`                // Skill, Read, Write or Bash as in Claude Code, or else the tool's own name
	With    string   `json:"with"`              // the input as that tool takes it, in JSON
	Command string   `json:"command,omitempty"` // the shell line
	Named   []string `json:"named,omitempty"`   // the paths that it tried to read
	Read    []string `json:"read,omitempty"`    // the files that it did read
	Result  int      `json:"result,omitempty"`  // the index of its result, or 0 if none reached the model
	Done    bool     `json:"done,omitempty"`    // it was carried out

	// A judge that saw these would know the arm.
	HideCall   bool `json:"hide_call,omitempty"`
	HideResult bool `json:"hide_result,omitempty"`
}

// Entry is a file or folder of the workspace.
type Entry struct {
	Path   string `json:"path"`
	Status string `json:"status,omitempty"` // "" if the agent left it as it was
	Folder bool   `json:"folder,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Text   string `json:"text,omitempty"`   // of a changed or watched file; it may be only the start
	Whole  bool   `json:"whole,omitempty"`  // Text is all the text that there is
	Binary bool   `json:"binary,omitempty"` // it was read, and is not text
}

// What an agent did to a file.
const (
	New     = "new"
	Changed = "changed"
	Deleted = "deleted"
)

// Checked is how a checker ended.
type Checked struct {
	Passed bool   `json:"passed"`
	Said   string `json:"said"` // its exit code, and the end of its output
}

// Unfit is the error of a scenario that this agent or machine cannot check. It
// sets the scenario aside, and is neither a FAIL nor an ERROR.
type Unfit struct {
	Detail  string
	Program bool // the cause is a checker's program that is missing
}

func (u *Unfit) Error() string { return u.Detail }
