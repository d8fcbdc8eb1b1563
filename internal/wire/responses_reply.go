package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/skilltck/conformance/llm"
)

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
			"input_tokens": u.InputTokens, "input_tokens_details": cacheCounts{u.CachedTokens, u.CacheWriteTokens},
			"output_tokens": u.OutputTokens, "output_tokens_details": object{"reasoning_tokens": 0},
			"total_tokens": u.InputTokens + u.OutputTokens,
		},
	}
	if reason, ok := responsesStops[stopOf(reply)]; ok {
		out["status"], out["incomplete_details"] = "incomplete", object{"reason": reason}
	}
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
	Status     Reason
	Usage      struct {
		llm.Usage
		Cache cacheCounts `json:"input_tokens_details"`
	}
}

func (r responsesReply) neutral() Response {
	reply := Response{Reply: llm.Reply{Usage: r.Usage.Usage}, Reason: cmp.Or(r.Incomplete.Reason, r.Status)}
	reply.Usage.CachedTokens, reply.Usage.CacheWriteTokens = r.Usage.Cache.Read, r.Usage.Cache.Written
	for _, i := range r.Output {
		if call, ok := i.call(); ok {
			reply.Calls = append(reply.Calls, call)
		} else if i.Type == "message" {
			text, refusal := i.Content.said()
			reply.Text = join(reply.Text, text)
			if refusal != "" {
				reply.Reason = "refusal"
			}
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
	reply := r.neutral()
	// Reasoning that is only an ID cannot be sent back, since the provider was told to store nothing.
	whole := func(i item) bool {
		return i.Type == "reasoning" && (i.Encrypted != "" || len(i.Content) > 0 && i.Content[0].Text != "")
	}
	if slices.ContainsFunc(r.Output, whole) {
		var raw struct{ Output json.RawMessage }
		_ = json.Unmarshal(body, &raw) // it was read above
		reply.Opaque = raw.Output
	}
	return reply, nil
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
	return responsesReply{Output: done}.neutral(), errUnfinished
}
