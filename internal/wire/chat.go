package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/llm"
)

// chat is OpenAI's Chat Completions format.
type chat struct{}

func (f chat) readRequest(r *Request, body value) {
	r.MaxTokens = max(number(body, "max_tokens"), number(body, "max_completion_tokens"))
	r.Schema, r.ToolChoice = schema(body, "response_format.json_schema.schema"), toolChoice(body)
	for _, message := range body.Get("messages").Array() {
		m := r.message(roleOf(message), message.Get("content").Array())
		if m.Role == llm.Result {
			m.CallID = text(message, "tool_call_id")
		} else {
			m.Text, m.Calls = join(m.Text, text(message, "refusal")), f.calls(message)
		}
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

// ChatTool describes a tool as Chat does, and Ollama's own API.
func ChatTool(t llm.Tool) map[string]any { return object{"type": "function", "function": declare(t)} }

func (f chat) request(r Request) (string, object) {
	body, tools := object{"messages": f.history(r)}, slice.Map(r.Tools, ChatTool)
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

var chatStops = map[llm.Stop]string{
	llm.StopEnd: "stop", llm.StopCalls: "tool_calls", llm.StopTruncated: "length", llm.StopRefused: "content_filter",
}

// chatDone stands for the last event of a stream, which is not JSON.
var chatDone = value{Type: gjson.String, Str: "[DONE]"}

func (f chat) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"id": newID("chatcmpl-"), "object": "chat.completion", "created": time.Now().Unix(), "model": r.Model,
		"choices": []object{{"index": 0, "message": f.message(r, reply.Message()), "finish_reason": chatStops[reply.Stop]}},
		"usage": object{
			"prompt_tokens": u.InputTokens, "prompt_tokens_details": cacheCounts(u),
			"completion_tokens": u.OutputTokens, "total_tokens": u.InputTokens + u.OutputTokens,
		},
	}
}

// cacheCounts are the details of the input's tokens in Chat and Responses.
func cacheCounts(u llm.Usage) object {
	return object{"cached_tokens": u.CachedTokens, "cache_write_tokens": u.CacheWriteTokens}
}

func (f chat) events(r Request, reply llm.Reply) []string {
	delta := f.message(r, reply.Message())
	for i := range reply.Calls {
		delta["tool_calls"].([]object)[i]["index"] = i
	}
	last := with(f.reply(r, reply), object{"object": "chat.completion.chunk"})
	last["choices"] = []object{{"index": 0, "delta": object{}, "finish_reason": chatStops[reply.Stop]}}
	start := with(last, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": nil}}})
	delete(start, "usage")
	return []string{event("", start), event("", last), "data: [DONE]\n\n"}
}

// note reads the usage and the reason for stopping, where a reply or a chunk has them. It returns the text.
func (chat) note(reply *Response, chunk, message value) string {
	if u := chunk.Get("usage"); u.IsObject() {
		input := number(u, "prompt_tokens")
		reply.Usage = llm.Usage{
			InputTokens: input,
			// Gemini counts the reasoning only in the total, and DeepSeek has its own name for what was cached.
			OutputTokens:     max(number(u, "completion_tokens"), number(u, "total_tokens")-input),
			CachedTokens:     max(number(u, "prompt_tokens_details.cached_tokens"), number(u, "prompt_cache_hit_tokens")),
			CacheWriteTokens: number(u, "prompt_tokens_details.cache_write_tokens"),
		}
	}
	answer, refused := said(message.Get("content"))
	finish := Reason(text(chunk, "choices.0.finish_reason"))
	native := Reason(text(chunk, "choices.0.native_finish_reason")) // OpenRouter's, from the service behind it
	switch {
	case refused || reply.Reason == "refusal" || text(message, "refusal") != "":
		reply.Reason = "refusal"
	case finish == "stop" && native.Stop() != "" && native.Stop() != llm.StopEnd:
		reply.Reason = native
	case finish != "":
		reply.Reason = finish
	}
	return answer
}

func (f chat) readReply(body value) (reply Response, finished bool) {
	message := body.Get("choices.0.message")
	reply.Text = f.note(&reply, body, message)
	reply.Calls, reply.Opaque = f.calls(message), f.opaque(message)
	return reply, body.Get("choices.0").IsObject()
}

// opaque returns a message that holds reasoning as it came, and otherwise nil.
func (chat) opaque(message value) []byte {
	holds := func(path string) bool { return message.Get(path).Type != gjson.Null }
	if holds(thinkingPart) || holds(signedCall) || slices.ContainsFunc(reasoningKeys, holds) {
		return []byte(message.Raw)
	}
	return nil
}

func (f chat) readEvents(events []value) (reply Response, finished bool) {
	var answer, reasoning strings.Builder
	var arguments [][]byte
	var extras []object
	places := map[int]int{} // of each index among the calls
	for _, chunk := range events {
		if chunk.Str == chatDone.Str {
			finished = true
			break
		}
		delta := chunk.Get("choices.0.delta")
		finished = chunk.Exists() && (finished || text(chunk, "choices.0.finish_reason") != "")
		answer.WriteString(f.note(&reply, chunk, delta))
		reasoning.WriteString(text(delta, "reasoning_content"))
		for _, piece := range delta.Get("tool_calls").Array() {
			at, started := places[number(piece, "index")]
			// Some servers give every call the index 0, so a new ID also starts a call.
			if id := text(piece, "id"); !started || id != "" && id != reply.Calls[at].ID {
				at = len(reply.Calls)
				places[number(piece, "index")] = at
				reply.Calls = append(reply.Calls, llm.Call{ID: id})
				arguments, extras = append(arguments, nil), append(extras, object{})
			}
			reply.Calls[at].Name = cmp.Or(reply.Calls[at].Name, text(piece, "function.name"))
			arguments[at] = append(arguments[at], text(piece, "function.arguments")...)
			if extra := piece.Get("extra_content").Value(); extra != nil {
				extras[at]["extra_content"] = extra
			}
		}
	}
	for i := range reply.Calls {
		reply.Calls[i].Arguments = string(arguments[i])
	}
	message := object{"tool_calls": extras}
	if reasoning.Len() > 0 {
		message["reasoning_content"] = reasoning.String()
	}
	reply.Text, reply.Opaque = answer.String(), f.opaque(parse(rawjson.Of(message)))
	return reply, finished
}
