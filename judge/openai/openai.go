// Package openai is a [judge.Client] for the Chat Completions API, which OpenAI,
// Ollama, llama.cpp, vLLM and many others serve.
//
// A judge's reply is asked for as structured output and at a temperature near
// 0, as far as the server takes those. An answer is sampled as the server sees
// fit. The token limit is sent under the name that the server knows.
//
// Rate limits and server errors are retried five times, obeying a Retry-After of
// up to a minute. A wrong key, model or address is a [judge.FatalError].
package openai

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/service"
)

const (
	defaultBaseURL   = "https://api.openai.com/v1"
	judgeTemperature = 0.01 // the SDK cannot send 0, and Ollama takes none for 1
)

// Config says where the server is. Nothing is read from the environment.
type Config struct {
	BaseURL string // up to and including /v1; OpenAI's by default
	APIKey  string // local servers need none
}

type client struct {
	sdk     *sdk.Client
	service *service.Service

	// What the server has turned out to want.
	completionTokens atomic.Bool // max_completion_tokens in place of max_tokens
	noSchema         atomic.Bool
	noTemperature    atomic.Bool
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	settings := sdk.DefaultConfig(config.APIKey)
	settings.BaseURL = strings.TrimRight(cmp.Or(config.BaseURL, defaultBaseURL), "/")
	if settings.BaseURL == defaultBaseURL && config.APIKey == "" {
		return nil, errors.New("OpenAI needs a key: set OPENAI_API_KEY, or give the base URL of another server")
	}
	server, err := service.New(settings.BaseURL, config.APIKey)
	if err != nil {
		return nil, err
	}
	settings.HTTPClient = server
	c := &client{sdk: sdk.NewClientWithConfig(settings), service: server}
	// OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
	c.completionTokens.Store(settings.BaseURL == defaultBaseURL)
	return c, nil
}

func (c *client) Complete(ctx context.Context, req judge.Request) (judge.Response, error) {
	for {
		request := c.request(req)
		reply, err := c.sdk.CreateChatCompletion(ctx, request)
		switch {
		case err == nil:
			return c.response(reply)
		case request.MaxCompletionTokens != req.MaxTokens && (errors.Is(err, sdk.ErrReasoningModelMaxTokensDeprecated) || service.Rejects(err, "use 'max_completion_tokens'")):
			c.completionTokens.Store(true)
		case request.ResponseFormat != nil && service.Rejects(err, "response_format", "json_schema", "structured output"):
			c.noSchema.Store(true)
		case request.Temperature != 0 && (errors.Is(err, sdk.ErrReasoningModelLimitationsOther) || errors.Is(err, sdk.ErrReasoningSamplingUnsupported) || service.Rejects(err, "temperature")):
			c.noTemperature.Store(true)
		default:
			return judge.Response{}, err
		}
	}
}

func (c *client) request(req judge.Request) sdk.ChatCompletionRequest {
	request := sdk.ChatCompletionRequest{Model: req.Model}
	if c.completionTokens.Load() {
		request.MaxCompletionTokens = req.MaxTokens
	} else {
		request.MaxTokens = req.MaxTokens //nolint:staticcheck // the only name that some servers know
	}
	if req.System != "" {
		request.Messages = append(request.Messages, sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleSystem, Content: req.System})
	}
	request.Messages = append(request.Messages, sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleUser, Content: req.Prompt})
	if req.Schema != nil && !c.noTemperature.Load() {
		request.Temperature = judgeTemperature
	}
	if req.Schema != nil && !c.noSchema.Load() {
		request.ResponseFormat = &sdk.ChatCompletionResponseFormat{
			Type:       sdk.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &sdk.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: req.Schema, Strict: true},
		}
	}
	return request
}

func (c *client) response(reply sdk.ChatCompletionResponse) (judge.Response, error) {
	if len(reply.Choices) == 0 {
		return judge.Response{}, errors.New("the server's reply holds no completion")
	}
	choice := reply.Choices[0]
	resp := judge.Response{
		Text:  c.service.Keys.Hide(choice.Message.Content),
		Usage: judge.Usage{InputTokens: reply.Usage.PromptTokens, OutputTokens: reply.Usage.CompletionTokens},
		Stop:  judge.StopEnd,
	}
	switch choice.FinishReason {
	case sdk.FinishReasonContentFilter:
		resp.Stop = judge.StopRefused
	case sdk.FinishReasonLength, sdk.FinishReasonToolCalls, sdk.FinishReasonFunctionCall, "abort", "error":
		resp.Stop = judge.StopTruncated
	}
	if choice.Message.Refusal != "" {
		resp.Stop = judge.StopRefused
	}
	return resp, nil
}
