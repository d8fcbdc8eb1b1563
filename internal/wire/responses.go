package wire

import (
	"cmp"
	"encoding/json"
	"strings"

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
	Encrypted               string `json:"encrypted_content"`
}

type responsesTool struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Tools                   []responsesTool
	Format                  struct{ Definition string } // the grammar of a custom tool's input
}

// call returns the call that an item is, if it is one.
func (i item) call() (llm.Call, bool) {
	return llm.Call{
		ID: i.CallID, Name: cmp.Or(i.Name, strings.TrimSuffix(i.Type, "_call")),
		Arguments: cmp.Or(rawText(i.Arguments), i.Input, rawText(i.Action)),
	}, i.Type == "function_call" || strings.HasSuffix(i.Type, "_call") && i.CallID != ""
}

func (i item) addTo(r *Request) {
	r.addTools(i.Tools, "")
	call, isCall := i.call()
	switch {
	case i.Type == "message" || i.Type == "":
		r.add(r.message(role(i.Role), i.Content))
	case strings.HasSuffix(i.Type, "_output"):
		result := r.message(llm.Result, i.Output)
		result.CallID = i.CallID
		r.add(result)
	case isCall:
		r.add(llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}})
	case i.Type != "reasoning" && i.Type != "additional_tools":
		r.Lost = append(r.Lost, i.Type)
	}
}

// addTools lists the tools, with those of each namespace in its place.
func (r *Request) addTools(tools []responsesTool, namespace string) {
	for _, t := range tools {
		if t.Type == "namespace" {
			r.addTools(t.Tools, t.Name)
			continue
		}
		r.Tools = append(r.Tools, llm.Tool{
			Name: cmp.Or(t.Name, t.Type), Description: join(t.Description, t.Format.Definition), Schema: t.Parameters,
			Freeform: t.Type == "custom", Namespace: namespace,
		})
		r.noteKind(cmp.Or(t.Name, t.Type), t.Type)
	}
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
		MaxTokens    int             `json:"max_output_tokens"`
		Previous     string          `json:"previous_response_id"`
		Text         struct {
			Format struct{ Schema json.RawMessage }
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream}
	r.MaxTokens, r.Schema, r.ToolChoice = in.MaxTokens, in.Text.Format.Schema, readOpenAIChoice(in.Choice)
	if in.Previous != "" {
		r.Lost = append(r.Lost, "previous_response_id")
	}
	r.addTools(in.Tools, "")
	r.add(r.message(llm.System, in.Instructions))
	for _, i := range in.Input {
		i.addTo(&r)
	}
	return r, nil
}

// leastOutput is the lowest limit on tokens that OpenAI takes.
const leastOutput = 16

func (f responses) request(r Request) (string, object) {
	var input, tools []object
	for _, m := range r.Messages {
		switch m.Role {
		case llm.Assistant:
			input = append(input, f.turn(m)...)
		case llm.Result:
			input = append(input, object{"type": "function_call_output", "call_id": m.CallID, "output": f.content(m)})
		default:
			input = append(input, object{"role": m.Role, "content": f.content(m)})
		}
	}
	for _, t := range r.Tools {
		// Here a schema is strict by default, which would make every argument required.
		tools = append(tools, object{
			"type": "function", "name": t.Name, "description": t.Description, "parameters": Schema(t), "strict": false,
		})
	}
	body := object{"model": r.Model, "stream": r.Stream, "store": false, "input": input}
	r.setOpenAITools(body, tools, object{"name": r.ToolChoice})
	if r.MaxTokens > 0 {
		body["max_output_tokens"] = max(r.MaxTokens, leastOutput)
	}
	if r.Temperature != 0 {
		body["temperature"] = r.Temperature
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

// turn writes an earlier turn of the model. One with reasoning is given back as it
// came, since each item of reasoning has to stand before the item that it led to.
func (responses) turn(m llm.Message) (list []object) {
	var original []object
	if json.Unmarshal(m.Opaque, &original) != nil && m.Text != "" {
		original = []object{{"type": "message", "role": llm.Assistant, "content": []object{outputText(m.Text)}}}
	}
	calls := m.Calls
	addCall := func(item object) {
		call := calls[0]
		list = append(list, with(item, object{"call_id": call.ID, "name": call.Name, "arguments": call.Arguments}))
		calls = calls[1:]
	}
	for _, item := range original {
		if item["type"] != "function_call" {
			list = append(list, item)
		} else if len(calls) > 0 {
			addCall(item)
		}
	}
	for len(calls) > 0 {
		addCall(object{"type": "function_call"})
	}
	return list
}
