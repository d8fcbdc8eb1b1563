package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/service"
)

// The JSON is written out here because the servers differ from OpenAI, and from
// each other, in ways that its SDKs drop or refuse.

type object = map[string]any

type request struct {
	Model               string    `json:"model"`
	Messages            []message `json:"messages"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
	Temperature         float64   `json:"temperature,omitempty"`
	ResponseFormat      object    `json:"response_format,omitempty"`
	Tools               []object  `json:"tools,omitempty"`
}

type message struct {
	Role    wire.Role `json:"role"`
	Content any       `json:"content"`
	Refusal string    `json:"refusal,omitempty"`
	Calls   []call    `json:"tool_calls,omitempty"`
	CallID  string    `json:"tool_call_id,omitempty"`

	// A server that sends its model's reasoning needs it back with the calls.
	Reasoning        any `json:"reasoning,omitempty"`         // Ollama, vLLM
	ReasoningContent any `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	ReasoningDetails any `json:"reasoning_details,omitempty"` // OpenRouter
}

type call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments any    `json:"arguments"`
	} `json:"function"`
	Extra any `json:"extra_content,omitempty"` // Gemini's signature of the reasoning
}

func messages(list []wire.Message) []message {
	var out []message
	for _, m := range list {
		var sent message
		_ = json.Unmarshal(m.Opaque, &sent) // only a turn that this client read has one
		original := sent.Calls
		sent.Role, sent.Content, sent.CallID, sent.Calls = m.Role, m.Text, m.CallID, nil
		if m.Text == "" && len(m.Calls) > 0 {
			sent.Content = nil
		}
		for i, made := range m.Calls {
			made = service.Sendable(made)
			c := call{ID: made.ID, Type: "function"}
			c.Function.Name, c.Function.Arguments = made.Name, made.Arguments
			if i < len(original) {
				c.Extra = original[i].Extra
			}
			sent.Calls = append(sent.Calls, c)
		}
		out = append(out, sent)
	}
	return out
}

func tools(list []wire.Tool) []object {
	var out []object
	for _, tool := range list {
		out = append(out, object{"type": "function", "function": object{"name": tool.Name, "description": tool.Description, "parameters": service.Schema(tool)}})
	}
	return out
}

type completion struct {
	Choices []struct {
		Message message
		Reason  string `json:"finish_reason"`
		Native  string `json:"native_finish_reason"` // OpenRouter's, from the service behind it
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	}
}

func readReply(body []byte) (service.Answer, error) {
	var c completion
	if err := json.Unmarshal(body, &c); err != nil {
		return service.Answer{}, fmt.Errorf("the server's reply is not a chat completion: %w", err)
	}
	if len(c.Choices) == 0 {
		return service.Answer{}, errors.New("the server's reply holds no completion")
	}
	choice := c.Choices[0]
	answer := service.Answer{Reason: choice.Reason, Body: body}
	// Gemini counts the reasoning only in the total.
	answer.Usage = wire.Usage{Input: c.Usage.Prompt, Output: max(c.Usage.Completion, c.Usage.Total-c.Usage.Prompt)}
	answer.Opaque, _ = json.Marshal(choice.Message) // it came from JSON
	text, refusal := textOf(choice.Message.Content)
	answer.Text = text
	switch {
	case cmp.Or(refusal, choice.Message.Refusal) != "":
		answer.Reason = "refusal"
	case choice.Reason == "stop" && service.Unfinished(choice.Native):
		answer.Reason = choice.Native
	}
	for _, made := range choice.Message.Calls {
		answer.Calls = append(answer.Calls, wire.Call{ID: made.ID, Name: made.Function.Name, Arguments: arguments(made.Function.Arguments)})
	}
	return answer, nil
}

// textOf reads content, which is a string or a list of parts. Parts of other
// kinds, such as Mistral's reasoning, are not the answer.
func textOf(content any) (text, refusal string) {
	switch content := content.(type) {
	case string:
		return content, ""
	case []any:
		var all strings.Builder
		for _, part := range content {
			partText, partRefusal := textOf(part)
			all.WriteString(partText)
			refusal = cmp.Or(refusal, partRefusal)
		}
		text = all.String()
	case object:
		if kind := content["type"]; (kind == "text" || kind == "output_text" || kind == nil) && content["thought"] != true {
			text, _ = content["text"].(string)
		}
		refusal, _ = content["refusal"].(string)
	}
	return text, refusal
}

// arguments reads a call's arguments, which some servers send as an object.
func arguments(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
