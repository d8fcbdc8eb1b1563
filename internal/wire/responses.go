package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/skilltck/conformance/llm"
)

// responses is OpenAI's Responses format.
type responses struct{}

// item is one entry of a request's input or a reply's output.
type item struct {
	Type, Role, Name, Input string
	CallID                  string `json:"call_id"`
	Content, Output         content
	Arguments, Action       json.RawMessage
	Tools                   []responsesTool
}

type responsesTool struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Tools                   []responsesTool
}

func (i item) neutral() llm.Message {
	switch {
	case i.Type == "message" || i.Type == "":
		return llm.Message{Role: role(i.Role), Text: i.Content.sent()}
	case strings.HasSuffix(i.Type, "_output"):
		return llm.Message{Role: llm.Result, CallID: i.CallID, Text: i.Output.sent()}
	case strings.HasSuffix(i.Type, "_call") && i.CallID != "":
		name := cmp.Or(i.Name, strings.TrimSuffix(i.Type, "_call"))
		arguments := cmp.Or(rawText(i.Arguments), i.Input, rawText(i.Action))
		return llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: i.CallID, Name: name, Arguments: arguments}}}
	}
	return llm.Message{}
}

// flatten lists the tools, with those of each namespace in its place.
func flatten(tools []responsesTool, namespace string) []llm.Tool {
	var list []llm.Tool
	for _, t := range tools {
		if t.Type == "namespace" {
			list = append(list, flatten(t.Tools, t.Name)...)
			continue
		}
		list = append(list, llm.Tool{
			Name: cmp.Or(t.Name, t.Type), Description: t.Description, Schema: t.Parameters,
			Freeform: t.Type == "custom", Namespace: namespace,
		})
	}
	return list
}

// items is a request's input, which may also be one string.
type items []item

func (list *items) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*list = items{{Content: content{{Text: rawText(data)}}}}
		return nil
	}
	return json.Unmarshal(data, (*[]item)(list))
}

func (responses) readRequest(body []byte) (Request, error) {
	var in struct {
		Model        string
		Stream       bool
		Instructions content
		Input        items
		Tools        []responsesTool
		Choice       json.RawMessage `json:"tool_choice"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream, Forced: namesOneTool(in.Choice)}
	r.Tools = flatten(in.Tools, "")
	r.add(llm.Message{Role: llm.System, Text: in.Instructions.sent()})
	for _, i := range in.Input {
		r.add(i.neutral())
		r.Tools = append(r.Tools, flatten(i.Tools, "")...)
	}
	return r, nil
}

func (f responses) request(r Request) (string, object) {
	input, tools := []object{}, []object{}
	for _, m := range r.Messages {
		switch m.Role {
		case llm.Assistant:
			input = append(input, f.output(r, m)...)
		case llm.Result:
			input = append(input, object{"type": "function_call_output", "call_id": m.CallID, "output": m.Text})
		default:
			input = append(input, object{"role": m.Role, "content": m.Text})
		}
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": Schema(t)})
	}
	return "/v1/responses", object{"model": r.Model, "stream": r.Stream, "input": input, "tools": tools}
}

// output returns the items of one turn of the model.
func (responses) output(r Request, m llm.Message) []object {
	list := []object{}
	if m.Text != "" {
		list = append(list, object{"type": "message", "id": newID("msg_"), "status": "completed", "role": llm.Assistant, "content": []object{outputText(m.Text)}})
	}
	for _, call := range m.Calls {
		out := object{"id": newID("fc_"), "status": "completed", "call_id": call.ID, "name": call.Name}
		tool, _ := r.Tool(call.Name)
		if tool.Freeform {
			out["type"], out["input"] = "custom_tool_call", call.Arguments
		} else {
			out["type"], out["arguments"] = "function_call", call.Arguments
		}
		if tool.Namespace != "" {
			out["namespace"] = tool.Namespace
		}
		list = append(list, out)
	}
	return list
}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

var responsesStops = map[llm.Stop]string{llm.StopTruncated: "max_output_tokens", llm.StopRefused: "content_filter"}

func (f responses) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	out := object{
		"id": newID("resp_"), "object": "response", "created_at": time.Now().Unix(), "model": r.Model,
		"status": "completed", "output": f.output(r, reply.Message()),
		"usage": object{
			"input_tokens": u.InputTokens, "input_tokens_details": object{"cached_tokens": 0},
			"output_tokens": u.OutputTokens, "output_tokens_details": object{"reasoning_tokens": 0},
			"total_tokens": u.InputTokens + u.OutputTokens,
		},
	}
	if reason, ok := responsesStops[stopOf(reply)]; ok {
		out["status"], out["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return out
}

// with returns a copy of an object in which some fields are changed.
func with(original, changes object) object {
	out := maps.Clone(original)
	maps.Copy(out, changes)
	return out
}

func (f responses) events(r Request, reply llm.Reply) []event {
	whole := f.reply(r, reply)
	var events []event
	add := func(name string, data object) {
		events = append(events, typed("response."+name, with(data, object{"sequence_number": len(events)})))
	}
	add("created", object{"response": with(whole, object{"status": "in_progress", "output": []object{}, "usage": nil})})
	for index, out := range whole["output"].([]object) {
		at := object{"output_index": index, "item_id": out["id"]}
		begin := func(field string, empty any) {
			add("output_item.added", object{"output_index": index, "item": with(out, object{"status": "in_progress", field: empty})})
		}
		switch out["type"] {
		case "message":
			at["content_index"] = 0
			begin("content", []object{})
			add("content_part.added", with(at, object{"part": outputText("")}))
			add("output_text.delta", with(at, object{"delta": reply.Text}))
			add("output_text.done", with(at, object{"text": reply.Text}))
			add("content_part.done", with(at, object{"part": outputText(reply.Text)}))
		case "function_call":
			begin("arguments", "")
			add("function_call_arguments.delta", with(at, object{"delta": out["arguments"]}))
			add("function_call_arguments.done", with(at, object{"arguments": out["arguments"]}))
		default:
			begin("input", "")
			add("custom_tool_call_input.delta", with(at, object{"delta": out["input"]}))
		}
		add("output_item.done", object{"output_index": index, "item": out})
	}
	add(whole["status"].(string), object{"response": whole})
	return events
}

type responsesReply struct {
	Output     []item
	Incomplete struct{ Reason Reason } `json:"incomplete_details"`
	Usage      llm.Usage
}

func (r responsesReply) neutral() Response {
	reply := Response{Reply: llm.Reply{Usage: r.Usage}, Reason: r.Incomplete.Reason}
	for _, i := range r.Output {
		m := i.neutral()
		if m.Role == llm.Assistant {
			reply.Text, reply.Calls = join(reply.Text, m.Text), append(reply.Calls, m.Calls...)
		}
	}
	return reply
}

func (responses) readReply(body []byte) (Response, error) {
	var r responsesReply
	if err := json.Unmarshal(body, &r); err != nil {
		return Response{}, err
	}
	if r.Output == nil {
		return Response{}, errors.New("the reply has no output")
	}
	return r.neutral(), nil
}

func (responses) readEvents(events [][]byte) (Response, error) {
	var done []item
	for _, data := range events {
		var e struct {
			Type     string
			Item     item
			Response responsesReply
		}
		if err := json.Unmarshal(data, &e); err != nil {
			return Response{}, err
		}
		switch e.Type {
		case "response.output_item.done":
			done = append(done, e.Item)
		case "response.completed", "response.incomplete":
			// Some servers do not repeat the items in the last event.
			if len(e.Response.Output) == 0 {
				e.Response.Output = done
			}
			return e.Response.neutral(), nil
		}
	}
	return Response{}, errUnfinished
}
