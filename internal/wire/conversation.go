package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// roleOf reads the name that any format gives the role of a message.
func roleOf(message value) llm.Role {
	switch text(message, "role") {
	case "system", "developer":
		return llm.System
	case "assistant", "model":
		return llm.Assistant
	case "tool", "function":
		return llm.Result
	}
	return llm.User
}

// add appends a message. An empty one is left out, and the parts of one turn
// of the model, which some formats send apart, are joined.
func (r *Request) add(m llm.Message) {
	last := len(r.Messages) - 1
	switch {
	case m.Role == llm.Result:
		m.Tool = cmp.Or(m.Tool, r.toolOf(m.CallID))
	case m.Text == "" && len(m.Calls) == 0 && len(m.Media) == 0:
		return
	case m.Role == llm.Assistant && last >= 0 && r.Messages[last].Role == llm.Assistant:
		turn := &r.Messages[last]
		turn.Text, turn.Calls = join(turn.Text, m.Text), append(turn.Calls, m.Calls...)
		return
	}
	r.Messages = append(r.Messages, m)
}

// toolOf returns the name of the tool that the model's last turn called with that ID.
func (r *Request) toolOf(id string) string {
	if lastTurn := len(r.Messages) - len(r.Latest()) - 1; lastTurn >= 0 {
		for _, call := range r.Messages[lastTurn].Calls {
			if call.ID == id {
				return call.Name
			}
		}
	}
	return ""
}

// News returns the text of the messages that follow the model's last turn.
func News(c llm.Conversation) string {
	c.Messages = c.Latest()
	return strings.Join(c.Texts(llm.System, llm.User, llm.Result), "\n")
}

// addTool reads the description of a tool, in any format.
func (r *Request) addTool(tool value, namespace string) {
	kind, name := text(tool, "type"), text(tool, "name", "type")
	r.Tools = append(r.Tools, llm.Tool{
		Name: name, Namespace: namespace, Freeform: kind == "custom" && r.Format == Responses,
		Description: join(text(tool, "description"), text(tool, "format.definition")), // the grammar of a freeform tool
		Schema:      schema(tool, "input_schema", "parametersJsonSchema", "parameters"),
	})
	if kind == "" || kind == "function" || kind == "custom" {
		return
	}
	if r.Kinds == nil {
		r.Kinds = map[string]string{}
	}
	r.Kinds[name] = kind
}

// declare describes a tool as OpenAI's formats do. Services require a schema even of a tool that has none.
func declare(t llm.Tool) object {
	if !json.Valid(t.Schema) {
		t.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return object{"name": t.Name, "description": t.Description, "parameters": t.Schema}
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

// toolChoice reads the choice of any format but Gemini's.
func toolChoice(body value) string {
	name := text(body, "tool_choice.name", "tool_choice.function.name", "tool_choice.custom.name")
	return readChoice(text(body, "tool_choice.type", "tool_choice"), name)
}

// setTools writes the tools, with the format's own form of the choice among them.
func (r Request) setTools(body object, tools []object, none, required, named any) {
	if len(tools) == 0 {
		return
	}
	body["tools"] = tools
	switch {
	case r.ToolChoice == llm.NoTool:
		body["tool_choice"] = none
	case r.ToolChoice == llm.AnyTool:
		body["tool_choice"] = required
	case r.Forced():
		body["tool_choice"] = named
	}
}
