// Package runner plays a task, and returns what happened as an episode. It knows
// nothing of checklists, so no runner can show one to a model.
//
// There are three runners: [Answer], and an [Agent] that drives either the
// built-in loop or a real agent's program.
package runner

import (
	"context"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/fake"
	"github.com/skilltck/conformance/llm"
)

// Runner plays tasks, several at once. With an error it still returns the
// episode as far as it got, and its cost.
type Runner interface {
	Run(context.Context, Task) (episode.Episode, error)
}

// Task is one arm of one scenario.
type Task struct {
	Prompt string
	System string       // for Answer: the skill as one text, or "" for none
	Redact llm.Redactor // goes with each call to the model
	// Replied, if set, is called once an agent has had a reply, and may be called again.
	Replied func()
	Trial   int // from 1; tells repeats of one task apart

	episode.World
	Activate string   // the name of a skill to load before the model's first turn
	Until    []string // the episode ends as soon as one of these skills is activated
	episode.Needs
}

func (t Task) user(persona ask.Model) fake.User {
	persona.Redact = t.Redact
	return fake.User{User: t.Declared.User, Model: persona, Prompt: t.Prompt, Trial: t.Trial}
}

func (t Task) replied() {
	if t.Replied != nil {
		t.Replied()
	}
}
