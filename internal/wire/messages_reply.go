package wire

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

var messagesStops = map[llm.Stop]string{
	llm.StopEnd: "end_turn", llm.StopCalls: "tool_use", llm.StopTruncated: "max_tokens", llm.StopRefused: "refusal",
}

func (f messages) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"id": newID("msg_"), "type": "message", "role": llm.Assistant, "model": r.Model,
		"content": f.blocks(reply.Message()), "stop_reason": messagesStops[stopOf(reply)], "stop_sequence": nil,
		"usage": messagesUsage{
			Input:   u.InputTokens - u.CachedTokens - u.CacheWriteTokens,
			Written: u.CacheWriteTokens, Read: u.CachedTokens, Output: u.OutputTokens,
		},
	}
}

func (f messages) events(r Request, reply llm.Reply) []event {
	start := f.reply(r, llm.Reply{Usage: reply.Usage.Sub(llm.Usage{OutputTokens: reply.Usage.OutputTokens})})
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
			"delta": object{"stop_reason": messagesStops[stopOf(reply)], "stop_sequence": nil},
			"usage": object{"output_tokens": reply.Usage.OutputTokens},
		}),
		typed("message_stop", object{}))
}

// messagesReply is a whole reply, or one that events are filling in.
type messagesReply struct {
	Content blocks
	Stop    Reason `json:"stop_reason"`
	Usage   messagesUsage
}

type messagesUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (m messagesReply) neutral() Response {
	reply := Response{Reason: m.Stop}
	reply.Usage = llm.Usage{
		InputTokens: m.Usage.Input + m.Usage.Written + m.Usage.Read, OutputTokens: m.Usage.Output,
		CachedTokens: m.Usage.Read, CacheWriteTokens: m.Usage.Written,
	}
	var text strings.Builder
	for _, block := range m.Content {
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
		case "tool_use":
			reply.Calls = append(reply.Calls, block.call())
		}
	}
	reply.Text = text.String()
	return reply
}

func (messages) readReply(body []byte) (Response, error) {
	var m messagesReply
	if err := json.Unmarshal(body, &m); err != nil {
		return Response{}, err
	}
	if m.Stop == "" {
		return Response{}, errors.New("it holds no finished message")
	}
	reply := m.neutral()
	if slices.ContainsFunc(m.Content, func(b block) bool { return strings.HasSuffix(b.Type, "thinking") }) {
		var raw struct{ Content json.RawMessage }
		_ = json.Unmarshal(body, &raw) // it was read above
		reply.Opaque = raw.Content
	}
	return reply, nil
}

func (messages) readEvents(events [][]byte) (Response, error) {
	var m messagesReply
	var pieces []*strings.Builder
	places := map[int]int{}
	ended := 0 // how many of the blocks are whole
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
				Stop Reason `json:"stop_reason"`
			}
			Usage *messagesUsage
		}{Usage: &m.Usage}
		e.Message.Usage = &m.Usage
		if err := json.Unmarshal(data, &e); err != nil {
			return Response{}, err
		}
		place, started := places[e.Index]
		switch {
		case e.Type == "content_block_start":
			places[e.Index] = len(m.Content)
			m.Content, pieces = append(m.Content, e.Block), append(pieces, new(strings.Builder))
		case e.Type == "content_block_delta" && started:
			pieces[place].WriteString(e.Delta.Text + e.Delta.JSON)
		case e.Type == "content_block_stop":
			ended = len(m.Content)
		case e.Type == "message_delta":
			m.Stop = e.Delta.Stop
		case e.Type == "message_stop":
			m.Content.fill(pieces)
			return m.neutral(), nil
		}
	}
	m.Content.fill(pieces)
	m.Content = m.Content[:ended]
	return m.neutral(), errUnfinished
}

// fill gives each block the text or the arguments that were streamed for it.
func (b blocks) fill(pieces []*strings.Builder) {
	for i, piece := range pieces {
		if b[i].Type == "text" {
			b[i].Text += piece.String()
		} else if piece.Len() > 0 {
			b[i].Input = rawjson.Of(piece.String())
		}
	}
}
