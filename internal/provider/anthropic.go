package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const (
	anthropicURL = "https://api.anthropic.com"
	messagesPath = "/v1/messages"
	leastLimit   = 256 // a rejected limit on tokens is not halved below this
)

// Anthropic returns a provider that speaks the Messages format. An empty base URL is Anthropic's.
func Anthropic(baseURL, key, headers string) (*HTTP, error) {
	// Anthropic's base URL has no /v1, while other vendors' have it.
	address, err := parseAddress(cmp.Or(baseURL, anthropicURL), key, headers, messagesPath, "/v1")
	if err != nil {
		return nil, err
	}
	address.Default("X-Api-Key", key)
	if address.Base.String() == anthropicURL && !address.HasCredential() {
		return nil, errors.New("the Anthropic API needs a key: set ANTHROPIC_API_KEY")
	}
	return newHTTP(address, map[wire.Format]string{wire.Messages: messagesPath}, new(anthropic)), nil
}

type anthropic struct {
	noSchema atomic.Bool // the model has rejected structured output
	noCache  atomic.Bool // the server has rejected the marks for its cache
}

func (d *anthropic) request(c llm.Conversation, opts llm.Options) wire.Request {
	r := wire.Request{Format: wire.Messages, Conversation: c, Options: opts, Cache: !d.noCache.Load()}
	r.Schema = nil
	var schema map[string]any
	if !d.noSchema.Load() && json.Unmarshal(opts.Schema, &schema) == nil {
		dropArrayBounds(schema)
		r.Schema = rawjson.Of(schema)
	}
	return r
}

func (d *anthropic) relax(sent wire.Request, refusal *wire.StatusError, opts *llm.Options) bool {
	limit := cmp.Or(opts.MaxTokens, wire.DefaultLimit)
	switch {
	case sent.Schema != nil && rejects(refusal, "output_config", "output format", "structured output"):
		d.noSchema.Store(true)
	case sent.Cache && rejects(refusal, "cache_control"):
		d.noCache.Store(true)
	case limit/2 >= leastLimit && rejectsLimit(refusal):
		opts.MaxTokens = limit / 2 // this API cannot do without a limit
	default:
		return false
	}
	return true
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
