// Package anthropic is a [judge.Client] for Anthropic's Messages API.
//
// A judge's reply is asked for as structured output, and as plain text from a
// model that rejects that. Rate limits, overload and server errors are retried
// five times, obeying a Retry-After of up to a minute. A wrong key, model or
// address, or a spent account, is a [judge.FatalError]. A token limit that is
// more than the model can write is halved until it is taken. A reply that ended
// for an unknown reason or at a full context is an error.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/service"
)

// DefaultJudge is the model that the specification names for judging: Haiku.
const DefaultJudge = "claude-haiku-5-5"

const (
	defaultBaseURL = "https://api.anthropic.com"
	messagesPath   = "/v1/messages"
	leastLimit     = 256 // a rejected limit on tokens is not halved below this
)

// Config says where the service is. Nothing is read from the environment.
type Config struct {
	BaseURL string // with any query; Anthropic's by default
	APIKey  string // another server may need none
	Headers string // sent with each call: "Name: value", one a line
}

type client struct {
	messages sdk.MessageService
	noSchema atomic.Bool // the model has rejected structured output
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	// The SDK adds /v1 itself, while other vendors' base URLs hold it.
	address, err := service.ParseAddress(cmp.Or(config.BaseURL, defaultBaseURL), config.APIKey, config.Headers, messagesPath, "/v1")
	if err != nil {
		return nil, err
	}
	address.Default("X-Api-Key", config.APIKey)
	if address.Base.String() == defaultBaseURL && !address.HasCredential() {
		return nil, errors.New("the Anthropic API needs a key: set ANTHROPIC_API_KEY")
	}
	server := service.New(address)
	base := address.URL("")
	base.RawQuery = "" // the service adds it
	c := &client{messages: sdk.NewMessageService(
		option.WithBaseURL(base.String()), option.WithHTTPClient(server), option.WithMaxRetries(0),
		// The caller's context sets the real limit. With none of its own, the SDK refuses long replies.
		option.WithRequestTimeout(24*time.Hour),
	)}
	return &service.Client{Service: server, Send: c.send, Paths: map[wire.Format]string{wire.Messages: messagesPath}}, nil
}

// send changes the request each time that the server rejects a part that it can do without.
func (c *client) send(ctx context.Context, q service.Question) (service.Answer, error) {
	params := request(q)
	if q.Schema != nil && !c.noSchema.Load() {
		if err := json.Unmarshal(q.Schema, &params.OutputConfig.Format.Schema); err != nil {
			return service.Answer{}, fmt.Errorf("the schema: %w", err)
		}
		dropArrayBounds(params.OutputConfig.Format.Schema)
	}
	message, err := c.messages.New(ctx, params)
	switch {
	case err == nil:
		return readReply(message)
	case params.OutputConfig.Format.Schema != nil && service.Rejects(err, "output_config", "output format", "structured output"):
		c.noSchema.Store(true)
	case q.MaxTokens/2 >= leastLimit && service.RejectsLimit(err):
		q.MaxTokens /= 2 // this API cannot do without a limit
	default:
		return service.Answer{}, err
	}
	return c.send(ctx, q)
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
