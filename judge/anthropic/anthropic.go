// Package anthropic is a [judge.Client] for Anthropic's Messages API.
//
// A judge's reply is asked for as structured output, and as plain text from a
// model that rejects that. Rate limits, overload and server errors are retried
// five times, obeying a Retry-After of up to a minute. A wrong key, model or
// address is a [judge.FatalError].
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/service"
)

// DefaultJudge is the model that the specification names for judging: Haiku.
const DefaultJudge = "claude-haiku-5-5"

const defaultBaseURL = "https://api.anthropic.com"

// Config says where the service is. Nothing is read from the environment.
type Config struct {
	BaseURL string // Anthropic's by default
	APIKey  string
}

type client struct {
	messages sdk.MessageService
	service  *service.Service
	noSchema atomic.Bool // the model has rejected structured output
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	// The SDK adds /v1 itself, while other vendors' base URLs hold it.
	baseURL := strings.TrimSuffix(strings.TrimRight(cmp.Or(config.BaseURL, defaultBaseURL), "/"), "/v1")
	if baseURL == defaultBaseURL && config.APIKey == "" {
		return nil, errors.New("the Anthropic API needs a key: set ANTHROPIC_API_KEY")
	}
	server, err := service.New(baseURL, config.APIKey)
	if err != nil {
		return nil, err
	}
	return &client{service: server, messages: sdk.NewMessageService(
		option.WithBaseURL(baseURL), option.WithAPIKey(config.APIKey),
		option.WithHTTPClient(server), option.WithMaxRetries(0),
		// The caller's context sets the real limit. With none of its own, the SDK refuses long replies.
		option.WithRequestTimeout(24*time.Hour),
	)}, nil
}

func (c *client) Complete(ctx context.Context, req judge.Request) (judge.Response, error) {
	params := sdk.MessageNewParams{
		Model: req.Model, MaxTokens: int64(req.MaxTokens),
		Messages: []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(req.Prompt))},
	}
	if req.System != "" {
		params.System = []sdk.TextBlockParam{{Text: req.System}}
	}
	if req.Schema != nil && !c.noSchema.Load() {
		if err := json.Unmarshal(req.Schema, &params.OutputConfig.Format.Schema); err != nil {
			return judge.Response{}, fmt.Errorf("the schema: %w", err)
		}
		dropArrayBounds(params.OutputConfig.Format.Schema)
	}
	message, err := c.messages.New(ctx, params)
	if params.OutputConfig.Format.Schema != nil && service.Rejects(err, "output_config", "output format", "structured output") {
		c.noSchema.Store(true)
		return c.Complete(ctx, req)
	}
	if err != nil {
		return judge.Response{}, err
	}
	return c.response(message)
}

// dropArrayBounds takes out the keywords that the API's structured output lacks.
func dropArrayBounds(schema map[string]any) {
	if schema["type"] == "array" {
		delete(schema, "minItems")
		delete(schema, "maxItems")
	}
	for _, value := range schema {
		if inner, ok := value.(map[string]any); ok {
			dropArrayBounds(inner)
		}
	}
}

func (c *client) response(message *sdk.Message) (judge.Response, error) {
	if message == nil || message.StopReason == "" {
		return judge.Response{}, errors.New("the server's reply holds no finished message")
	}
	var text strings.Builder
	for _, block := range message.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	usage := message.Usage
	resp := judge.Response{Text: c.service.Keys.Hide(text.String()), Stop: judge.StopTruncated, Usage: judge.Usage{
		InputTokens:  int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens),
		OutputTokens: int(usage.OutputTokens),
	}}
	switch message.StopReason {
	case sdk.StopReasonEndTurn, sdk.StopReasonStopSequence:
		resp.Stop = judge.StopEnd
	case sdk.StopReasonRefusal:
		resp.Stop = judge.StopRefused
	}
	return resp, nil
}
