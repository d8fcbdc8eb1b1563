package run

import (
	"context"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/reply"
)

// Answer is the runner that asks for one answer in text, with the skill as the
// system prompt.
type Answer struct{ Model ask.Model }

// Run makes one call.
func (a Answer) Run(ctx context.Context, task Task) (Episode, error) {
	var answer string
	err := a.Model.Ask(ctx, ask.Question{
		Request: ask.Request{System: task.System, Prompt: task.Prompt, Trial: task.Trial},
		Accept: func(text string) error {
			answer = strings.ToValidUTF8(reply.WithoutThinking(text, task.System, task.Prompt), "\ufffd")
			return nil
		},
	})
	if err != nil {
		err = fmt.Errorf("the model's answer: %w", err)
	}
	return Episode{Answer: answer, Cost: a.Model.Cost}, err
}
