package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// messages is Anthropic's Messages format.
type messages struct{}

// block is one part of a message.
type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              content
}

// blocks is a message's content, which may also be one string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*b = blocks{{Type: "text", Text: rawText(data)}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(b))
}

// split returns the results among the blocks, and the rest as one message.
func (b blocks) split(r Role) (results []Message, rest Message) {
	rest.Role = r
	for _, part := range b {
		switch part.Type {
		case "tool_use":
			rest.Calls = append(rest.Calls, Call{ID: part.ID, Name: part.Name, Arguments: rawText(part.Input)})
		case "tool_result":
			results = append(results, Message{Role: Result, CallID: part.ToolUseID, Text: string(part.Content), Failed: part.IsError})
		default:
			rest.Text = join(rest.Text, cmp.Or(part.Text, note(part.Type)))
		}
	}
	return results, rest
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
			Name, Description string
			Schema            json.RawMessage `json:"input_schema"`
		}
		Choice struct{ Type string } `json:"tool_choice"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Model: in.Model, Stream: in.Stream, Forced: in.Choice.Type == "tool"}
	r.add(Message{Role: System, Text: string(in.System)})
	for _, m := range in.Messages {
		results, rest := m.Content.split(role(m.Role))
		for _, result := range results {
			r.add(result)
		}
		r.add(rest)
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return r, nil
}

func (f messages) request(r Request) (string, object) {
	system, list, tools := "", []object{}, []object{}
	for _, m := range r.Messages {
		switch m.Role {
		case System:
			system = join(system, m.Text)
		case Result:
			result := object{"type": "tool_result", "tool_use_id": m.CallID, "content": m.Text, "is_error": m.Failed}
			list = append(list, object{"role": User, "content": []object{result}})
		default:
			list = append(list, object{"role": m.Role, "content": f.blocks(m)})
		}
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.schema()})
	}
	return "/v1/messages", object{"model": r.Model, "stream": r.Stream, "max_tokens": 4096, "system": system, "messages": list, "tools": tools}
}

func (messages) blocks(m Message) []object {
	list := []object{}
	if m.Text != "" {
		list = append(list, object{"type": "text", "text": m.Text})
	}
	for _, call := range m.Calls {
		list = append(list, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": embedded(call.Arguments)})
	}
	return list
}

var messagesStops = map[Stop]string{StopEnd: "end_turn", StopCalls: "tool_use", StopLength: "max_tokens", StopRefused: "refusal"}

func (f messages) reply(r Request, reply Reply) object {
	return object{
		"id": newID("msg_"), "type": "message", "role": Assistant, "model": r.Model,
		"content": f.blocks(reply.Message()), "stop_reason": messagesStops[reply.stop()], "stop_sequence": nil,
		"usage": object{"input_tokens": reply.Usage.Input, "output_tokens": reply.Usage.Output},
	}
}

func (f messages) events(r Request, reply Reply) []event {
	start := f.reply(r, Reply{Usage: Usage{Input: reply.Usage.Input}})
	start["stop_reason"] = nil
	events := []event{typed("message_start", object{"message": start})}
	index := 0
	add := func(empty, delta object) {
		events = append(events,
			typed("content_block_start", object{"index": index, "content_block": empty}),
			typed("content_block_delta", object{"index": index, "delta": delta}),
			typed("content_block_stop", object{"index": index}))
		index++
	}
	if reply.Text != "" {
		add(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		add(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": call.Arguments})
	}
	return append(events,
		typed("message_delta", object{
			"delta": object{"stop_reason": messagesStops[reply.stop()], "stop_sequence": nil},
			"usage": object{"output_tokens": reply.Usage.Output},
		}),
		typed("message_stop", object{}))
}

// messagesReply is a whole reply, or one that events are filling in.
type messagesReply struct {
	Content blocks
	Stop    string `json:"stop_reason"`
	Usage   messagesUsage
}

type messagesUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (m messagesReply) neutral() Reply {
	_, turn := m.Content.split(Assistant)
	reply := Reply{Text: turn.Text, Calls: turn.Calls}
	reply.Usage = Usage{Input: m.Usage.Input + m.Usage.Written + m.Usage.Read, Output: m.Usage.Output}
	switch m.Stop {
	case "max_tokens", "model_context_window_exceeded":
		reply.Stop = StopLength
	case "refusal":
		reply.Stop = StopRefused
	}
	return reply
}

func (messages) readReply(body []byte) (Reply, error) {
	var m messagesReply
	if err := json.Unmarshal(body, &m); err != nil {
		return Reply{}, err
	}
	if m.Content == nil {
		return Reply{}, errors.New("the reply has no content")
	}
	return m.neutral(), nil
}

func (messages) readEvents(events [][]byte) (Reply, error) {
	var m messagesReply
	var pieces []*strings.Builder
	places := map[int]int{}
	for _, data := range events {
		// Later counts replace earlier ones, and leave out those that did not change.
		e := struct {
			Type    string
			Index   int
			Message struct{ Usage *messagesUsage }
			Block   block `json:"content_block"`
			Delta   struct {
				Text string
				JSON string `json:"partial_json"`
				Stop string `json:"stop_reason"`
			}
			Usage *messagesUsage
		}{Usage: &m.Usage}
		e.Message.Usage = &m.Usage
		if err := json.Unmarshal(data, &e); err != nil {
			return Reply{}, err
		}
		place, started := places[e.Index]
		switch {
		case e.Type == "content_block_start":
			places[e.Index] = len(m.Content)
			m.Content, pieces = append(m.Content, e.Block), append(pieces, new(strings.Builder))
		case e.Type == "content_block_delta" && started:
			pieces[place].WriteString(e.Delta.Text + e.Delta.JSON)
		case e.Type == "message_delta":
			m.Stop = e.Delta.Stop
		case e.Type == "message_stop":
			m.Content.fill(pieces)
			return m.neutral(), nil
		}
	}
	return Reply{}, errUnfinished
}

// fill gives each block the text or the arguments that were streamed for it.
func (b blocks) fill(pieces []*strings.Builder) {
	for i, piece := range pieces {
		if b[i].Type == "text" {
			b[i].Text += piece.String()
		} else if piece.Len() > 0 {
			b[i].Input = marshal(piece.String())
		}
	}
}
