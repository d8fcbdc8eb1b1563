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
