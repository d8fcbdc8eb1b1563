package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// messages is Anthropic's Messages format.
type messages struct{}

// block is one part of a message.
type block struct {
	part
	ID, Name  string
	Input     json.RawMessage
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   content
}

func (b block) call() llm.Call { return llm.Call{ID: b.ID, Name: b.Name, Arguments: rawText(b.Input)} }

// blocks is a message's content, which may also be one string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{part: part{Type: "text", Text: rawText(data)}}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(b))
}

// addTo adds the results among the blocks to a request, and then the rest as one message.
func (b blocks) addTo(r *Request, role llm.Role) {
	var rest content
	var calls []llm.Call
	for _, block := range b {
		switch block.Type {
		case "tool_use":
			calls = append(calls, block.call())
		case "tool_result":
			result := r.message(llm.Result, block.Content)
			result.CallID, result.Failed = block.ToolUseID, block.IsError
			r.add(result)
		default:
			rest = append(rest, block.part)
		}
	}
	m := r.message(role, rest)
	m.Calls = calls
	r.add(m)
}

func (messages) readRequest(body []byte) (Request, error) {
	var in struct {
		Model    string
		Stream   bool
		System   content
		Messages []struct {
			Role    string
			Content blocks
		}
		Tools []struct {
			Type, Name, Description string
			Schema                  json.RawMessage `json:"input_schema"`
		}
		Choice    struct{ Type, Name string } `json:"tool_choice"`
		MaxTokens int                         `json:"max_tokens"`
		Output    struct {
			Format struct{ Schema json.RawMessage }
		} `json:"output_config"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream}
	r.MaxTokens, r.Schema = in.MaxTokens, in.Output.Format.Schema
	r.ToolChoice = readChoice(in.Choice.Type, in.Choice.Name)
	r.add(r.message(llm.System, in.System))
	for _, m := range in.Messages {
		m.Content.addTo(&r, role(m.Role))
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
		r.noteKind(t.Name, t.Type)
	}
	return r, nil
}

// DefaultLimit is sent when a request has no limit on tokens, since Messages needs one.
const DefaultLimit = 32000

func (f messages) request(r Request) (string, object) {
	history := f.history(r.Messages)
	body := object{"model": r.Model, "max_tokens": cmp.Or(r.MaxTokens, DefaultLimit), "messages": history}
	var system, tools []object
	for _, text := range r.Texts(llm.System) {
		system = append(system, textBlock(text))
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": Schema(t)})
	}
	if r.Cache {
		markForCache(tools)
		markForCache(system)
	}
	if r.Cache && tools != nil && len(history) > 0 { // the next turn sends all of this one again
		markForCache(history[len(history)-1]["content"].([]object))
	}
	if system != nil {
		body["system"] = system
	}
	if tools != nil {
		body["tools"] = tools
	}
	switch {
	case tools == nil:
	case r.ToolChoice == llm.NoTool:
		body["tool_choice"] = object{"type": "none"}
	case r.ToolChoice == llm.AnyTool:
		body["tool_choice"] = object{"type": "any"}
	case r.Forced():
		body["tool_choice"] = object{"type": "tool", "name": r.ToolChoice}
	}
	if r.Schema != nil {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": r.Schema}}
	}
	if r.Stream {
		body["stream"] = true
	}
	return "/v1/messages", body
}

func (f messages) history(all []llm.Message) []object {
	list := []object{}
	var results []object
	for i, m := range all {
		switch m.Role {
		case llm.System:
		case llm.Result:
			// The results of one turn have to come in one message.
			results = append(results, f.result(m))
			if i == len(all)-1 || all[i+1].Role != llm.Result {
				list = append(list, object{"role": llm.User, "content": results})
				results = nil
			}
		default:
			if blocks := f.blocks(m); len(blocks) > 0 { // the API refuses an empty message
				list = append(list, object{"role": m.Role, "content": blocks})
			}
		}
	}
	return list
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func (f messages) result(m llm.Message) object {
	result := object{"type": "tool_result", "tool_use_id": m.CallID}
	if m.Failed {
		result["is_error"] = true
	}
	if blocks := f.blocks(m); len(blocks) > 0 {
		result["content"] = blocks
	}
	return result
}

// blocks writes the content of a message. A turn with signed reasoning is given
// back as it came, since that has to stand unchanged and in its place.
func (messages) blocks(m llm.Message) []object {
	var original []object
	if json.Unmarshal(m.Opaque, &original) != nil {
		original = []object{textBlock(m.Text)}
	}
	list, calls := []object{}, m.Calls
	addCall := func() {
		list = append(list, object{"type": "tool_use", "id": calls[0].ID, "name": calls[0].Name, "input": embedded(calls[0].Arguments)})
		calls = calls[1:]
	}
	for _, block := range original {
		text, _ := block["text"].(string)
		switch {
		case block["type"] == "thinking", block["type"] == "redacted_thinking":
			list = append(list, block)
		case block["type"] == "text" && strings.TrimSpace(text) != "":
			list = append(list, textBlock(text))
		case block["type"] == "tool_use" && len(calls) > 0:
			addCall()
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	for _, file := range m.Media {
		kind := "document"
		if isImage(file) {
			kind = "image"
		}
		source := object{"type": "base64", "media_type": file.Type, "data": file.Data}
		list = append(list, object{"type": kind, "source": source})
	}
	return list
}
