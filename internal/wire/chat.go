package wire

import (
	"encoding/json"

	"github.com/skilltck/conformance/llm"
)

// chat is OpenAI's Chat Completions format.
type chat struct{}

func (f chat) readRequest(r *Request, body value) {
	r.MaxTokens = max(number(body, "max_tokens"), number(body, "max_completion_tokens"))
	r.Schema, r.ToolChoice = schema(body, "response_format.json_schema.schema"), toolChoice(body)
	for _, message := range body.Get("messages").Array() {
		m := r.message(roleOf(message), partsOf(message.Get("content")))
		m.Text, m.CallID = join(m.Text, text(message, "refusal")), text(message, "tool_call_id")
		m.Calls = f.calls(message)
		r.add(m)
	}
	for _, tool := range body.Get("tools").Array() {
		r.addTool(first(tool, "function", "custom"), "")
	}
}

// calls reads the calls of a message. Some servers send the arguments as an object, in place of its text.
func (chat) calls(message value) (calls []llm.Call) {
	for _, call := range message.Get("tool_calls").Array() {
		name, arguments := text(call, "function.name"), text(call, "function.arguments")
		calls = append(calls, llm.Call{ID: text(call, "id"), Name: name, Arguments: arguments})
	}
	return calls
}

func (f chat) request(r Request) (string, object) {
	var tools []object
	for _, t := range r.Tools {
		tools = append(tools, object{"type": "function", "function": Declare(t)})
	}
	body := object{"messages": f.history(r)}
	r.setTools(body, tools, "none", "required", object{"type": "function", "function": object{"name": r.ToolChoice}})
	switch {
	case r.MaxTokens > 0 && r.CompletionTokens:
		body["max_completion_tokens"] = r.MaxTokens
	case r.MaxTokens > 0:
		body["max_tokens"] = r.MaxTokens
	}
	if r.Schema != nil {
		format := object{"name": "reply", "schema": r.Schema, "strict": true}
		body["response_format"] = object{"type": "json_schema", "json_schema": format}
	}
	return "/v1/chat/completions", body
}

// history writes the messages. A result can hold only text, so its files follow the
// turn's results in a message of the user's.
func (f chat) history(r Request) (list []object) {
	var files []llm.Media
	for i, m := range r.Messages {
		last := i == len(r.Messages)-1
		if m.Role == llm.Result {
			files, m.Media = append(files, m.Media...), nil
		}
		out := f.message(r, m)
		marked := r.Cache && m.Text != "" && (m.Role == llm.System || last && len(r.Tools) > 0)
		if marked || len(m.Media) > 0 {
			out["content"] = f.parts(m, marked)
		}
		list = append(list, out)
		if len(files) > 0 && (last || r.Messages[i+1].Role != llm.Result) {
			list = append(list, object{"role": llm.User, "content": f.parts(llm.Message{Media: files}, false)})
			files = nil
		}
	}
	return list
}

func (chat) parts(m llm.Message, marked bool) (parts []object) {
	if m.Text != "" {
		parts = append(parts, textBlock(m.Text))
	}
	if marked {
		markForCache(parts)
	}
	for _, file := range m.Media {
		if isImage(file) {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(file)}})
		} else {
			parts = append(parts, object{"type": "file", "file": object{"filename": pdfName, "file_data": dataURL(file)}})
		}
	}
	return parts
}

// These are the places in a reply's message where a server keeps reasoning that it needs back.
const (
	thinkingPart = `content.#(type=="thinking")`  // Mistral
	signedCall   = `tool_calls.#.extra_content|0` // Gemini
)

// Ollama and vLLM; DeepSeek and llama.cpp; OpenRouter.
var reasoningKeys = []string{"reasoning", "reasoning_content", "reasoning_details"}

// message writes a message, with the reasoning of the one that it was read from. Where
// that has none and the server demands it, a turn with calls gets a stand-in.
func (chat) message(r Request, m llm.Message) object {
	original := parse(m.Opaque)
	out := object{"role": m.Role, "content": m.Text}
	if m.Role == llm.Result {
		out["tool_call_id"] = m.CallID
	}
	extras := original.Get("tool_calls").Array()
	var calls []object
	for i, call := range m.Calls {
		function := object{"name": call.Name, "arguments": call.Arguments}
		calls = append(calls, object{"id": call.ID, "type": "function", "function": function})
		if i < len(extras) && first(extras[i], "extra_content").Exists() {
			calls[i]["extra_content"] = extras[i].Get("extra_content").Value()
		} else if i == 0 && r.FillSignature {
			calls[i]["extra_content"] = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}
		}
	}
	if calls != nil {
		out["tool_calls"] = calls
	}
	if calls != nil && r.FillReasoning {
		out["reasoning_content"] = " "
	}
	for _, key := range reasoningKeys {
		if reasoning := original.Get(key).Value(); reasoning != nil {
			out[key] = reasoning
		}
	}
	if original.Get(thinkingPart).Exists() {
		out["content"] = json.RawMessage(original.Get("content").Raw)
	} else if calls != nil && m.Text == "" {
		out["content"] = nil
	}
	return out
}
