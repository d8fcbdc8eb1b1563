package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/store"
	"github.com/skilltck/conformance/llm"
)

// Client is the short form of an [llm.Provider]: it answers one question. It must be
// safe for concurrent use, and return soon after ctx ends. An error makes one run ERROR;
// a [*FatalError] stops them all.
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

	// Redact is for a client that holds keys. It may be nil.
	Redact llm.Redactor `json:"-"`

	turn *turn // set for a turn of an agent
}

// A turn is a call that has history or tools. It travels in a [Request], so that a
// client which passes its requests on to a [ProviderClient] can run episodes.
type turn struct {
	llm.Conversation
	answered bool // a provider was given all of it
}

// Response is a model's reply. Only one that ended by itself is graded.
type Response = llm.Reply

// Stop says why a [Response] ended.
type Stop = llm.Stop

// Usage counts a [Response]'s tokens.
type Usage = llm.Usage

// The ways in which a [Response] ends. The zero value counts as StopEnd.
const (
	StopEnd       = llm.StopEnd
	StopTruncated = llm.StopTruncated
	StopRefused   = llm.StopRefused
)

// FatalError marks an error that every other call would meet too, such as a
// wrong key or model.
type FatalError = llm.FatalError

// ProviderClient is a provider that is also a [Client].
type ProviderClient struct{ llm.Provider }

// Complete asks one question, with no tools.
func (c ProviderClient) Complete(ctx context.Context, req Request) (Response, error) {
	opts := llm.Options{
		Model: req.Model, Schema: req.Schema, MaxTokens: req.MaxTokens,
		Trial: req.Trial, Fresh: req.Fresh, Redact: req.Redact,
	}
	if req.turn != nil {
		req.turn.answered = true
		return c.Reply(ctx, req.turn.Conversation, opts)
	}
	reply, err := c.Reply(ctx, ask.Conversation(req.System, req.Prompt), opts)
	if err == nil && len(reply.Calls) > 0 {
		return Response{Stop: llm.StopTruncated, Usage: reply.Usage}, ask.ErrCalledTool
	}
	return reply, err
}

// clientProvider is a [Client] that is asked as a provider.
type clientProvider struct {
	Client
	agent bool // the calls are an agent's turns
}

func (p clientProvider) Reply(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
	req := Request{
		Model: opts.Model, Schema: opts.Schema, MaxTokens: opts.MaxTokens,
		Trial: opts.Trial, Fresh: opts.Fresh, Redact: opts.Redact,
	}
	req.System, req.Prompt = ask.Prompts(c)
	if p.agent || c.Turns() > 0 || slices.ContainsFunc(c.Messages, func(m llm.Message) bool { return m.Media != nil }) {
		req.turn = &turn{Conversation: c}
	}
	reply, err := p.Complete(ctx, req)
	if err == nil && p.agent && !req.turn.answered {
		err = &FatalError{Err: errors.New("an agent needs a model that can call tools, and this client answers only " +
			"single questions: use package anthropic or openai, or set Model.Provider")}
	}
	return reply, err
}

// Recordings is a [Client] that keeps another's replies in a folder, and gives them
// back in place of new calls. As the client of a [Model], it also keeps whole
// episodes. Package replay says more.
type Recordings struct {
	Dir  string
	Name string // tells this client's recordings from others', such as "openai:gpt-5"

	// Live is called for what is not recorded. If it is nil, nothing is called
	// or written, and a miss is [ErrNotRecorded].
	Live Client
	// Endpoint is where Live sends its calls, since one model name can mean
	// different models on different servers. What was recorded from another
	// endpoint is asked again. Only a digest of it is stored.
	Endpoint string
}

// Complete replays the reply, or asks for it and records it.
func (r Recordings) Complete(ctx context.Context, req Request) (Response, error) {
	if req.turn != nil && r.Live != nil {
		return r.Live.Complete(ctx, req) // an episode is recorded whole, or not at all
	}
	replies := store.Replies{Store: &store.Store{Dir: r.Dir}, Name: r.Name, Endpoint: r.Endpoint}
	if r.Live != nil {
		replies.Live = clientProvider{Client: r.Live}
	}
	return ProviderClient{replies}.Complete(ctx, req)
}

// Model is a model and the way to reach it. It needs either Provider or Client.
type Model struct {
	Provider llm.Provider
	Client   Client
	Name     string // sent as Request.Model
	Label    string // what reports call it; Name by default
}

func (m Model) label() string { return cmp.Or(m.Label, m.Name) }

func (m Model) client() Client {
	if m.Provider != nil {
		return ProviderClient{m.Provider}
	}
	return m.Client
}

// The errors of a call that was never made.
var (
	ErrBudget      = ask.ErrBudget      // see Budget
	ErrNotRecorded = ask.ErrNotRecorded // from a client that only replays
)
