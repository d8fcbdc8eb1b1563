package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// ownIDs is where the gateway starts to number calls: above any turn that a provider counts.
const ownIDs = 2 * maxProxied

// translate has the route's provider answer a call, and writes its reply in the agent's format.
func (p *Proxy) translate(ctx context.Context, w http.ResponseWriter, e *exchange) {
	reply, err := p.ask(ctx, e)
	again := false
	if err == nil {
		again, err = p.addUserTurn(ctx, e.Call, reply)
	}
	switch {
	case err != nil:
		wire.WriteError(w, err) // with a status that no agent retries, since the provider has
	case again:
		p.translate(ctx, w, &exchange{Call: e.Call})
	default:
		reply.Opaque = nil // it is not in the agent's format
		wire.WriteReply(w, e.Request, reply)
	}
}

// ask makes one call to the provider, and takes its reply in. The error is for the agent.
func (p *Proxy) ask(ctx context.Context, e *exchange) (llm.Reply, error) {
	if len(e.Lost) > 0 {
		return llm.Reply{}, p.cannotCross(e.Call, e.Lost[0])
	}
	c := p.conversation(e.Call)
	opts := p.route.Options
	opts.Model, opts.MaxTokens, opts.Schema = p.route.Model, e.MaxTokens, e.Schema
	if _, offered := c.Tool(e.ToolChoice); offered || !e.Forced() {
		opts.ToolChoice = e.ToolChoice
	}
	reply, err := p.route.Provider.Reply(ctx, c, opts)
	if err != nil {
		err = p.providerFailed(ctx, e, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count(e, wire.Response{Reply: reply})
	if err != nil {
		return reply, err
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		if kind, defined := e.Kinds[call.Name]; defined {
			return reply, p.cannotCross(e.Call, "a call to the tool "+kind)
		}
		reply.Calls[i].Arguments = unwrapped(e.Conversation, call)
		// A provider numbers calls by the turns that it is sent, and a sub-agent or a
		// summary starts that count again.
		if _, used := p.opaque[call.ID]; used {
			reply.Calls[i].ID = ""
		}
	}
	reply = wire.WithIDs(reply, ownIDs+len(p.opaque))
	p.take(e, wire.Response{Reply: reply}, true)
	p.payUncounted(e)
	p.translating = p.translating || e.Main
	if p.route.Translated != nil {
		p.route.Translated()
	}
	return reply, nil
}

// cannotCross ends the proxy, unless the call is a search that the closed network would stop anyway.
func (p *Proxy) cannotCross(call Call, what string) error {
	err := fmt.Errorf("%s cannot be translated from the %s format; use a provider that speaks it", what, call.Format)
	if len(call.Tools) > 0 || p.route.AllowNetwork {
		p.end(err)
	}
	return err
}

func (p *Proxy) providerFailed(ctx context.Context, e *exchange, err error) error {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		p.fail(e, err)                     // even if the time has run out, since it went on waiting out the refusal
		return errors.New(refusal.Message) // an agent shortens its history on hearing that it is too long
	}
	if ctx.Err() == nil {
		p.fail(e, err)
	}
	return errors.New("the model's provider failed") // its own words may hold a key
}

// textInput is the schema under which a freeform tool is offered, since only Responses has those.
const textInput = `{"type":"object","properties":{"input":{"type":"string",` +
	`"description":"The tool's whole input, as plain text."}},"required":["input"]}`

func unwrapped(c llm.Conversation, call llm.Call) string {
	var arguments struct{ Input *string }
	tool, _ := c.Tool(call.Name)
	if tool.Freeform && json.Unmarshal([]byte(call.Arguments), &arguments) == nil && arguments.Input != nil {
		return *arguments.Input
	}
	return call.Arguments
}

// conversation returns what the provider is sent for a call.
func (p *Proxy) conversation(call Call) (c llm.Conversation) {
	for _, tool := range call.Tools {
		if tool.Freeform {
			tool.Freeform, tool.Schema = false, json.RawMessage(textInput)
		}
		if p.route.offers(call.Kinds[tool.Name], "") {
			c.Tools = append(c.Tools, tool)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	c.Messages = slices.Clone(call.Messages)
	if call.Main {
		c.Messages = p.withUserTurns(c.Messages)
	}
	for i := range c.Messages {
		if c.Messages[i].Role == llm.Assistant {
			p.restore(c.Messages[i:], i, call.Conversation)
		}
	}
	return c
}

// restore gives the turn that leads the messages what its provider needs back, which
// no agent keeps. IDs that the agent made up get a form that every provider takes.
func (p *Proxy) restore(messages []llm.Message, place int, offered llm.Conversation) {
	turn := &messages[0]
	known := false
	turn.Calls = slices.Clone(turn.Calls)
	for i, call := range turn.Calls {
		if tool, _ := offered.Tool(call.Name); tool.Freeform {
			turn.Calls[i].Arguments = string(rawjson.Of(map[string]string{"input": call.Arguments}))
		}
		if opaque, ours := p.opaque[call.ID]; ours {
			turn.Opaque, known = opaque, true
			continue
		}
		turn.Calls[i].ID = fmt.Sprintf("a%04d%04d", place, i)
		at := slices.IndexFunc(messages, func(m llm.Message) bool { return m.Role == llm.Result && m.CallID == call.ID })
		if at >= 0 {
			messages[at].CallID = turn.Calls[i].ID
		}
	}
	if !known {
		turn.Opaque = p.opaque[contentKey(*turn)]
	}
}

// remember keeps what the provider needs back with a turn, under the ID of each
// call, and under the turn's content for an agent that changes those.
func (p *Proxy) remember(reply llm.Reply) {
	p.opaque[contentKey(reply.Message())] = reply.Opaque
	for _, call := range reply.Calls {
		if call.ID != "" {
			p.opaque[call.ID] = reply.Opaque
		}
	}
}

func contentKey(turn llm.Message) string {
	if len(turn.Calls) == 0 {
		return "\n" + turn.Text
	}
	var arguments any // an agent may write them in another order
	_ = json.Unmarshal([]byte(turn.Calls[0].Arguments), &arguments)
	return turn.Calls[0].Name + "\n" + string(rawjson.Of(arguments))
}
