package wire

import (
	"cmp"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// messages is Anthropic's Messages format.
type messages struct{}

func (f messages) readRequest(r *Request, body value) {
	r.MaxTokens, r.Schema = number(body, "max_tokens"), schema(body, "output_config.format.schema")
	r.ToolChoice = toolChoice(body)
	r.add(r.message(llm.System, partsOf(body.Get("system"))))
	for _, message := range body.Get("messages").Array() {
		var rest []value
		var calls []llm.Call
		for _, block := range partsOf(message.Get("content")) {
			switch text(block, "type") {
			case "tool_use":
				calls = append(calls, f.call(block))
			case "tool_result":
				result := r.message(llm.Result, partsOf(block.Get("content")))
				result.CallID, result.Failed = text(block, "tool_use_id"), block.Get("is_error").Bool()
				r.add(result)
			default:
				rest = append(rest, block)
			}
		}
		m := r.message(roleOf(message), rest)
		m.Calls = calls
		r.add(m)
	}
	for _, tool := range body.Get("tools").Array() {
		r.addTool(tool, "")
	}
}

func (messages) call(block value) llm.Call {
	return llm.Call{ID: text(block, "id"), Name: text(block, "name"), Arguments: text(block, "input")}
}

// DefaultLimit is sent when a request has no limit on tokens, since Messages needs one.
const DefaultLimit = 32000

func (f messages) request(r Request) (string, object) {
	history := f.history(r.Messages)
	body := object{"max_tokens": cmp.Or(r.MaxTokens, DefaultLimit), "messages": history}
	var system, tools []object
	for _, text := range r.Texts(llm.System) {
		system = append(system, textBlock(text))
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": Declare(t)["parameters"]})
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
	r.setTools(body, tools, object{"type": "none"}, object{"type": "any"}, object{"type": "tool", "name": r.ToolChoice})
	if r.Schema != nil {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": r.Schema}}
	}
	return "/v1/messages", body
}

func (f messages) history(all []llm.Message) []object {
	list := []object{}
	var results []object
	for i, m := range all {
		blocks := f.blocks(m)
		switch {
		case m.Role == llm.Result:
			result := object{"type": "tool_result", "tool_use_id": m.CallID}
			if m.Failed {
				result["is_error"] = true
			}
			if len(blocks) > 0 {
				result["content"] = blocks
			}
			// The results of one turn have to come in one message.
			results = append(results, result)
			if i == len(all)-1 || all[i+1].Role != llm.Result {
				list, results = append(list, object{"role": llm.User, "content": results}), nil
			}
		case m.Role != llm.System && len(blocks) > 0: // the API refuses an empty message
			list = append(list, object{"role": m.Role, "content": blocks})
		}
	}
	return list
}

// blocks writes the content of a message.
func (messages) blocks(m llm.Message) []object {
	parts := inOrder(m, textBlock(m.Text), "tool_use", func(_ object, call llm.Call) object {
		return object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": embedded(call.Arguments)}
	})
	list := []object{}
	for _, block := range parts {
		switch text, _ := block["text"].(string); block["type"] {
		case "tool_use", "thinking", "redacted_thinking":
			list = append(list, block)
		case "text":
			if strings.TrimSpace(text) != "" {
				list = append(list, textBlock(text))
			}
		}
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
