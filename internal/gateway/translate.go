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

// An addedTurn is a turn of the model and the user's reply, which the agent never saw.
type addedTurn struct {
	after    int // how many of the agent's turns come first
	messages []llm.Message
}

// replyFollows is the result of a call that ended the turn.
const replyFollows = "The user's reply follows."

var errCompacted = errors.New("the agent summarised its history after a turn of the user, which it does not know of; " +
	"shorten the scenario, or use a model with a larger context")

// addUserTurn asks the user if a reply ends the model's turn. It reports whether the
// user answered, so that the model is to be asked again.
func (p *Proxy) addUserTurn(ctx context.Context, call Call, reply llm.Reply) (bool, error) {
	goesOn := slices.ContainsFunc(reply.Calls, func(c llm.Call) bool { return p.route.Ends == nil || !p.route.Ends(c) })
	if p.route.User == nil || !call.Main || goesOn || reply.Stop == llm.StopTruncated || reply.Stop == llm.StopRefused {
		return false, nil
	}
	p.mu.Lock()
	session, isSummary := p.session(), p.last.aside
	p.mu.Unlock()
	if isSummary {
		return false, nil
	}
	text, err := p.route.User(ctx, session.Conversation)
	if err != nil {
		p.end(fmt.Errorf("the user's turn: %w", err))
		return false, errors.New("the user's turn failed")
	}
	if text == "" {
		return false, nil
	}
	var answer []llm.Message
	for _, c := range reply.Calls {
		answer = append(answer, llm.Message{Role: llm.Result, CallID: c.ID, Tool: c.Name, Text: replyFollows})
	}
	answer = append(answer, llm.Message{Role: llm.User, Text: text, FromUser: true})

	p.mu.Lock()
	defer p.mu.Unlock()
	p.added = append(p.added, addedTurn{call.Turns(), append([]llm.Message{reply.Message()}, answer...)})
	p.unanswered, p.pending, p.last.answered = slices.Clone(answer), nil, false
	p.thread.replied(llm.Reply{})
	if err := p.allow(call); err != nil {
		p.end(err)
		return false, err
	}
	return true, nil
}

// withUserTurns puts the history and the added turns into the messages of a main request.
func (p *Proxy) withUserTurns(messages []llm.Message) (all []llm.Message) {
	history, added, turns := p.route.History, p.added, 0
	for _, m := range messages {
		if m.Role != llm.System {
			all, history = append(all, history...), nil
		}
		if m.Role == llm.Assistant {
			for len(added) > 0 && added[0].after <= turns {
				all, added = append(all, added[0].messages...), added[1:]
			}
			turns++
		}
		all = append(all, m)
	}
	for _, turn := range added {
		all = append(all, turn.messages...)
	}
	return all
}
