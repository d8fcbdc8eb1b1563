package wire

import (
	"cmp"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/llm"
)

// messages is Anthropic's Messages format.
type messages struct{}

func (f messages) readRequest(r *Request, body value) {
	r.MaxTokens, r.Schema = number(body, "max_tokens"), schema(body, "output_config.format.schema")
	r.ToolChoice = toolChoice(body)
	r.add(r.message(llm.System, body.Get("system").Array()))
	for _, message := range body.Get("messages").Array() {
		var rest []value
		var calls []llm.Call
		for _, block := range partsOf(message.Get("content")) {
			switch text(block, "type") {
			case "tool_use":
				calls = append(calls, f.call(block))
			case "tool_result":
				result := r.message(llm.Result, block.Get("content").Array())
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
	system := slice.Map(r.Texts(llm.System), textBlock)
	tools := slice.Map(r.Tools, func(t llm.Tool) object {
		return object{"name": t.Name, "description": t.Description, "input_schema": declare(t)["parameters"]}
	})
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

var messagesStops = map[llm.Stop]string{
	llm.StopEnd: "end_turn", llm.StopCalls: "tool_use", llm.StopTruncated: "max_tokens", llm.StopRefused: "refusal",
}

func (f messages) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"id": newID("msg_"), "type": "message", "role": llm.Assistant, "model": r.Model,
		"content": f.blocks(reply.Message()), "stop_reason": messagesStops[reply.Stop], "stop_sequence": nil,
		"usage": object{
			"input_tokens": u.InputTokens - u.CachedTokens - u.CacheWriteTokens, "output_tokens": u.OutputTokens,
			"cache_creation_input_tokens": u.CacheWriteTokens, "cache_read_input_tokens": u.CachedTokens,
		},
	}
}

func (f messages) events(r Request, reply llm.Reply) []string {
	start := f.reply(r, llm.Reply{Usage: reply.Usage.Sub(llm.Usage{OutputTokens: reply.Usage.OutputTokens})})
	start["stop_reason"] = nil
	events := []string{event("message_start", object{"message": start})}
	index := 0
	add := func(empty, delta object) {
		events = append(events,
			event("content_block_start", object{"index": index, "content_block": empty}),
			event("content_block_delta", object{"index": index, "delta": delta}),
			event("content_block_stop", object{"index": index}))
		index++
	}
	if reply.Text != "" {
		add(textBlock(""), object{"type": "text_delta", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		add(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": call.Arguments})
	}
	return append(events,
		event("message_delta", object{
			"delta": object{"stop_reason": messagesStops[reply.Stop], "stop_sequence": nil},
			"usage": object{"output_tokens": reply.Usage.OutputTokens},
		}),
		event("message_stop", object{}))
}

func (f messages) readReply(body value) (Response, bool) {
	reply := f.response(partsOf(body.Get("content")), nil, body.Get("usage").Map())
	reply.Reason = Reason(text(body, "stop_reason"))
	if body.Get(`content.#(type%"*thinking")`).Exists() {
		reply.Opaque = []byte(body.Get("content").Raw)
	}
	return reply, reply.Reason != ""
}

func (f messages) readEvents(events []value) (reply Response, finished bool) {
	var blocks []value
	var reason Reason
	ended := 0              // how many of the blocks are whole
	places := map[int]int{} // of each index among the blocks
	streamed, counts := map[int][]byte{}, map[string]value{}
	for _, e := range events {
		// Later counts replace earlier ones, and leave out those that did not change.
		for name, count := range first(e, "usage", "message.usage").Map() {
			if count.Value() != nil {
				counts[name] = count
			}
		}
		at, started := places[number(e, "index")]
		switch kind := text(e, "type"); {
		case kind == "content_block_start":
			places[number(e, "index")] = len(blocks)
			blocks = append(blocks, e.Get("content_block"))
		case kind == "content_block_delta" && started:
			streamed[at] = append(streamed[at], text(e, "delta.text", "delta.partial_json")...)
		case kind == "content_block_stop":
			ended = len(blocks)
		case kind == "message_delta":
			reason = Reason(text(e, "delta.stop_reason"))
		case kind == "message_stop":
			ended, finished = len(blocks), true
		}
	}
	reply = f.response(blocks[:ended], streamed, counts)
	reply.Reason = reason
	return reply, finished
}

// response reads the blocks of a reply, each with the text or the arguments that were streamed for it.
func (f messages) response(blocks []value, streamed map[int][]byte, counts map[string]value) (reply Response) {
	var answer strings.Builder
	for i, block := range blocks {
		switch text(block, "type") {
		case "text":
			answer.WriteString(text(block, "text") + string(streamed[i]))
		case "tool_use":
			call := f.call(block)
			call.Arguments = cmp.Or(string(streamed[i]), call.Arguments)
			reply.Calls = append(reply.Calls, call)
		}
	}
	count := func(name string) int { return int(counts[name].Int()) }
	read, written := count("cache_read_input_tokens"), count("cache_creation_input_tokens")
	reply.Text, reply.Usage = answer.String(), llm.Usage{
		InputTokens: count("input_tokens") + read + written, OutputTokens: count("output_tokens"),
		CachedTokens: read, CacheWriteTokens: written,
	}
	return reply
}
