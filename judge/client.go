package judge

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/skilltck/conformance/judge/internal/ask"
)

// Client reaches a model. It must be safe for concurrent use, and return soon
// after ctx ends. An error makes one run ERROR; a [*FatalError] stops them all.
type Client interface {
	Complete(ctx context.Context, req Request) (Response, error)
}

// ClientFunc makes a [Client] of a function.
type ClientFunc func(ctx context.Context, req Request) (Response, error)

// Complete calls f.
func (f ClientFunc) Complete(ctx context.Context, req Request) (Response, error) { return f(ctx, req) }

// Request is one question to a model, with no history.
type Request struct {
	Model     string          `json:"model"`
	System    string          `json:"system"`
	Prompt    string          `json:"prompt"`
	Schema    json.RawMessage `json:"schema,omitempty"` // JSON Schema of the reply; set only for a judge
	MaxTokens int             `json:"max_tokens"`

	// These two are for a client that keeps recordings, and never reach a model.
	Trial int  `json:"-"` // from 1; tells repeats of one question apart
	Fresh bool `json:"-"` // the recorded reply was of no use, so ask the model again
}

// Response is a model's reply.
type Response struct {
	Text     string `json:"text"`
	Stop     Stop   `json:"stop"`
	Usage    Usage  `json:"usage"`
	Replayed bool   `json:"-"` // it came from a recording
}

// Stop says why a reply ended. The zero value counts as StopEnd.
type Stop string

// The ways in which a reply ends. Only one that ended by itself is graded.
const (
	StopEnd       Stop = "end"
	StopTruncated Stop = "truncated"
	StopRefused   Stop = "refused"
)

// Usage counts tokens, as far as the service tells.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Model is a model and the way to reach it.
type Model struct {
	Client Client
	Name   string // sent as Request.Model
	Label  string // what reports call it; Name by default
}

func (m Model) label() string { return cmp.Or(m.Label, m.Name) }

// FatalError marks an error that every other call would meet too, such as a
// wrong key or model.
type FatalError struct{ Err error }

func (e *FatalError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *FatalError) Unwrap() error { return e.Err }

// The errors of a call that was never made.
var (
	ErrBudget      = ask.ErrBudget      // see Budget
	ErrNotRecorded = ask.ErrNotRecorded // from a client that only replays
)
