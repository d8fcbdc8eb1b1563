package judgetest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"

	"github.com/skilltck/conformance/judge"
)

// Status is a script's error that makes the server answer with that HTTP status
// and a Retry-After of 0. Any other error is a 400.
type Status int

func (s Status) Error() string { return "scripted status " + strconv.Itoa(int(s)) }

// NewServer serves a client on loopback, at Anthropic's /v1/messages and OpenAI's
// /v1/chat/completions. The base URL for both is the server's URL and "/v1".
// The caller closes it.
func NewServer(client judge.Client) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", endpoint(client, fromAnthropic, toAnthropic))
	mux.Handle("POST /v1/chat/completions", endpoint(client, fromOpenAI, toOpenAI))
	return httptest.NewServer(mux)
}

type object = map[string]any

func endpoint[T any](client judge.Client, from func(T) judge.Request, to func(judge.Response) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body T
		var resp judge.Response
		err := json.NewDecoder(r.Body).Decode(&body)
		if err == nil {
			resp, err = client.Complete(r.Context(), from(body))
		}
		w.Header().Set("Content-Type", "application/json")
		reply := to(resp)
		if err != nil {
			status := Status(http.StatusBadRequest)
			errors.As(err, &status)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(int(status))
			reply = object{"type": "error", "error": object{"type": "api_error", "message": err.Error()}}
		}
		_ = json.NewEncoder(w).Encode(reply) // the caller may have hung up
	}
}

type textBlocks []struct{ Text string }

func (blocks textBlocks) text() (text string) {
	for _, block := range blocks {
		text += block.Text
	}
	return text
}

type anthropicRequest struct {
	Model        string
	MaxTokens    int `json:"max_tokens"`
	System       textBlocks
	Messages     []struct{ Content textBlocks }
	OutputConfig struct {
		Format struct{ Schema json.RawMessage }
	} `json:"output_config"`
}

func fromAnthropic(body anthropicRequest) judge.Request {
	req := judge.Request{Model: body.Model, MaxTokens: body.MaxTokens, System: body.System.text(), Schema: body.OutputConfig.Format.Schema}
	for _, message := range body.Messages {
		req.Prompt += message.Content.text()
	}
	return req
}

func toAnthropic(resp judge.Response) object {
	return object{
		"type": "message", "role": "assistant", "content": []object{{"type": "text", "text": resp.Text}},
		"stop_reason": stopReason(resp.Stop, "end_turn", "max_tokens", "refusal"), "usage": resp.Usage,
	}
}

type openAIRequest struct {
	Model               string
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	Messages            []struct{ Role, Content string }
	ResponseFormat      struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
}

func fromOpenAI(body openAIRequest) judge.Request {
	req := judge.Request{Model: body.Model, MaxTokens: max(body.MaxTokens, body.MaxCompletionTokens), Schema: body.ResponseFormat.JSONSchema.Schema}
	for _, message := range body.Messages {
		if message.Role == "system" {
			req.System += message.Content
		} else {
			req.Prompt += message.Content
		}
	}
	return req
}

func toOpenAI(resp judge.Response) object {
	return object{
		"object": "chat.completion",
		"choices": []object{{
			"message":       object{"role": "assistant", "content": resp.Text},
			"finish_reason": stopReason(resp.Stop, "stop", "length", "content_filter"),
		}},
		"usage": object{"prompt_tokens": resp.Usage.InputTokens, "completion_tokens": resp.Usage.OutputTokens},
	}
}

func stopReason(stop judge.Stop, end, truncated, refused string) string {
	switch stop {
	case judge.StopTruncated:
		return truncated
	case judge.StopRefused:
		return refused
	}
	return end
}
