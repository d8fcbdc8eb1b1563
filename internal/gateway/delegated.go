package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/llm"
)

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
