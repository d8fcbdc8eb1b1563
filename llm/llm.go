// Package llm is how skilltck talks to a model: a [Provider] is given a
// [Conversation], and returns the model's next [Reply].
//
// The same provider answers prompts, plays an agent's episodes and judges. To
// use a service of your own, implement Provider. To log, meter or change the
// calls to one of ours, wrap it in a [ProviderFunc].
package llm

import (
	"context"
	"encoding/json"
)

// Provider reaches a model.
type Provider interface {
	// Reply returns the model's next turn. It must be safe for concurrent use,
	// leave the conversation unchanged, and return soon after ctx ends.
	//
	// A reply that was cut off or refused is no error: its Stop says so. An error
	// makes one run ERROR, and a [*FatalError] stops them all.
	Reply(ctx context.Context, c Conversation, opts Options) (Reply, error)
}

// ProviderFunc makes a [Provider] of a function.
type ProviderFunc func(ctx context.Context, c Conversation, opts Options) (Reply, error)

// Reply calls f.
func (f ProviderFunc) Reply(ctx context.Context, c Conversation, opts Options) (Reply, error) {
	return f(ctx, c, opts)
}

// Options are the settings of one call. A wrapper should pass them on whole.
type Options struct {
	Model     string          // the model's name
	MaxTokens int             // the limit on the reply, or 0 for the provider's own
	Schema    json.RawMessage // the JSON Schema that the reply should follow; set only for a judge
	// ToolChoice is the name of a tool that the model must call, [AnyTool] or
	// [NoTool]. If it is empty, the model chooses.
	ToolChoice string

	// These two are for a provider that keeps replies, and never reach a model.
	Trial int  // from 1; tells repeats of one question apart
	Fresh bool // the reply that was kept is of no use, so ask the model again

	// Redact is for a provider that holds keys. It may be nil.
	Redact Redactor
}

// The values of [Options.ToolChoice] that name no tool.
const (
	AnyTool = "*" // the model must call one
	NoTool  = "!" // it must call none
)

// A Redactor takes keys out of a text that the model wrote, in such a way that
// no check decides otherwise. It fails if there is no such way.
type Redactor func(text string, keys []string) (string, error)

// FatalError marks an error that every other call would meet too, such as a
// wrong key or model.
type FatalError struct{ Err error }

func (e *FatalError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *FatalError) Unwrap() error { return e.Err }
