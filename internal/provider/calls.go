package provider

import (
	"encoding/json"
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

var toolName = lazy.Regexp(`^[\w-]{1,64}$`)

// sendable returns a conversation whose calls services take as history. They refuse
// the whole of it for one malformed call, which the model would then never hear about.
func sendable(c llm.Conversation) llm.Conversation {
	c.Messages = slices.Clone(c.Messages)
	for i, m := range c.Messages {
		c.Messages[i].Calls = nil
		for _, call := range m.Calls {
			c.Messages[i].Calls = append(c.Messages[i].Calls, wellFormed(call))
		}
	}
	return c
}

func wellFormed(call llm.Call) llm.Call {
	if !toolName().MatchString(call.Name) {
		call.Name = "malformed_call"
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &fields) != nil || fields == nil {
		call.Arguments = llm.NewCall(call.Name, map[string]any{"malformed_arguments": call.Arguments}).Arguments
	}
	return call
}
