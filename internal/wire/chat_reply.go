package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

var chatStops = map[llm.Stop]string{
	llm.StopEnd: "stop", llm.StopCalls: "tool_calls", llm.StopTruncated: "length", llm.StopRefused: "content_filter",
}

func (f chat) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"id": newID("chatcmpl-"), "object": "chat.completion", "created": time.Now().Unix(), "model": r.Model,
		"choices": []object{{"index": 0, "message": f.message(reply.Message(), false), "finish_reason": chatStops[stopOf(reply)]}},
		"usage": object{
			"prompt_tokens": u.InputTokens, "prompt_tokens_details": cacheCounts{u.CachedTokens, u.CacheWriteTokens},
			"completion_tokens": u.OutputTokens, "total_tokens": u.InputTokens + u.OutputTokens,
		},
	}
}

func (f chat) events(r Request, reply llm.Reply) []event {
	chunk := f.reply(r, reply)
	chunk["object"] = "chat.completion.chunk"
	chunk["choices"] = []object{{"index": 0, "delta": object{}, "finish_reason": chatStops[stopOf(reply)]}}
	last := rawjson.Of(chunk)
	delete(chunk, "usage")
	chunk["choices"] = []object{{"index": 0, "delta": f.message(reply.Message(), true), "finish_reason": nil}}
	return []event{{data: rawjson.Of(chunk)}, {data: last}, {data: []byte("[DONE]")}}
}

// chatReply is a whole reply or one chunk of a stream.
type chatReply struct {
	Choices []struct {
		Message, Delta chatMessage
		Finish         Reason `json:"finish_reason"`
		Native         Reason `json:"native_finish_reason"` // OpenRouter's, from the service behind it
	}
	Usage *struct {
		Prompt     int         `json:"prompt_tokens"`
		Completion int         `json:"completion_tokens"`
		Total      int         `json:"total_tokens"`
		Cache      cacheCounts `json:"prompt_tokens_details"`
		Hits       int         `json:"prompt_cache_hit_tokens"` // DeepSeek
	}
}

// cacheCounts are the details of the input's tokens in Chat and Responses.
type cacheCounts struct {
	Read    int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens,omitempty"`
}

// note copies the usage and the reason for stopping, where there are any.
func (c chatReply) note(reply *Response) {
	if u := c.Usage; u != nil {
		// Gemini counts the reasoning only in the total.
		reply.Usage = llm.Usage{InputTokens: u.Prompt, OutputTokens: max(u.Completion, u.Total-u.Prompt)}
		reply.Usage.CachedTokens, reply.Usage.CacheWriteTokens = max(u.Cache.Read, u.Hits), u.Cache.Written
	}
	if len(c.Choices) == 0 || reply.Reason == "refusal" {
		return
	}
	choice := c.Choices[0]
	_, refusal := choice.Message.Content.said()
	native := choice.Native.Stop()
	switch {
	case refusal+choice.Message.Refusal+choice.Delta.Refusal != "":
		reply.Reason = "refusal"
	case choice.Finish == "stop" && native != "" && native != llm.StopEnd:
		reply.Reason = choice.Native
	case choice.Finish != "":
		reply.Reason = choice.Finish
	}
}

func (chat) readReply(body []byte) (Response, error) {
	var c chatReply
	var kept struct {
		Choices []struct{ Message chatReasoning }
	}
	if err := cmp.Or(json.Unmarshal(body, &c), json.Unmarshal(body, &kept)); err != nil {
		return Response{}, err
	}
	if len(c.Choices) == 0 {
		return Response{}, errors.New("it holds no completion")
	}
	var reply Response
	message := c.Choices[0].Message
	reply.Text, _ = message.Content.said()
	reasoning := kept.Choices[0].Message
	if !slices.ContainsFunc(message.Content, func(p part) bool { return p.Type == "thinking" }) {
		reasoning.Parts = nil
	}
	reply.Calls, reply.Opaque = message.calls(), reasoning.opaque()
	c.note(&reply)
	return reply, nil
}

func (chat) readEvents(events [][]byte) (Response, error) {
	var reply Response
	var turn chatTurn
	finished := false
	for _, data := range events {
		if string(data) == "[DONE]" {
			finished = true
			break
		}
		var c chatReply
		if err := json.Unmarshal(data, &c); err != nil {
			return Response{}, err
		}
		c.note(&reply)
		if len(c.Choices) > 0 {
			turn.add(c.Choices[0].Delta)
			finished = finished || c.Choices[0].Finish != ""
		}
	}
	reply.Text = turn.text.String()
	var reasoning chatReasoning
	if turn.reasoning.Len() > 0 {
		reasoning.Content = turn.reasoning.String()
	}
	for _, call := range turn.calls {
		reply.Calls = append(reply.Calls, llm.Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
		reasoning.Calls = append(reasoning.Calls, call.chatExtra)
	}
	reply.Opaque = reasoning.opaque()
	if !finished {
		return reply, errUnfinished
	}
	return reply, nil
}

// chatTurn gathers the pieces of a streamed message.
type chatTurn struct {
	text, reasoning strings.Builder
	calls           []*chatCall
	byIndex         map[int]*chatCall
}

type chatCall struct {
	chatExtra
	id, name  string
	arguments strings.Builder
}

func (t *chatTurn) add(delta chatMessage) {
	text, _ := delta.Content.said()
	t.text.WriteString(text)
	t.reasoning.WriteString(rawText(delta.Reasoning))
	if t.byIndex == nil {
		t.byIndex = map[int]*chatCall{}
	}
	for _, piece := range delta.Calls {
		call := t.byIndex[piece.Index]
		// Some servers give every call the index 0, so a new ID also starts a call.
		if call == nil || piece.ID != "" && piece.ID != call.id {
			call = &chatCall{id: piece.ID}
			t.calls, t.byIndex[piece.Index] = append(t.calls, call), call
		}
		if piece.Extra != nil {
			call.Extra = piece.Extra
		}
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.arguments.WriteString(rawText(piece.Function.Arguments))
	}
}
