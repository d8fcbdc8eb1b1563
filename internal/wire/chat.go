package wire

import (
	"cmp"
	"encoding/json"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

// chat is OpenAI's Chat Completions format.
type chat struct{}

// chatMessage is a message, or in a stream a piece of one.
type chatMessage struct {
	Role      string
	Content   content
	Refusal   string
	Reasoning json.RawMessage `json:"reasoning_content"`
	CallID    string          `json:"tool_call_id"`
	Calls     []struct {
		Index    int
		ID       string
		Function struct {
			Name      string
			Arguments json.RawMessage // some servers send an object in place of its text
		}
		Extra any `json:"extra_content"`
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
	Reasoning any         `json:"reasoning,omitempty"`         // Ollama, vLLM
	Content   any         `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	Details   any         `json:"reasoning_details,omitempty"` // OpenRouter
	Parts     any         `json:"content,omitempty"`           // Mistral, whose reasoning is a part of the content
	Calls     []chatExtra `json:"tool_calls,omitempty"`
}

type chatExtra struct {
	Extra any `json:"extra_content,omitempty"` // Gemini's signature
}

// opaque returns the reasoning as JSON, or nil if there is none.
func (r chatReasoning) opaque() json.RawMessage {
	found := r.Reasoning != nil || r.Content != nil || r.Details != nil || r.Parts != nil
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
	r := Request{Options: llm.Options{Model: in.Model}, Stream: in.Stream}
	r.ToolChoice = readOpenAIChoice(in.Choice)
	r.MaxTokens, r.Schema = max(in.MaxTokens, in.CompletionTokens), in.Format.JSONSchema.Schema
	for _, m := range in.Messages {
		read := r.message(role(m.Role), m.Content)
		read.Text, read.CallID, read.Calls = join(read.Text, m.Refusal), m.CallID, m.calls()
		r.add(read)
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

func (f chat) request(r Request) (string, object) {
	var tools []object
	for _, t := range r.Tools {
		function := object{"name": t.Name, "description": t.Description, "parameters": Schema(t)}
		tools = append(tools, object{"type": "function", "function": function})
	}
	body := object{"model": r.Model, "messages": f.history(r)}
	r.setOpenAITools(body, tools, object{"function": object{"name": r.ToolChoice}})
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

// history writes the messages. A result can hold only text, so its files follow the
// turn's results in a message of the user's.
func (f chat) history(r Request) (list []object) {
	var files []llm.Media
	for i, m := range r.Messages {
		last := i == len(r.Messages)-1
		if m.Role == llm.Result {
			files, m.Media = append(files, m.Media...), nil
		}
		out := f.message(m, false)
		marked := r.Cache && m.Text != "" && (m.Role == llm.System || last && len(r.Tools) > 0)
		if marked || len(m.Media) > 0 {
			out["content"] = f.parts(m, marked)
		}
		if len(m.Calls) > 0 {
			f.fill(r, out)
		}
		list = append(list, out)
		if len(files) > 0 && (last || r.Messages[i+1].Role != llm.Result) {
			list = append(list, object{"role": llm.User, "content": f.parts(llm.Message{Media: files}, false)})
			files = nil
		}
	}
	return list
}

func (chat) parts(m llm.Message, marked bool) (parts []object) {
	if m.Text != "" {
		parts = append(parts, textBlock(m.Text))
	}
	if marked {
		markForCache(parts)
	}
	for _, file := range m.Media {
		if isImage(file) {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(file)}})
		} else {
			parts = append(parts, object{"type": "file", "file": object{"filename": pdfName, "file_data": dataURL(file)}})
		}
	}
	return parts
}

// fill gives a turn with calls the stand-ins that its server takes for missing reasoning.
func (chat) fill(r Request, turn object) {
	if r.FillReasoning && turn["reasoning_content"] == nil {
		turn["reasoning_content"] = " "
	}
	if first := turn["tool_calls"].([]object)[0]; r.FillSignature && first["extra_content"] == nil {
		first["extra_content"] = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}
	}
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
	if reasoning.Parts != nil || calls != nil && m.Text == "" {
		out["content"] = reasoning.Parts
	}
	return out
}
