// Package openai is a [judge.Client] for OpenAI's Responses API, and for the Chat
// Completions API, which Azure, Gemini, Mistral, OpenRouter, Ollama, llama.cpp, vLLM
// and many others serve. A BaseURL that ends in /responses or /chat/completions
// names its server's format.
//
// A judge's reply is asked for as structured output and at a temperature near
// 0, as far as the server takes those. An answer is sampled as the server sees
// fit. The token limit is sent under the name that the server knows, and left
// out if it is more than the model can write.
//
// Rate limits and server errors are retried seven times, obeying a Retry-After of
// up to a minute. A wrong key, model or address, or a spent account, is a
// [judge.FatalError]. A prompt that Ollama cut, and a reply that ended for
// an unknown reason or at a full context, are errors.
package openai

import (
	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// Config says where the server is. Nothing is read from the environment.
type Config struct {
	BaseURL string // up to and including /v1, with any query; OpenAI's by default
	APIKey  string // local servers need none
	Headers string // sent with each call: "Name: value", one a line
}

// New returns a client.
func New(config Config) (judge.Client, error) {
	p, err := NewProvider(config)
	return judge.ProviderClient{Provider: p}, err
}

// NewProvider returns the same as a provider, for whole conversations.
func NewProvider(config Config) (llm.Provider, error) {
	p, err := provider.OpenAI(config.BaseURL, config.APIKey, config.Headers)
	if err != nil {
		return nil, err
	}
	return p, nil
}
