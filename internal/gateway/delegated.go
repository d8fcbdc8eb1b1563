package gateway

import (
	"slices"

	"github.com/skilltck/conformance/llm"
)

// noteSide keeps what is new in a side call. One that can use tools is a sub-agent's, once
// the main conversation has begun. Only the results that are awaited are taken, since a
// request may be a retry or a copy of the main conversation.
func (p *Proxy) noteSide(e *exchange) {
	if len(e.Tools) == 0 {
		p.noteSideResults(e.Conversation)
	}
	if len(e.Tools) == 0 || e.Forced() || len(p.seen.Conversation.Messages) == 0 {
		return
	}
	e.task = taskOf(e.Call)
	for _, m := range e.Latest() {
		if m.Role == llm.Result {
			at := slices.Index(p.awaited, m.CallID)
			if at < 0 {
				continue
			}
			p.awaited = slices.Delete(p.awaited, at, at+1)
		}
		m.Delegated = true
		p.seen.Conversation.Messages = append(p.seen.Conversation.Messages, withNotes(m))
	}
}

// commitDelegated keeps the calls that the model made as a sub-agent. What it said
// comes back as the result of the call that started it.
func (p *Proxy) commitDelegated(reply llm.Reply) {
	if len(reply.Calls) == 0 {
		return
	}
	for _, call := range reply.Calls {
		p.awaited = append(p.awaited, call.ID)
	}
	p.seen.Conversation.Messages = append(p.seen.Conversation.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls, Delegated: true})
}

// taskOf tells one sub-agent from another, by what it was asked to do.
func taskOf(call Call) string { return "\n" + append(call.Texts(llm.User), "")[0] }
