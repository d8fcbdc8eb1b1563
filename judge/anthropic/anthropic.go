// Package anthropic is a [judge.Client] for Anthropic's Messages API.
//
// A judge's reply is asked for as structured output, and as plain text from a
// model that rejects that. Rate limits, overload and server errors are retried
// seven times, obeying a Retry-After of up to a minute. A wrong key, model or
// address, or a spent account, is a [judge.FatalError]. A token limit that is
// more than the model can write is halved until it is taken. A reply that ended
// for an unknown reason or at a full context is an error.
package anthropic

import (
	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// DefaultJudge is the model that the specification names for judging: Haiku.
const DefaultJudge = "claude-haiku-5-5"

// Config says where the service is. Nothing is read from the environment.
type Config struct {
	BaseURL string // with any query; Anthropic's by default
	APIKey  string // another server may need none
	Headers string // sent with each call: "Name: value", one a line
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	p, err := NewProvider(config)
	return judge.ProviderClient{Provider: p}, err
}

// NewProvider returns the same as a provider, for whole conversations.
func NewProvider(config Config) (llm.Provider, error) {
	p, err := provider.Anthropic(config.BaseURL, config.APIKey, config.Headers)
	if err != nil {
		return nil, err
	}
	return p, nil
}
