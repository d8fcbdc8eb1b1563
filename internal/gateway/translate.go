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
const ownIDs = 2 * DefaultMaxProxied

// translate has the route's provider answer a call, and writes its reply in the
// agent's format.
func (p *Proxy) translate(ctx context.Context, w http.ResponseWriter, f *openCall) {
	for {
		reply, err := p.ask(ctx, f)
		again := false
		if err == nil {
			again, err = p.addUserTurn(ctx, f.call, reply)
		}
		switch {
		case err != nil:
			wire.WriteError(w, err) // with a status that no agent retries, since the provider has
			return
		case !again:
			reply.Opaque = nil // it is not in the agent's format
			_ = wire.WriteReply(w, f.call.Request, reply)
			return
		}
		f = &openCall{call: f.call}
	}
}

// ask makes one call to the provider, and takes its reply in. The error is for the agent.
func (p *Proxy) ask(ctx context.Context, f *openCall) (llm.Reply, error) {
	call := f.call
	if len(call.Lost) > 0 {
		return llm.Reply{}, p.cannotCross(call, call.Lost[0])
	}
	c := p.conversation(call)
	opts := p.route.Options
	opts.Model, opts.MaxTokens, opts.Schema = p.route.Model, call.MaxTokens, call.Schema
	if _, offered := c.Tool(call.ToolChoice); offered || !call.Forced() {
		opts.ToolChoice = call.ToolChoice
	}
	reply, err := p.route.Provider.Reply(ctx, c, opts)
	p.mu.Lock()
	p.count(f, wire.Response{Reply: reply})
	p.mu.Unlock()
	if err != nil {
		return reply, p.providerFailed(ctx, f, err)
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i, made := range reply.Calls {
		if kind, defined := call.Kinds[made.Name]; defined {
			return reply, p.cannotCross(call, "a call to the tool "+kind)
		}
		reply.Calls[i].Arguments = unwrapped(call.Conversation, made)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// A provider numbers calls by the turns that it is sent, and a sub-agent or a
	// summary starts that count again.
	for i := range reply.Calls {
		if _, used := p.opaque[reply.Calls[i].ID]; used {
			reply.Calls[i].ID = ""
		}
	}
	reply = wire.WithIDs(reply, ownIDs+len(p.opaque))
	p.take(f, wire.Response{Reply: reply})
	p.translating = p.translating || call.Main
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

func (p *Proxy) providerFailed(ctx context.Context, f *openCall, err error) error {
	refusal, refused := errors.AsType[*wire.StatusError](err)
	if ctx.Err() == nil || refused { // time that was spent waiting out a refusal is not the model's
		p.fail(f, err)
	}
	if errors.As(err, new(*llm.FatalError)) && f.call.Main {
		p.end(err)
	}
	if refused {
		return errors.New(refusal.Message) // an agent shortens its history on hearing that it is too long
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
		if p.route.offers(fields{"type": rawjson.Of(call.Kinds[tool.Name])}) {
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
