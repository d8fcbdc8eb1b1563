package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"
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
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func (m chatMessage) neutral() Message {
	out := Message{Role: role(m.Role), Text: join(string(m.Content), m.Refusal), CallID: m.CallID}
	for _, call := range m.Calls {
		out.Calls = append(out.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: rawText(call.Function.Arguments)})
	}
	return out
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
		Choice json.RawMessage `json:"tool_choice"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Model: in.Model, Stream: in.Stream, Forced: namesOneTool(in.Choice)}
	for _, m := range in.Messages {
		r.add(m.neutral())
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, Tool{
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
	list, tools := []object{}, []object{}
	for _, m := range r.Messages {
		list = append(list, f.message(m))
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.schema()}})
	}
	return "/v1/chat/completions", object{"model": r.Model, "stream": r.Stream, "messages": list, "tools": tools}
}

func (chat) message(m Message) object {
	out := object{"role": m.Role, "content": m.Text}
	if m.Role == Result {
		out["tool_call_id"] = m.CallID
	}
	var calls []object
	for i, call := range m.Calls {
		calls = append(calls, object{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}})
	}
	if calls != nil {
		out["tool_calls"] = calls
	}
	return out
}

var chatStops = map[Stop]string{StopEnd: "stop", StopCalls: "tool_calls", StopLength: "length", StopRefused: "content_filter"}

func (f chat) reply(r Request, reply Reply) object {
	u := reply.Usage
	return object{
		"id": newID("chatcmpl-"), "object": "chat.completion", "created": time.Now().Unix(), "model": r.Model,
		"choices": []object{{"index": 0, "message": f.message(reply.Message()), "finish_reason": chatStops[reply.stop()]}},
		"usage":   object{"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output},
	}
}

func (f chat) events(r Request, reply Reply) []event {
	chunk := f.reply(r, reply)
	chunk["object"] = "chat.completion.chunk"
	chunk["choices"] = []object{{"index": 0, "delta": object{}, "finish_reason": chatStops[reply.stop()]}}
	last := marshal(chunk)
	delete(chunk, "usage")
	chunk["choices"] = []object{{"index": 0, "delta": f.message(reply.Message()), "finish_reason": nil}}
	return []event{{data: marshal(chunk)}, {data: last}, {data: []byte("[DONE]")}}
}

// chatReply is a whole reply or one chunk of a stream.
type chatReply struct {
	Choices []struct {
		Message, Delta chatMessage
		Finish         string `json:"finish_reason"`
	}
	Usage *struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
}

// note copies the usage and the reason for stopping, where there are any.
func (c chatReply) note(reply *Reply) {
	if c.Usage != nil {
		reply.Usage = Usage(*c.Usage)
	}
	if len(c.Choices) == 0 {
		return
	}
	choice := c.Choices[0]
	switch {
	case choice.Finish == "content_filter", choice.Message.Refusal+choice.Delta.Refusal != "":
		reply.Stop = StopRefused
	case choice.Finish == "length":
		reply.Stop = StopLength
	}
}

func (chat) readReply(body []byte) (Reply, error) {
	var c chatReply
	if err := json.Unmarshal(body, &c); err != nil {
		return Reply{}, err
	}
	if len(c.Choices) == 0 {
		return Reply{}, errors.New("the reply has no choices")
	}
	turn := c.Choices[0].Message.neutral()
	reply := Reply{Text: turn.Text, Calls: turn.Calls}
	c.note(&reply)
	return reply, nil
}

func (chat) readEvents(events [][]byte) (Reply, error) {
	var reply Reply
	var turn chatTurn
	finished := false
	for _, data := range events {
		if string(data) == "[DONE]" {
			finished = true
			break
		}
		var c chatReply
		if err := json.Unmarshal(data, &c); err != nil {
			return Reply{}, err
		}
		c.note(&reply)
		if len(c.Choices) > 0 {
			turn.add(c.Choices[0].Delta)
			finished = finished || c.Choices[0].Finish != ""
		}
	}
	if !finished {
		return Reply{}, errUnfinished
	}
	reply.Text = turn.text.String()
	for _, call := range turn.calls {
		reply.Calls = append(reply.Calls, Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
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
	t.text.WriteString(string(delta.Content) + delta.Refusal)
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
