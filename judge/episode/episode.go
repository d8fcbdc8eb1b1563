// Package episode says what a model is given to work in, and what it did there.
//
// An answer in text is an episode of one turn with no tools. An episode knows
// nothing of checklists, so nothing that makes one can show a checklist to a model.
package episode

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// Episode is what happened in one run. Its JSON form is that of a recording, and
// after [Episode.Brief] that of a report.
type Episode struct {
	Activated  []string `json:"activated"`  // the skills whose body reached the model, in order
	Turns      int      `json:"turns"`      // the model's replies
	Stop       llm.Stop `json:"stop"`       // empty if the episode broke
	Transcript []Step   `json:"transcript"` // from the prompt on
	Files      []File   `json:"files"`      // the workspace at the end, by path
	// Inferred is set for an agent's episode that had no witness. Checks of what it
	// ran, read and wrote then go by the calls and their results.
	Inferred bool `json:"inferred,omitempty"`
	// Translated is set if the gateway translated calls, in place of passing them on.
	Translated bool `json:"translated,omitempty"`
	// Fakes are the calls that reached the world's fakes, in order.
	Fakes []world.Call `json:"fakes,omitempty"`

	// Early has Files, Aside and Checked as they were when the user first replied.
	Early    *Episode  `json:"-"`
	Packages []string  `json:"packages,omitempty"`     // the versions that the world installed
	Persona  llm.Usage `json:"persona_usage,omitzero"` // the part of Cost that went to playing the user

	Events []Event `json:"events,omitempty"` // what the witness saw, in order
	// Aside has the files that changed in .git, in an installed skill, or below "~/".
	Aside     []File   `json:"aside,omitempty"`
	SkillDirs []string `json:"skill_dirs,omitempty"` // where the skills were installed, named as in Event.Path
	// Opened lists the skills' files that anything in the episode opened, each as
	// "skill/path". A folder that the model listed ends in a slash. SKILL.md is
	// always read, and need not be listed. If Inferred is set, nothing is.
	Opened []string `json:"opened,omitempty"`
	// SkillText has the text of each file of the installed skills, so that a judge's
	// view can leave it out. It is not recorded.
	SkillText []string `json:"-"`
	// Workspace is what a checker finds at the end, or nil if that was too much to keep.
	Workspace []Kept `json:"workspace,omitempty"`

	Answer       string             `json:"answer,omitempty"`  // the final one
	Checked      map[string]Checked `json:"checked,omitempty"` // by command
	Tools        []string           `json:"tools,omitempty"`   // those offered, named as in Action.As
	Cost         Cost               `json:"-"`
	AgentVersion string             `json:"-"` // set if the episode is replayed
}

// OfAnswer returns the episode in which a model only answers a prompt.
func OfAnswer(prompt, answer string) Episode {
	steps := []Step{{Role: llm.User, Text: prompt}, {Role: llm.Assistant, Text: answer}}
	return Episode{Answer: answer, Turns: 1, Stop: llm.StopEnd, Transcript: steps}
}

// Step is a message, a call or a call's result.
type Step struct {
	Role   llm.Role        `json:"role"`
	Text   string          `json:"text"`             // for a call, its arguments if they are no JSON object
	Tool   string          `json:"tool,omitempty"`   // as the agent names it
	Input  json.RawMessage `json:"input,omitempty"`  // a call's arguments
	Failed bool            `json:"failed,omitempty"` // the call was not carried out
	// Delegated is set for a step of a sub-agent. Checks count it as any other.
	Delegated bool `json:"delegated,omitempty"`
	// FromUser is set for a reply of the world's user. Agents write messages with that role too.
	FromUser bool `json:"from_user,omitempty"`
	// Activated names the skills whose body first reached the model with this
	// step, or in answer to it.
	Activated []string `json:"activated,omitempty"`

	Action  *Action `json:"-"` // set for a call
	IsError bool    `json:"-"` // the agent marked this result as an error
}

// Action says what a call did, in the same terms for every agent.
type Action struct {
	As      string   `json:"as"`                // Skill, Read, Write or Bash as in Claude Code, or the tool's own name
	With    string   `json:"with"`              // the input as that tool takes it, in JSON
	Command string   `json:"command,omitempty"` // the shell line
	Named   []string `json:"named,omitempty"`   // the paths that it tried to read
	Read    []string `json:"read,omitempty"`    // the files that it did read
	Result  int      `json:"result,omitempty"`  // the index of its result, or 0 if none reached the model

	// A judge that saw these would know the arm.
	HideCall   bool `json:"hide_call,omitempty"`
	HideResult bool `json:"hide_result,omitempty"`
}

// MaxWatched is the most text that an episode keeps of one file.
const MaxWatched = 4 << 20

// File is a file or folder of the workspace.
type File struct {
	Path   string `json:"path"`            // from the workspace
	Status string `json:"status"`          // New, Changed or Deleted; "" if the agent left it as it was
	Size   int64  `json:"size"`            // in bytes
	Text   string `json:"text,omitempty"`  // of a changed or watched file; it may be only the start
	Image  []byte `json:"image,omitempty"` // a changed PNG, JPEG, GIF or WebP file

	Folder bool `json:"folder,omitempty"`
	Whole  bool `json:"whole,omitempty"`  // Text is all the text that there is
	Binary bool `json:"binary,omitempty"` // it was read, and is not text
	// Found stands in for a text that there was no room for. It has the evidence of
	// each [Search] by its key, and "" where that found nothing.
	Found map[string]string `json:"found,omitempty"`
}

// What an agent did to a file.
const (
	New     = "new"
	Changed = "changed"
	Deleted = "deleted"
)

// Kept is a file, folder or link of the workspace.
type Kept struct {
	Path  string      `json:"path"`
	Mode  fs.FileMode `json:"mode"`
	Time  time.Time   `json:"time"`
	Link  string      `json:"link,omitempty"`
	Data  []byte      `json:"data,omitempty"`
	Input string      `json:"input,omitempty"` // in place of Data, the digest of an input with the same content
}

// Checked is how a checker ended.
type Checked struct {
	Passed bool   `json:"passed"`
	Said   string `json:"said"` // its exit code, and the end of its output
}

// Cost is what some work took.
type Cost struct {
	Calls    int       `json:"calls"`          // replies asked for, live or replayed
	Replayed int       `json:"replayed_calls"` // those that came from a recording
	Usage    llm.Usage `json:"usage"`          // for a replayed call, what it took when it was recorded
}

// Add adds another cost to c.
func (c *Cost) Add(other Cost) {
	c.Calls += other.Calls
	c.Replayed += other.Replayed
	c.Usage = c.Usage.Add(other.Usage)
}

// Unfit is the error of a scenario that this agent or machine cannot check. It
// sets the scenario aside, and is neither a FAIL nor an ERROR.
type Unfit struct {
	Detail  string
	Program bool // the cause is a checker's program that is missing
}

func (u *Unfit) Error() string { return u.Detail }

// Event is one thing that a call led to, as the sandbox's witness saw it. What an
// agent does for its own purposes, a hook and a set-up script leave no event.
type Event struct {
	Kind    string   `json:"kind"`           // Started, Tried, Read, Wrote or Removed
	Step    int      `json:"step"`           // the index of the call in the transcript
	Program string   `json:"program"`        // the process, or the agent's tool, that did it
	Args    []string `json:"args,omitempty"` // for Started and Tried: the program and its arguments
	// Path is that of a file: from the workspace, or from "~/", or else absolute.
	Path string `json:"path,omitempty"`
}

// The kinds of event.
const (
	Started = "started" // a program started, or the shell looked for one that is not installed
	Tried   = "tried"   // an interpreter was given a script that is not there
	Read    = "read"    // a file was read, and not just passed over in a search
	Wrote   = "wrote"   // a file was created, changed or moved
	Removed = "removed"
)

// How much of an episode a report keeps, so that its size follows the number of
// steps and not the size of what the tools printed. A recording has all of it.
const (
	keptText  = 2000 // bytes of one step, value or file
	keptFiles = 100
)

// BriefText returns as much of a text as a report keeps.
func BriefText(text string) string { return strings.Clone(plain.Shorten(text, keptText)) }

// briefInput shortens each long argument, and keeps the input a JSON object.
func briefInput(input json.RawMessage) json.RawMessage {
	var arguments map[string]any
	if len(input) <= keptText || json.Unmarshal(input, &arguments) != nil {
		return input
	}
	for key, value := range arguments {
		if text, ok := value.(string); ok {
			arguments[key] = BriefText(text)
		} else if text := string(rawjson.Of(value)); len(text) > keptText {
			arguments[key] = BriefText(text)
		}
	}
	return bytes.Clone(rawjson.Of(arguments))
}

// Brief returns the episode as a report keeps it: with the middle of each long text
// left out, and with only the first files that the agent changed.
func (e Episode) Brief() *Episode {
	kept := &Episode{
		Activated: append([]string{}, e.Activated...), Turns: e.Turns, Stop: e.Stop,
		Transcript: []Step{}, Files: []File{},
		AgentVersion: e.AgentVersion, Inferred: e.Inferred, Translated: e.Translated,
	}
	for _, step := range e.Transcript {
		step.Text, step.Input, step.Action = BriefText(step.Text), briefInput(step.Input), nil
		kept.Transcript = append(kept.Transcript, step)
	}
	for _, file := range e.Files {
		if file.Status != "" && !file.Folder && len(kept.Files) < keptFiles {
			file.Text, file.Whole, file.Binary, file.Found = BriefText(file.Text), false, false, nil
			kept.Files = append(kept.Files, file)
		}
	}
	for _, call := range e.Fakes {
		call.Asked, call.Input, call.Answer = BriefText(call.Asked), BriefText(call.Input), BriefText(call.Answer)
		kept.Fakes = append(kept.Fakes, call)
	}
	return kept
}
