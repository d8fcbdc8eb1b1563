package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const (
	judgeTemperature = 0.01 // some servers take 0 for "not set"
	leastLimit       = 256  // a rejected limit on tokens is not halved below this
)

// A dialect is what a service speaks, and what it has turned out to want.
type dialect struct {
	paths map[wire.Format]string // below the base URL, of each of its formats

	responses        atomic.Bool // Responses in place of Chat
	completionTokens atomic.Bool // max_completion_tokens in place of max_tokens
	signatures       atomic.Bool // Gemini's signature on every turn with calls
	reasoningContent atomic.Bool // DeepSeek's reasoning on those
	noSchema         atomic.Bool
	noTemperature    atomic.Bool
	noCache          atomic.Bool
	noReasoning      sync.Map // the models that have no encrypted reasoning to give
}

// reasoningModel matches OpenAI's models that take no temperature, and only the new name of the limit.
var reasoningModel = lazy.Regexp(`^(o[134]|gpt-[56])`)

// cachesOnRequest knows Anthropic's models by their names at OpenRouter and its like.
// The other models behind Chat cache by themselves.
func cachesOnRequest(model string) bool { return strings.Contains(model, "anthropic/") }

// request writes a call as the service is known to take it.
func (d *dialect) request(c llm.Conversation, opts llm.Options) wire.Request {
	r := wire.Request{Format: wire.Chat, Conversation: c, Options: opts}
	if d.noSchema.Load() {
		r.Schema = nil
	}
	if d.paths[wire.Messages] != "" {
		r.Format, r.Cache = wire.Messages, !d.noCache.Load()
		var schema map[string]any
		if json.Unmarshal(r.Schema, &schema) == nil {
			dropArrayBounds(schema)
			r.Schema = rawjson.Of(schema)
		}
		return r
	}
	reasons := reasoningModel().MatchString(opts.Model)
	if d.responses.Load() {
		_, refused := d.noReasoning.Load(opts.Model)
		r.Format, r.Reasoning = wire.Responses, len(c.Tools) > 0 && !refused
	} else {
		r.CompletionTokens = reasons || d.completionTokens.Load()
		r.Cache = cachesOnRequest(opts.Model) && !d.noCache.Load()
		r.FillSignature, r.FillReasoning = d.signatures.Load(), d.reasoningContent.Load()
	}
	// Google warns that Gemini 3 loops at a low temperature.
	if opts.Schema != nil && !reasons && !d.noTemperature.Load() && !strings.Contains(opts.Model, "gemini-3") {
		r.Temperature = judgeTemperature
	}
	return r
}

// dropArrayBounds takes out the keywords that Anthropic's structured output lacks.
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

// relax is told that a request was refused. If that was for a part that the call
// can do without, it changes the options or itself, and returns true.
func (d *dialect) relax(sent wire.Request, refusal *wire.StatusError, opts *llm.Options) bool {
	said := strings.ToLower(refusal.Message + " " + refusal.Labels)
	rejects := func(words ...string) bool {
		holds := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
		return holds && slices.Contains([]int{400, 422, 501}, refusal.Status)
	}
	// The limit on the reply is more than the model writes, or than is left of its context.
	overLimit := rejects("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens",
		"maximum context length", "output tokens")
	chat, messages := sent.Format == wire.Chat, sent.Format == wire.Messages
	switch half := cmp.Or(opts.MaxTokens, wire.DefaultLimit) / 2; {
	case chat && d.paths[wire.Responses] != "" && refusal.Status/100 == 4 && strings.Contains(said, "v1/responses"):
		// OpenAI asks for that with some models, and with others when a call has tools.
		d.responses.Store(true)
	case sent.Reasoning && rejects("include", "encrypted"):
		d.noReasoning.Store(opts.Model, true)
	case chat && !sent.FillSignature && rejects("thought_signature", "thought signature"):
		d.signatures.Store(true)
	case chat && !sent.FillReasoning && rejects("reasoning_content"):
		d.reasoningContent.Store(true)
	case sent.Cache && rejects("cache_control"):
		d.noCache.Store(true)
	case chat && sent.MaxTokens > 0 && !sent.CompletionTokens && rejects("use 'max_completion_tokens'"):
		d.completionTokens.Store(true)
	case sent.Schema != nil && messages && rejects("output_config", "output format", "structured output"),
		sent.Schema != nil && !messages && rejects("response_format", "schema", "json mode", "structured output"):
		d.noSchema.Store(true)
	case sent.Temperature != 0 && rejects("temperature"):
		d.noTemperature.Store(true)
	case overLimit && messages && half >= leastLimit:
		opts.MaxTokens = half // this API cannot do without a limit
	case overLimit && !messages && opts.MaxTokens > 0:
		opts.MaxTokens = 0 // the server's own limit is the lower one, but only for a prompt this long
	default:
		return false
	}
	return true
}
