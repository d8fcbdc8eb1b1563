package service

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
)

// withCallIDs gives an ID to each call that has none of its own, and an empty
// object to one with no arguments. Mistral's models take only IDs of nine letters and digits.
func withCallIDs(turn wire.Reply, turns int) wire.Reply {
	taken := map[string]bool{"": true}
	for i := range turn.Calls {
		call := &turn.Calls[i]
		if taken[call.ID] {
			call.ID = fmt.Sprintf("c%04d%04d", turns+1, i+1)
		}
		taken[call.ID] = true
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
	}
	return turn
}

var toolName = lazy.Regexp(`^[\w-]{1,64}$`)

// Sendable returns a call in a form that services take as history. They refuse
// the whole conversation for one malformed call, which the model would then
// never hear about.
func Sendable(call wire.Call) wire.Call {
	if !toolName().MatchString(call.Name) {
		call.Name = "malformed_call"
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &fields) != nil || fields == nil {
		call.Arguments = wire.NewCall(call.Name, map[string]any{"malformed_arguments": call.Arguments}).Arguments
	}
	return call
}

// Schema returns the schema of a tool's arguments, which services require.
func Schema(tool wire.Tool) json.RawMessage {
	if len(tool.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Schema
}
