package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// thread follows the main conversation among an agent's requests.
type thread struct {
	// prompt is text that the first request of the main conversation holds.
	prompt string
	// tools are the tools of that request, or nil before it has come.
	tools []llm.Tool
	// calls are the calls of the model's last turn.
	calls []llm.Call
	// waiting is true until some request has carried a result of those calls.
	// Until then the agent is running them, so other requests are a sub-agent's.
	waiting bool
	// size and last identify the last request, so that a retry is recognised.
	size int
	last string
}

// follows reports whether a request belongs to the main conversation.
func (t *thread) follows(r wire.Request) bool {
	answers := t.answeredBy(r)
	if answers {
		t.waiting = false
	}
	if len(r.Tools) == 0 || r.Forced() || len(r.Messages) == 0 {
		return false
	}
	size, last := len(r.Messages), r.Messages[len(r.Messages)-1].Text
	switch {
	case t.tools == nil:
		if !t.opens(r) {
			return false
		}
		t.tools = r.Tools
	case answers:
	case !t.offersSameTools(r):
		return false
	case t.waiting && (size != t.size || last != t.last):
		return false
	}
	t.size, t.last = size, last
	return true
}

// replied notes the model's turn in the main conversation. An agent may or may not
// run the calls of a turn that was cut off.
func (t *thread) replied(reply llm.Reply) {
	t.calls, t.waiting = reply.Calls, len(reply.Calls) > 0 && reply.Stop != llm.StopTruncated
}

func (t *thread) opens(r wire.Request) bool {
	return strings.TrimSpace(t.prompt) == "" || textsearch.New(r.Texts(llm.User)...).Has(t.prompt)
}

// answeredBy reports whether a request goes on from the model's last calls.
// Some agents give calls IDs of their own, so the tool's name also counts in a
// conversation that has grown.
func (t *thread) answeredBy(r wire.Request) bool {
	return slices.ContainsFunc(r.Latest(), func(m llm.Message) bool {
		return m.Role == llm.Result && slices.ContainsFunc(t.calls, func(call llm.Call) bool {
			return m.CallID == call.ID || m.Tool == call.Name && len(r.Messages) > t.size && t.offersSameTools(r) && t.opens(r)
		})
	})
}

// offersSameTools reports whether a request offers every tool that the first did.
func (t *thread) offersSameTools(r wire.Request) bool {
	return !slices.ContainsFunc(t.tools, func(tool llm.Tool) bool {
		_, offered := r.Tool(tool.Name)
		return !offered
	})
}

// A delegatedCall is a call that the model made as a sub-agent. Some servers number the calls
// of each conversation afresh, so its ID alone may be another's too.
type delegatedCall struct{ task, id string }

// taskOf tells one conversation from another, by all that it was asked before its first turn.
func taskOf(c llm.Conversation) string {
	if first := slices.IndexFunc(c.Messages, func(m llm.Message) bool { return m.Role == llm.Assistant }); first >= 0 {
		c.Messages = c.Messages[:first]
	}
	return "task: " + strings.Join(c.Texts(llm.User), "\n")
}

// fromSubagent reports whether a request answers a call of a sub-agent with a task of its own.
func (p *Proxy) fromSubagent(e *exchange) bool {
	return e.task != p.task && slices.ContainsFunc(e.Latest(), func(m llm.Message) bool {
		onlyTheirs := p.awaited[p.aliases[delegatedCall{id: m.CallID}]] && p.pendingAt(m.CallID) < 0
		return m.Role == llm.Result && (onlyTheirs || p.aliases[delegatedCall{e.task, m.CallID}] != "")
	})
}

// noteSide keeps what is new in a side call, and returns the call with the IDs that the session
// has. One that can use tools is a sub-agent's, once the main conversation has begun. Only the
// results that are awaited are kept, since a request may be a retry or a copy of the main conversation.
func (p *Proxy) noteSide(e *exchange) Call {
	if len(e.Tools) == 0 && !p.fromSubagent(e) {
		p.noteSideResults(e.Conversation)
	}
	e.delegated = len(e.Tools) > 0 && !e.Forced() && len(p.seen.Conversation.Messages) > 0
	if !e.delegated && !p.fromSubagent(e) {
		return e.Call
	}
	call := e.Call
	call.Messages = slice.Map(e.Messages, func(m llm.Message) llm.Message { return p.aliased(e.task, m) })
	for _, m := range call.Latest() {
		if m.Role == llm.Result && p.awaited[m.CallID] || m.Role != llm.Result && e.delegated {
			delete(p.awaited, m.CallID)
			p.seen.Conversation.Messages = append(p.seen.Conversation.Messages, withNotes(m))
		}
	}
	return call
}

// commitDelegated keeps the calls that the model made as a sub-agent, each under an ID that no
// other has. What it said comes back as the result of the call that started it.
func (p *Proxy) commitDelegated(task string, calls []llm.Call) {
	messages := &p.seen.Conversation.Messages
	for _, call := range calls {
		alias := fmt.Sprint(call.ID, "#", len(*messages))
		p.aliases[delegatedCall{task, call.ID}], p.awaited[alias] = alias, true
		p.aliases[delegatedCall{id: call.ID}] = alias // for an agent that rewrites the task as it goes
	}
	if len(calls) > 0 {
		*messages = append(*messages, p.aliased(task, llm.Message{Role: llm.Assistant, Calls: calls}))
	}
}

// aliased returns a sub-agent's message as the session has it.
func (p *Proxy) aliased(task string, m llm.Message) llm.Message {
	alias := func(id string) string {
		return cmp.Or(p.aliases[delegatedCall{task, id}], p.aliases[delegatedCall{id: id}], id)
	}
	m.Delegated, m.Calls = true, slices.Clone(m.Calls)
	for i, call := range m.Calls {
		m.Calls[i].ID = alias(call.ID)
	}
	if m.Role == llm.Result {
		m.CallID = alias(m.CallID)
	}
	return m
}
