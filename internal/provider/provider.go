// Package provider reaches a model over HTTP. It holds what every service needs:
// the address and its headers, retries, errors that say what to do and never hold
// the key, and the rules for whether a reply is whole. Package wire has the formats.
package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// HTTP is an [llm.Provider] at one endpoint.
type HTTP struct {
	address address
	dialect
	// What is taken out of the model's replies, and out of the service's errors.
	inReplies, inErrors *redact.Secrets

	reached  atomic.Bool // it has been connected to, so a failure to connect may pass
	answered atomic.Bool // it has taken a call, so the key and the address are right
	windows  sync.Map    // the size of each Ollama model's context, by name
}

// Reply returns the model's turn, if it read the whole prompt and the service says
// why the turn ended. With an error it still gives the usage.
func (p *HTTP) Reply(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
	if opts.Schema != nil && !json.Valid(opts.Schema) {
		return llm.Reply{}, errors.New("the schema is not JSON")
	}
	c = sendable(c)
	response, body, err := p.ask(ctx, c, opts)
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok && len(c.Tools) > 0 && says(refusal, badCall) {
		// The model hears of its mistake as it would from an agent, and can mend it.
		return wire.WithIDs(llm.Reply{Stop: llm.StopCalls, Calls: []llm.Call{{Arguments: refusal.Message}}}, c.Turns()), nil
	}
	if err != nil {
		return llm.Reply{}, err
	}
	turn := withUsableCalls(response)
	err = cmp.Or(p.checkPrompt(ctx, opts.Model, c, turn.Usage, body), p.checkEnding(response.Reason, body))
	if err == nil {
		err = p.conceal(&turn, c, opts.Redact)
	}
	if err != nil {
		return llm.Reply{Stop: llm.StopTruncated, Usage: turn.Usage}, err
	}
	if len(c.Tools) > 0 { // the turn will be sent back, and reasoning left in its text would pile up
		turn.Text = reply.WithoutThinking(turn.Text, c.Texts(llm.System, llm.User, llm.Result)...)
	}
	return wire.WithIDs(turn, c.Turns()), nil
}

// ask makes a call, and again each time that the dialect can relax it.
func (p *HTTP) ask(ctx context.Context, c llm.Conversation, opts llm.Options) (wire.Response, []byte, error) {
	for {
		request := p.request(c, opts)
		_, body, err := request.Encode()
		if err == nil {
			body, err = p.post(ctx, p.address.URL(p.paths[request.Format]), body)
		}
		if err == nil {
			response, err := wire.ReadReply(request.Format, body)
			return response, body, err
		}
		if refusal, ok := errors.AsType[*wire.StatusError](err); !ok || !p.relax(request, refusal, &opts) {
			return wire.Response{}, nil, err
		}
	}
}

// checkEnding fails for a reason that is not known to mean a whole reply, so that
// part of one is never graded.
func (p *HTTP) checkEnding(reason wire.Reason, body []byte) error {
	switch {
	case reason.Stop() == "":
		return fmt.Errorf("the server ended the reply for the reason %q, so it may not be whole", p.shown(reason))
	case reason.ContextFull():
		return errors.New("it was cut off because the model's context is full; " + sendLess)
	case reason == "" && bytes.Contains(body, ollamaMark):
		return errors.New("the server gave up on the reply, as Ollama does when a model repeats itself")
	}
	return nil
}

const sendLess = "give the model a larger context, or send it less"

func (p *HTTP) shown(reason wire.Reason) string {
	return plain.Cut(p.inErrors.Hide(string(reason)), 60)
}

// conceal takes this service's keys out of a turn.
func (p *HTTP) conceal(turn *llm.Reply, c llm.Conversation, redactor llm.Redactor) error {
	parts := []*string{&turn.Text}
	for i := range turn.Calls {
		parts = append(parts, &turn.Calls[i].Name, &turn.Calls[i].Arguments)
	}
	asked := c.Texts(llm.User, llm.Assistant, llm.Result)
	for _, part := range parts {
		hidden, err := redact.Reply(redactor, p.inReplies, *part, asked...)
		if err != nil {
			return err
		}
		*part = hidden
	}
	return nil
}

// withUsableCalls gives an empty object to a call with no arguments, and a malformed
// call to a turn whose calls the server could not read.
func withUsableCalls(response wire.Response) llm.Reply {
	turn := response.Reply
	if response.Reason.Stop() == llm.StopCalls && len(turn.Calls) == 0 {
		turn.Stop, turn.Calls = llm.StopCalls, []llm.Call{{Arguments: "the server could not read the model's call"}}
	}
	for i, call := range turn.Calls {
		if strings.TrimSpace(call.Arguments) == "" {
			turn.Calls[i].Arguments = "{}"
		}
	}
	return turn
}

var toolName = lazy.Regexp(`^[\w-]{1,128}$`)

// sendable returns a conversation that services take as history. They refuse the
// whole of it for one malformed call, which the model would then never hear about.
// Many take only one system message, at the start.
func sendable(c llm.Conversation) llm.Conversation {
	var messages []llm.Message
	for _, m := range c.Messages {
		m.Calls = slice.Map(m.Calls, wellFormed)
		if m.Role == llm.System && len(messages) == 1 && messages[0].Role == llm.System {
			messages[0].Text += "\n\n" + m.Text
			continue
		}
		if m.Role == llm.System && len(messages) > 0 {
			m.Role = llm.User
		}
		messages = append(messages, m)
	}
	c.Messages = messages
	return c
}

func wellFormed(call llm.Call) llm.Call {
	if !toolName().MatchString(call.Name) {
		call.Name = "malformed_call"
	}
	if !wire.IsObject(call.Arguments) {
		call.Arguments = llm.NewCall(call.Name, map[string]any{"malformed_arguments": call.Arguments}).Arguments
	}
	return call
}
