package wire

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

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
