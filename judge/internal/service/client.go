package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/conceal"
	"github.com/skilltck/conformance/judge/internal/reply"
)

// Question is one call to a model.
type Question struct {
	wire.Conversation
	// Model is the model's name.
	Model string
	// MaxTokens limits the reply.
	MaxTokens int
	// Schema is the JSON Schema of the reply, and is set only for a judge.
	Schema json.RawMessage
}

// Answer is a service's reply as its format gives it.
type Answer struct {
	// Reply has no Stop yet.
	wire.Reply
	// Reason is the service's own word for why the reply ended.
	Reason string
	// Body is the reply as it came.
	Body []byte
}

// Client is a [judge.Client] that also serves agents. Its two other methods are
// found by a type assertion, so that they are no part of the public API.
type Client struct {
	*Service
	// Send makes one call in the client's wire format.
	Send func(context.Context, Question) (Answer, error)
	// Paths are the paths below the base URL of the formats that the service speaks.
	Paths map[wire.Format]string
}

// Complete asks one question, with no tools.
func (c *Client) Complete(ctx context.Context, req judge.Request) (judge.Response, error) {
	q := Question{Model: req.Model, MaxTokens: req.MaxTokens, Schema: req.Schema}
	if req.System != "" {
		q.Messages = []wire.Message{{Role: wire.System, Text: req.System}}
	}
	q.Messages = append(q.Messages, wire.Message{Role: wire.User, Text: req.Prompt})
	turn, err := c.ask(ctx, q)
	resp := judge.Response{Text: turn.Text, Usage: judge.Usage{InputTokens: turn.Usage.Input, OutputTokens: turn.Usage.Output}}
	switch turn.Stop {
	case wire.StopEnd:
		resp.Stop = judge.StopEnd
	case wire.StopRefused:
		resp.Stop = judge.StopRefused
	case wire.StopLength:
		resp.Stop = judge.StopTruncated
	case wire.StopCalls:
		resp.Stop, err = judge.StopTruncated, errors.New("the model tried to call a tool, and has none here; a test that needs tools runs with --agent")
	}
	return resp, err
}

// Converse returns a model for the built-in agent.
func (c *Client) Converse(model string, maxTokens int) wire.Model {
	return wire.ModelFunc(func(ctx context.Context, conversation wire.Conversation) (wire.Reply, error) {
		turn, err := c.ask(ctx, Question{Conversation: conversation, Model: model, MaxTokens: maxTokens})
		if e, ok := errors.AsType[*StatusError](err); ok && e.says(badCall) {
			turn, err = wire.Reply{Stop: wire.StopCalls, Calls: []wire.Call{{Arguments: e.Message}}}, nil
		}
		turn.Text = reply.WithoutThinking(turn.Text, texts(conversation, wire.Assistant)...)
		return withCallIDs(turn, conversation.Turns()), err
	})
}

// ask makes a call, and gives its reply only if the model read the whole prompt
// and the service says why the reply ended. With an error it still gives the usage.
func (c *Client) ask(ctx context.Context, q Question) (wire.Reply, error) {
	answer, err := c.Send(ctx, q)
	if err != nil {
		return wire.Reply{}, err
	}
	turn, err := c.ended(answer)
	if cut := c.checkPrompt(ctx, q.Model, q.Conversation, answer.Usage, answer.Body); cut != nil {
		err = cut
	}
	if err == nil {
		err = c.conceal(ctx, &turn, texts(q.Conversation, wire.System))
	}
	if err != nil {
		return wire.Reply{Stop: wire.StopLength, Usage: answer.Usage}, err
	}
	return turn, nil
}

func (c *Client) conceal(ctx context.Context, turn *wire.Reply, asked []string) error {
	parts := []*string{&turn.Text}
	for i := range turn.Calls {
		parts = append(parts, &turn.Calls[i].Name, &turn.Calls[i].Arguments)
	}
	for _, part := range parts {
		hidden, err := conceal.Reply(ctx, c.inReplies, *part, asked...)
		if err != nil {
			return err
		}
		*part = hidden
	}
	return nil
}

// texts returns the text of each message that is not in one role.
func texts(c wire.Conversation, except wire.Role) []string {
	var list []string
	for _, m := range c.Messages {
		if m.Role != except {
			list = append(list, m.Text)
		}
	}
	return list
}

// Upstream tells the gateway how to pass on the calls of an agent that speaks a format.
func (c *Client) Upstream(format wire.Format) (gateway.Upstream, error) {
	path, ok := c.Paths[format]
	if !ok {
		return gateway.Upstream{}, fmt.Errorf("the agent speaks the %s format, and this model's API only %s", format, slices.Sorted(maps.Keys(c.Paths)))
	}
	return gateway.Upstream{
		URL: c.address.URL(path), Header: c.address.Header.Clone(), Keys: conceal.Real(c.inReplies),
		Transport: c.client.HTTPClient.Transport,
		Refusal: func(status int, header http.Header, body []byte) (error, bool) {
			_, err := c.refusal(status, header.Clone(), body)
			if err == nil {
				err = fmt.Errorf("%s sent a reply that cannot be read", c.address.Base.Host)
			}
			return err, errors.As(err, new(*judge.FatalError))
		},
		Check: func(ctx context.Context, model string, conversation wire.Conversation, usage wire.Usage, body []byte) error {
			c.answered.Store(true)
			return cmp.Or(c.checkPrompt(ctx, model, conversation, usage, body), c.checkProxied(body))
		},
	}, nil
}
