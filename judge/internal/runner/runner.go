// Package runner plays a task, and returns what happened as an episode. It knows
// nothing of checklists, so no runner can show one to a model.
//
// There are three runners: [Answer], and an [Agent] that drives either the
// built-in loop or a real agent's program.
package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/reply"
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

// Answer is the runner that asks for one answer in text, with the skill as the
// system prompt.
type Answer struct {
	Model   ask.Model
	Persona ask.Model // plays the user, after the world's replies
}

// Run makes one call, and another after each reply of the world's user.
func (a Answer) Run(ctx context.Context, task Task) (ep episode.Episode, err error) {
	a.Model.Redact = task.Redact
	user, history := task.user(a.Persona), fake.History(task.Declared)
	defer func() {
		ep.Cost, ep.Persona = a.Model.Cost, user.Model.Cost.Usage
		ep.Cost.Add(user.Model.Cost)
	}()
	var talk []llm.Message
	for said := task.Prompt; ep.Turns == 0 || said != ""; {
		err := a.Model.Ask(ctx, ask.Question{
			System: task.System, Earlier: slices.Concat(history, talk), Prompt: said, Trial: task.Trial,
			Accept: func(text string) error {
				ep.Answer = strings.ToValidUTF8(reply.WithoutThinking(text, task.System, task.Prompt), "\ufffd")
				return nil
			},
		})
		if err != nil {
			return ep, fmt.Errorf("the model's answer: %w", err)
		}
		asked := llm.Message{Role: llm.User, Text: said, FromUser: ep.Turns > 0}
		talk = append(talk, asked, llm.Message{Role: llm.Assistant, Text: ep.Answer})
		ep.Turns++
		if said, err = user.Reply(ctx, llm.Conversation{Messages: talk}); err != nil {
			return ep, fmt.Errorf("the user's turn: %w", err)
		}
	}
	for _, m := range talk {
		ep.Transcript = append(ep.Transcript, episode.Step{Role: m.Role, Text: m.Text, FromUser: m.FromUser})
	}
	ep.Stop = llm.StopEnd
	return ep, nil
}
