package provider

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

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
		m.Calls = slices.Clone(m.Calls)
		for i, call := range m.Calls {
			m.Calls[i] = wellFormed(call)
		}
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
