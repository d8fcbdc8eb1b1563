package wire

import (
	"cmp"
	"strings"
	"time"

	"github.com/skilltck/conformance/llm"
)

// responses is OpenAI's Responses format.
type responses struct{}

func (f responses) readRequest(r *Request, body value) {
	r.MaxTokens, r.Schema = number(body, "max_output_tokens"), schema(body, "text.format.schema")
	r.ToolChoice = toolChoice(body)
	if text(body, "previous_response_id") != "" {
		r.Lost = append(r.Lost, "previous_response_id")
	}
	f.addTools(r, body)
	r.add(r.message(llm.System, body.Get("instructions").Array()))
	for _, item := range partsOf(body.Get("input")) {
		f.addTools(r, item)
		call, isCall := f.call(item)
		switch kind := text(item, "type"); {
		case kind == "text": // the whole input is one string
			r.add(r.message(llm.User, []value{item}))
		case kind == "message" || kind == "":
			r.add(r.message(roleOf(item), item.Get("content").Array()))
		case strings.HasSuffix(kind, "_output"):
			result := r.message(llm.Result, item.Get("output").Array())
			result.CallID = call.ID
			r.add(result)
		case isCall:
			r.add(llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}})
		case kind != "reasoning" && kind != "additional_tools":
			r.Lost = append(r.Lost, kind)
		}
	}
}

// call returns the call that an item of the input or the output is, if it is one.
func (responses) call(item value) (llm.Call, bool) {
	tool, isCall := strings.CutSuffix(text(item, "type"), "_call")
	call := llm.Call{ID: text(item, "call_id"), Name: cmp.Or(text(item, "name"), tool)}
	call.Arguments = text(item, "arguments", "input", "action")
	return call, isCall && (tool == "function" || call.ID != "")
}

// addTools lists the tools of a request or an item, with those of each namespace in its place.
func (responses) addTools(r *Request, holder value) {
	for _, tool := range holder.Get("tools").Array() {
		if text(tool, "type") != "namespace" {
			r.addTool(tool, "")
		}
		for _, inner := range tool.Get("tools").Array() {
			r.addTool(inner, text(tool, "name"))
		}
	}
}

// leastOutput is the lowest limit on tokens that OpenAI takes.
const leastOutput = 16

func (f responses) request(r Request) (string, object) {
	var input, tools []object
	for _, m := range r.Messages {
		switch m.Role {
		case llm.Assistant:
			input = append(input, inOrder(m, f.answer(m.Text), "function_call", func(item object, call llm.Call) object {
				return with(item, object{"call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
			})...)
		case llm.Result:
			input = append(input, object{"type": "function_call_output", "call_id": m.CallID, "output": f.content(m)})
		default:
			input = append(input, object{"role": m.Role, "content": f.content(m)})
		}
	}
	for _, t := range r.Tools {
		// Here a schema is strict by default, which would make every argument required.
		tools = append(tools, with(declare(t), object{"type": "function", "strict": false}))
	}
	body := object{"stream": false, "store": false, "input": input}
	r.setTools(body, tools, "none", "required", object{"type": "function", "name": r.ToolChoice})
	if r.MaxTokens > 0 {
		body["max_output_tokens"] = max(r.MaxTokens, leastOutput)
	}
	if r.Schema != nil {
		body["text"] = object{"format": object{"type": "json_schema", "name": "reply", "schema": r.Schema, "strict": true}}
	}
	if r.Reasoning {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	return "/v1/responses", body
}

func (responses) content(m llm.Message) any {
	if len(m.Media) == 0 {
		return m.Text
	}
	var parts []object
	if m.Text != "" {
		parts = append(parts, object{"type": "input_text", "text": m.Text})
	}
	for _, file := range m.Media {
		if isImage(file) {
			parts = append(parts, object{"type": "input_image", "image_url": dataURL(file), "detail": "auto"})
		} else {
			parts = append(parts, object{"type": "input_file", "filename": pdfName, "file_data": dataURL(file)})
		}
	}
	return parts
}

// answer is the item that holds a text of the model's.
func (responses) answer(text string) object {
	return object{"type": "message", "role": llm.Assistant, "content": []object{outputText(text)}}
}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

// output returns the items of one turn of the model.
func (f responses) output(r Request, m llm.Message) []object {
	list := []object{}
	if m.Text != "" {
		list = append(list, with(f.answer(m.Text), object{"id": newID("msg_"), "status": "completed"}))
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

var responsesStops = map[llm.Stop]string{llm.StopTruncated: "max_output_tokens", llm.StopRefused: "content_filter"}

func (f responses) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	out := object{
		"id": newID("resp_"), "object": "response", "created_at": time.Now().Unix(), "model": r.Model,
		"status": "completed", "output": f.output(r, reply.Message()),
		"usage": object{
			"input_tokens": u.InputTokens, "input_tokens_details": cacheCounts(u),
			"output_tokens": u.OutputTokens, "output_tokens_details": object{"reasoning_tokens": 0},
			"total_tokens": u.InputTokens + u.OutputTokens,
		},
	}
	if reason, ok := responsesStops[reply.Stop]; ok {
		out["status"], out["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return out
}

func (f responses) events(r Request, reply llm.Reply) []string {
	whole := f.reply(r, reply)
	var events []string
	add := func(name string, data object) {
		events = append(events, event("response."+name, with(data, object{"sequence_number": len(events)})))
	}
	add("created", object{"response": with(whole, object{"status": "in_progress", "output": []object{}, "usage": nil})})
	for index, out := range whole["output"].([]object) {
		at := object{"output_index": index, "item_id": out["id"]}
		begin := func(field string, empty any) {
			begun := with(out, object{"status": "in_progress", field: empty})
			add("output_item.added", object{"output_index": index, "item": begun})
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

func (f responses) readReply(body value) (Response, bool) {
	output := body.Get("output")
	reply := f.response(body, output.Array())
	for _, item := range output.Array() {
		// Reasoning that is only an ID cannot be sent back, since the provider was told to store nothing.
		if text(item, "type") == "reasoning" && text(item, "encrypted_content", "content.0.text") != "" {
			reply.Opaque = []byte(output.Raw)
		}
	}
	return reply, output.IsArray()
}

func (f responses) readEvents(events []value) (Response, bool) {
	var done []value
	for _, e := range events {
		switch text(e, "type") {
		case "response.output_item.done":
			done = append(done, e.Get("item"))
		case "response.completed", "response.incomplete":
			// Some servers do not repeat the items in the last event.
			if output := e.Get("response.output").Array(); len(output) > 0 {
				done = output
			}
			return f.response(e.Get("response"), done), true
		}
	}
	return f.response(value{}, done), false
}

func (f responses) response(body value, output []value) (reply Response) {
	reply.Reason = Reason(text(body, "incomplete_details.reason", "status"))
	reply.Usage = llm.Usage{
		InputTokens: number(body, "usage.input_tokens"), OutputTokens: number(body, "usage.output_tokens"),
		CachedTokens:     number(body, "usage.input_tokens_details.cached_tokens"),
		CacheWriteTokens: number(body, "usage.input_tokens_details.cache_write_tokens"),
	}
	for _, item := range output {
		if call, ok := f.call(item); ok {
			reply.Calls = append(reply.Calls, call)
		} else if text(item, "type") == "message" {
			answer, refused := said(item.Get("content"))
			reply.Text = join(reply.Text, answer)
			if refused {
				reply.Reason = "refusal"
			}
		}
	}
	return reply
}
