package wire

import (
	"cmp"
	"strings"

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
	r.add(r.message(llm.System, partsOf(body.Get("instructions"))))
	for _, item := range partsOf(body.Get("input")) {
		f.addTools(r, item)
		call, isCall := f.call(item)
		switch kind := text(item, "type"); {
		case kind == "text": // the whole input is one string
			r.add(r.message(llm.User, []value{item}))
		case kind == "message" || kind == "":
			r.add(r.message(roleOf(item), partsOf(item.Get("content"))))
		case strings.HasSuffix(kind, "_output"):
			result := r.message(llm.Result, partsOf(item.Get("output")))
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
		tools = append(tools, with(Declare(t), object{"type": "function", "strict": false}))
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
