package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// add appends a message. An empty one is left out, and the parts of one turn
// of the model, which some formats send apart, are joined.
func (r *Request) add(m llm.Message) {
	if m.Role != llm.Result && m.Text == "" && len(m.Calls) == 0 && len(m.Media) == 0 {
		return
	}
	if m.Role == llm.Result && m.Tool == "" {
		m.Tool = r.toolOf(m.CallID)
	}
	last := len(r.Messages) - 1
	if m.Role == llm.Assistant && last >= 0 && r.Messages[last].Role == llm.Assistant {
		turn := &r.Messages[last]
		turn.Text = join(turn.Text, m.Text)
		turn.Calls = append(turn.Calls, m.Calls...)
		return
	}
	r.Messages = append(r.Messages, m)
}

// toolOf returns the name of the tool that the model's last turn called with that ID.
func (r *Request) toolOf(id string) string {
	lastTurn := len(r.Messages) - len(r.Latest()) - 1
	if lastTurn < 0 {
		return ""
	}
	for _, call := range r.Messages[lastTurn].Calls {
		if call.ID == id {
			return call.Name
		}
	}
	return ""
}

// WithIDs returns the reply with an ID on each call that has none of its own, as
// every format requires. The IDs are unique in a conversation in which the model
// has taken that many turns. They have nine letters and digits, since Mistral's
// models take no others.
func WithIDs(reply llm.Reply, turns int) llm.Reply {
	reply.Calls = slices.Clone(reply.Calls)
	taken := map[string]bool{"": true}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if taken[call.ID] {
			call.ID = fmt.Sprintf("c%04d%04d", turns+1, i+1)
		}
		taken[call.ID] = true
	}
	return reply
}

// News returns the text of the messages that follow the model's last turn.
func News(c llm.Conversation) string {
	var texts []string
	for _, m := range c.Latest() {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}

// Forced reports whether a request obliges the model to call one named tool,
// which is how programs ask for an answer in JSON.
func (r Request) Forced() bool {
	return r.ToolChoice != "" && r.ToolChoice != llm.AnyTool && r.ToolChoice != llm.NoTool
}

// readChoice reads a format's word for a choice of tool, and the name that goes with it.
func readChoice(mode, name string) string {
	switch strings.ToLower(mode) {
	case "none":
		return llm.NoTool
	case "any", "required":
		return cmp.Or(name, llm.AnyTool)
	}
	return name
}

// readOpenAIChoice reads the tool_choice of Chat and Responses.
func readOpenAIChoice(choice json.RawMessage) string {
	var named struct {
		Name             string
		Function, Custom struct{ Name string }
	}
	_ = json.Unmarshal(choice, &named) // a word names no tool
	return readChoice(rawText(choice), cmp.Or(named.Name, named.Function.Name, named.Custom.Name))
}

// setOpenAITools writes the tools of Chat and Responses. named is how the format names one.
func (r Request) setOpenAITools(body object, tools []object, named object) {
	if len(tools) == 0 {
		return
	}
	body["tools"] = tools
	switch {
	case r.ToolChoice == llm.NoTool:
		body["tool_choice"] = "none"
	case r.ToolChoice == llm.AnyTool:
		body["tool_choice"] = "required"
	case r.Forced():
		body["tool_choice"] = with(named, object{"type": "function"})
	}
}

// noteKind keeps the type of a tool that its provider defines.
func (r *Request) noteKind(name, kind string) {
	if kind == "" || kind == "function" || kind == "custom" {
		return
	}
	if r.Kinds == nil {
		r.Kinds = map[string]string{}
	}
	r.Kinds[name] = kind
}
