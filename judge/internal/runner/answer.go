package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
)

// Answer is the runner that asks for one answer in text, with the skill as the
// system prompt.
type Answer struct{ Model ask.Model }

// Run makes one call.
func (a Answer) Run(ctx context.Context, task Task) (episode.Episode, error) {
	var ep episode.Episode
	a.Model.Redact = task.Redact
	err := a.Model.Ask(ctx, ask.Question{
		System: task.System, Prompt: task.Prompt, Trial: task.Trial,
		Accept: func(text string) error {
			ep = episode.OfAnswer(task.Prompt, strings.ToValidUTF8(reply.WithoutThinking(text, task.System, task.Prompt), "\ufffd"))
			return nil
		},
	})
	ep.Cost = a.Model.Cost
	if err != nil {
		return ep, fmt.Errorf("the model's answer: %w", err)
	}
	return ep, nil
}
