package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

// chat is OpenAI's Chat Completions format.
type chat struct{}

// chatMessage is a message, or in a stream a piece of one.
type chatMessage struct {
	Role    string
	Content content
	Refusal string
	CallID  string `json:"tool_call_id"`
	Calls   []struct {
		Index    int
		ID       string
		Function struct {
			Name      string
			Arguments json.RawMessage // some servers send an object in place of its text
		}
	} `json:"tool_calls"`
}

func (m chatMessage) calls() (calls []llm.Call) {
	for _, call := range m.Calls {
		calls = append(calls, llm.Call{ID: call.ID, Name: call.Function.Name, Arguments: rawText(call.Function.Arguments)})
	}
	return calls
}

// chatReasoning is the part of a reply's message that its server needs back with the calls.
type chatReasoning struct {
	Reasoning any `json:"reasoning,omitempty"`         // Ollama, vLLM
	Content   any `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	Details   any `json:"reasoning_details,omitempty"` // OpenRouter
	Calls     []struct {
		Extra any `json:"extra_content,omitempty"` // Gemini's signature
	} `json:"tool_calls,omitempty"`
}

// opaque returns the reasoning as JSON, or nil if there is none.
func (r chatReasoning) opaque() json.RawMessage {
	found := r.Reasoning != nil || r.Content != nil || r.Details != nil
	for _, call := range r.Calls {
		found = found || call.Extra != nil
	}
	if !found {
		return nil
	}
	return rawjson.Of(r)
}

func (chat) readRequest(body []byte) (Request, error) {
	var in struct {
		Model    string
		Stream   bool
		Messages []chatMessage
		Tools    []struct {
			Function, Custom struct {
				Name, Description string
				Parameters        json.RawMessage
			}
		}
		Choice           json.RawMessage `json:"tool_choice"`
		MaxTokens        int             `json:"max_tokens"`
		CompletionTokens int             `json:"max_completion_tokens"`
		Format           struct {
			JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream, Forced: namesOneTool(in.Choice)}
	r.MaxTokens, r.Schema = max(in.MaxTokens, in.CompletionTokens), in.Format.JSONSchema.Schema
	for _, m := range in.Messages {
		r.add(llm.Message{Role: role(m.Role), Text: join(m.Content.sent(), m.Refusal), CallID: m.CallID, Calls: m.calls()})
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, llm.Tool{
			Name:        cmp.Or(t.Function.Name, t.Custom.Name),
			Description: cmp.Or(t.Function.Description, t.Custom.Description),
			Schema:      t.Function.Parameters,
		})
	}
	return r, nil
}

// namesOneTool reads the tool_choice of Chat and Responses.
func namesOneTool(choice json.RawMessage) bool {
	var c struct{ Type string }
	return json.Unmarshal(choice, &c) == nil && (c.Type == "function" || c.Type == "custom")
}

func (f chat) request(r Request) (string, object) {
	var list, tools []object
	for _, m := range r.Messages {
		list = append(list, f.message(m, false))
	}
	for _, t := range r.Tools {
		function := object{"name": t.Name, "description": t.Description, "parameters": Schema(t)}
		tools = append(tools, object{"type": "function", "function": function})
	}
	body := object{"model": r.Model, "messages": list}
	if tools != nil {
		body["tools"] = tools
	}
	switch {
	case r.MaxTokens > 0 && r.CompletionTokens:
		body["max_completion_tokens"] = r.MaxTokens
	case r.MaxTokens > 0:
		body["max_tokens"] = r.MaxTokens
	}
	if r.Temperature != 0 {
		body["temperature"] = r.Temperature
	}
	if r.Schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": r.Schema, "strict": true}}
	}
	if r.Stream {
		body["stream"] = true
	}
	return "/v1/chat/completions", body
}

// message writes a message. In a stream each call also has its index.
func (chat) message(m llm.Message, streamed bool) object {
	var reasoning chatReasoning
	out := object{}
	if m.Opaque != nil {
		_ = json.Unmarshal(m.Opaque, &reasoning) // readReply wrote it
		_ = json.Unmarshal(m.Opaque, &out)
	}
	out["role"], out["content"] = m.Role, m.Text
	if m.Role == llm.Result {
		out["tool_call_id"] = m.CallID
	}
	var calls []object
	for i, call := range m.Calls {
		written := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
		if streamed {
			written["index"] = i
		}
		if i < len(reasoning.Calls) && reasoning.Calls[i].Extra != nil {
			written["extra_content"] = reasoning.Calls[i].Extra
		}
		calls = append(calls, written)
	}
	if calls != nil {
		out["tool_calls"] = calls
	}
	if calls != nil && m.Text == "" {
		out["content"] = nil
	}
	return out
}

var chatStops = map[llm.Stop]string{llm.StopEnd: "stop", llm.StopCalls: "tool_calls", llm.StopTruncated: "length", llm.StopRefused: "content_filter"}

func (f chat) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"id": newID("chatcmpl-"), "object": "chat.completion", "created": time.Now().Unix(), "model": r.Model,
		"choices": []object{{"index": 0, "message": f.message(reply.Message(), false), "finish_reason": chatStops[stopOf(reply)]}},
		"usage":   object{"prompt_tokens": u.InputTokens, "completion_tokens": u.OutputTokens, "total_tokens": u.InputTokens + u.OutputTokens},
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
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	}
}

// note copies the usage and the reason for stopping, where there are any.
func (c chatReply) note(reply *Response) {
	if u := c.Usage; u != nil {
		// Gemini counts the reasoning only in the total.
		reply.Usage = llm.Usage{InputTokens: u.Prompt, OutputTokens: max(u.Completion, u.Total-u.Prompt)}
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
	reply.Calls, reply.Opaque = message.calls(), kept.Choices[0].Message.opaque()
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
	if !finished {
		return Response{}, errUnfinished
	}
	reply.Text = turn.text.String()
	for _, call := range turn.calls {
		reply.Calls = append(reply.Calls, llm.Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	return reply, nil
}

// chatTurn gathers the pieces of a streamed message.
type chatTurn struct {
	text    strings.Builder
	calls   []*chatCall
	byIndex map[int]*chatCall
}

type chatCall struct {
	id, name  string
	arguments strings.Builder
}

func (t *chatTurn) add(delta chatMessage) {
	text, _ := delta.Content.said()
	t.text.WriteString(text)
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
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.arguments.WriteString(rawText(piece.Function.Arguments))
	}
}
