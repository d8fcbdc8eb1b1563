// Package run plays a task, and returns what happened as an episode. It knows
// nothing of checklists, so no runner can show one to a model.
package run

import (
	"context"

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
	System string // the skill as one text, or "" for none
	Trial  int    // from 1; tells repeats of one task apart
}

// Episode is what a runner made of a task.
type Episode struct {
	Answer string
	Cost   ask.Cost
}
