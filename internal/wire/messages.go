package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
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

func (b block) call() llm.Call { return llm.Call{ID: b.ID, Name: b.Name, Arguments: rawText(b.Input)} }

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
func (b blocks) split(r llm.Role) (results []llm.Message, rest llm.Message) {
	rest.Role = r
	for _, part := range b {
		switch part.Type {
		case "tool_use":
			rest.Calls = append(rest.Calls, part.call())
		case "tool_result":
			results = append(results, llm.Message{Role: llm.Result, CallID: part.ToolUseID, Text: part.Content.sent(), Failed: part.IsError})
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
		Choice    struct{ Type string } `json:"tool_choice"`
		MaxTokens int                   `json:"max_tokens"`
		Output    struct {
			Format struct{ Schema json.RawMessage }
		} `json:"output_config"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream, Forced: in.Choice.Type == "tool"}
	r.MaxTokens, r.Schema = in.MaxTokens, in.Output.Format.Schema
	r.add(llm.Message{Role: llm.System, Text: in.System.sent()})
	for _, m := range in.Messages {
		results, rest := m.Content.split(role(m.Role))
		for _, result := range results {
			r.add(result)
		}
		r.add(rest)
	}
	for _, t := range in.Tools {
		r.Tools = append(r.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return r, nil
}

// defaultLimit is sent when a request has no limit, since this format needs one.
const defaultLimit = 8192

func (f messages) request(r Request) (string, object) {
	body := object{"model": r.Model, "max_tokens": cmp.Or(r.MaxTokens, defaultLimit), "messages": f.history(r.Messages)}
	var system, tools []object
	for _, text := range r.Texts(llm.System) {
		system = append(system, textBlock(text))
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": Schema(t)})
	}
	if system != nil {
		body["system"] = system
	}
	if tools != nil {
		body["tools"] = tools
	}
	if r.Schema != nil {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": r.Schema}}
	}
	if r.Stream {
		body["stream"] = true
	}
	return "/v1/messages", body
}

func (f messages) history(all []llm.Message) []object {
	list := []object{}
	var results []object
	for i, m := range all {
		switch m.Role {
		case llm.System:
		case llm.Result:
			// The results of one turn have to come in one message.
			newest := i == len(all)-1
			results = append(results, resultBlock(m, newest))
			if newest || all[i+1].Role != llm.Result {
				list = append(list, object{"role": llm.User, "content": results})
				results = nil
			}
		default:
			list = append(list, object{"role": m.Role, "content": f.blocks(m)})
		}
	}
	return list
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

// resultBlock marks the newest result for the prompt cache, since each turn sends
// all the earlier ones again.
func resultBlock(m llm.Message, newest bool) object {
	result := object{"type": "tool_result", "tool_use_id": m.CallID}
	if m.Failed {
		result["is_error"] = true
	}
	if strings.TrimSpace(m.Text) != "" { // the API refuses a blank text
		result["content"] = []object{textBlock(m.Text)}
	}
	if newest {
		result["cache_control"] = object{"type": "ephemeral"}
	}
	return result
}

// blocks writes the content of a message. A turn with signed reasoning is given
// back as it came, since that has to stand unchanged and in its place.
func (messages) blocks(m llm.Message) []object {
	var original []object
	if json.Unmarshal(m.Opaque, &original) != nil {
		original = []object{textBlock(m.Text)}
	}
	list, calls := []object{}, m.Calls
	addCall := func() {
		list = append(list, object{"type": "tool_use", "id": calls[0].ID, "name": calls[0].Name, "input": embedded(calls[0].Arguments)})
		calls = calls[1:]
	}
	for _, block := range original {
		text, _ := block["text"].(string)
		switch {
		case block["type"] == "thinking", block["type"] == "redacted_thinking":
			list = append(list, block)
		case block["type"] == "text" && strings.TrimSpace(text) != "":
			list = append(list, textBlock(text))
		case block["type"] == "tool_use" && len(calls) > 0:
			addCall()
		}
	}
	for len(calls) > 0 {
		addCall()
	}
	return list
}

var messagesStops = map[llm.Stop]string{llm.StopEnd: "end_turn", llm.StopCalls: "tool_use", llm.StopTruncated: "max_tokens", llm.StopRefused: "refusal"}

func (f messages) reply(r Request, reply llm.Reply) object {
	return object{
		"id": newID("msg_"), "type": "message", "role": llm.Assistant, "model": r.Model,
		"content": f.blocks(reply.Message()), "stop_reason": messagesStops[stopOf(reply)], "stop_sequence": nil,
		"usage": object{"input_tokens": reply.Usage.InputTokens, "output_tokens": reply.Usage.OutputTokens},
	}
}

func (f messages) events(r Request, reply llm.Reply) []event {
	start := f.reply(r, llm.Reply{Usage: llm.Usage{InputTokens: reply.Usage.InputTokens}})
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
	reply.Usage = llm.Usage{InputTokens: m.Usage.Input + m.Usage.Written + m.Usage.Read, OutputTokens: m.Usage.Output}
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
		case e.Type == "message_delta":
			m.Stop = e.Delta.Stop
		case e.Type == "message_stop":
			m.Content.fill(pieces)
			return m.neutral(), nil
		}
	}
	return Response{}, errUnfinished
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
