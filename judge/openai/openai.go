// Package openai is a [judge.Client] for the Chat Completions API, which OpenAI,
// Azure, Gemini, Mistral, OpenRouter, Ollama, llama.cpp, vLLM and many others serve.
//
// A judge's reply is asked for as structured output and at a temperature near
// 0, as far as the server takes those. An answer is sampled as the server sees
// fit. The token limit is sent under the name that the server knows, and left
// out if it is more than the model can write.
//
// Rate limits and server errors are retried five times, obeying a Retry-After of
// up to a minute. A wrong key, model or address, or a spent account, is a
// [judge.FatalError]. A prompt that the server cut, and a reply that ended for
// an unknown reason or at a full context, are errors.
package openai

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/service"
)

const (
	defaultBaseURL   = "https://api.openai.com/v1"
	chatPath         = "/chat/completions"
	judgeTemperature = 0.01 // some servers take 0 for "not set"
)

// Config says where the server is. Nothing is read from the environment.
type Config struct {
	BaseURL string // up to and including /v1, with any query; OpenAI's by default
	APIKey  string // local servers need none
	Headers string // sent with each call: "Name: value", one a line
}

type client struct {
	service *service.Service

	// What the server has turned out to want.
	completionTokens atomic.Bool // max_completion_tokens in place of max_tokens
	noSchema         atomic.Bool
	noTemperature    atomic.Bool
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	address, err := service.ParseAddress(cmp.Or(config.BaseURL, defaultBaseURL), config.APIKey, config.Headers, chatPath, "/responses")
	if err != nil {
		return nil, err
	}
	if config.APIKey != "" {
		address.Default("Authorization", "Bearer "+config.APIKey)
	}
	// Azure takes its own keys in this field, and only Entra's tokens, which are JWTs, as a bearer.
	azure := address.Base.Query().Has("api-version") || strings.HasSuffix(address.Base.Hostname(), ".azure.com")
	if azure && !strings.HasPrefix(config.APIKey, "eyJ") {
		address.Default("Api-Key", config.APIKey)
	}
	own := address.Base.String() == defaultBaseURL
	if own && !address.HasCredential() {
		return nil, errors.New("OpenAI needs a key: set OPENAI_API_KEY, or give the base URL of another server")
	}
	c := &client{service: service.New(address)}
	// OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
	c.completionTokens.Store(own)
	return &service.Client{Service: c.service, Send: c.send, Paths: map[wire.Format]string{wire.Chat: chatPath, wire.Responses: "/responses"}}, nil
}

// send changes the request each time that the server rejects a part that it can do without.
func (c *client) send(ctx context.Context, q service.Question) (service.Answer, error) {
	for {
		request := c.request(q)
		body, err := c.service.Post(ctx, chatPath, request)
		switch {
		case err == nil:
			return readReply(body)
		case request.MaxTokens > 0 && service.Rejects(err, "use 'max_completion_tokens'"):
			c.completionTokens.Store(true)
		case request.ResponseFormat != nil && service.Rejects(err, "response_format", "json_schema", "json schema", "json mode", "structured output"):
			c.noSchema.Store(true)
		case request.Temperature != 0 && service.Rejects(err, "temperature"):
			c.noTemperature.Store(true)
		case q.MaxTokens > 0 && service.RejectsLimit(err):
			// The server's own limit is the lower one, but only for a prompt this long.
			q.MaxTokens = 0
		default:
			return service.Answer{}, err
		}
	}
}

// reasoningModel matches OpenAI's models that take no temperature, and only the new name of the limit.
var reasoningModel = lazy.Regexp(`^(o[134]|gpt-[56])`)

func (c *client) request(q service.Question) request {
	r := request{Model: q.Model, Messages: messages(q.Messages), Tools: tools(q.Tools)}
	reasons := reasoningModel().MatchString(q.Model)
	if reasons || c.completionTokens.Load() {
		r.MaxCompletionTokens = q.MaxTokens
	} else {
		r.MaxTokens = q.MaxTokens
	}
	if q.Schema != nil && !reasons && !c.noTemperature.Load() {
		r.Temperature = judgeTemperature
	}
	if q.Schema != nil && !c.noSchema.Load() {
		r.ResponseFormat = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": q.Schema, "strict": true}}
	}
	return r
}
