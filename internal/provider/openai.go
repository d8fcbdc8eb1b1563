package provider

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const (
	openAIURL        = "https://api.openai.com/v1"
	chatPath         = "/chat/completions"
	responsesPath    = "/responses"
	judgeTemperature = 0.01 // some servers take 0 for "not set"
)

// OpenAI returns a provider that speaks Responses to OpenAI, whose base URL is the
// default, and Chat to any other server. A URL that ends in the path of either
// format names the only one that its server speaks.
func OpenAI(baseURL, key, headers string) (*HTTP, error) {
	address, err := parseAddress(cmp.Or(baseURL, openAIURL), key, headers, chatPath, responsesPath)
	if err != nil {
		return nil, err
	}
	if key != "" {
		address.Default("Authorization", "Bearer "+key)
	}
	// Azure takes its own keys in this field, and only Entra's tokens, which are JWTs, as a bearer.
	azure := address.Base.Query().Has("api-version") || strings.HasSuffix(address.Base.Hostname(), ".azure.com")
	if azure && !strings.HasPrefix(key, "eyJ") {
		address.Default("Api-Key", key)
	}
	own := address.Base.String() == openAIURL
	if own && !address.HasCredential() {
		return nil, errors.New("OpenAI needs a key: set OPENAI_API_KEY, or give the base URL of another server")
	}
	d := new(openAI)
	given, _ := url.Parse(strings.TrimSpace(baseURL)) // parseAddress has read it
	d.only = wire.FormatOf(strings.TrimRight(given.Path, "/"))
	d.responses.Store(d.only == wire.Responses || own && d.only != wire.Chat)
	// OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
	d.completionTokens.Store(own)
	paths := map[wire.Format]string{wire.Chat: chatPath, wire.Responses: responsesPath}
	if path, named := paths[d.only]; named {
		paths = map[wire.Format]string{d.only: path}
	}
	return newHTTP(address, paths, d), nil
}

// openAI holds what the server has turned out to want.
type openAI struct {
	only wire.Format // the format that the user named, if any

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

func (d *openAI) request(c llm.Conversation, opts llm.Options) wire.Request {
	r := wire.Request{Format: wire.Chat, Conversation: c, Options: opts}
	reasons := reasoningModel().MatchString(opts.Model)
	r.CompletionTokens = reasons || d.completionTokens.Load()
	r.Cache = cachesOnRequest(opts.Model) && !d.noCache.Load()
	r.FillSignature, r.FillReasoning = d.signatures.Load(), d.reasoningContent.Load()
	if d.responses.Load() {
		_, refused := d.noReasoning.Load(opts.Model)
		r.Format, r.Reasoning = wire.Responses, len(c.Tools) > 0 && !refused
	}
	// Google warns that Gemini 3 loops at a low temperature.
	if opts.Schema != nil && !reasons && !d.noTemperature.Load() && !strings.Contains(opts.Model, "gemini-3") {
		r.Temperature = judgeTemperature
	}
	if d.noSchema.Load() {
		r.Schema = nil
	}
	return r
}

func (d *openAI) relax(sent wire.Request, refusal *wire.StatusError, opts *llm.Options) bool {
	chat := sent.Format == wire.Chat
	switch {
	case chat && d.only == "" && refusal.Status/100 == 4 && strings.Contains(refusal.Message, "v1/responses"):
		// OpenAI asks for that with some models, and with others when a call has tools.
		d.responses.Store(true)
	case sent.Reasoning && rejects(refusal, "include", "encrypted"):
		d.noReasoning.Store(opts.Model, true)
	case chat && !sent.FillSignature && rejects(refusal, "thought_signature", "thought signature"):
		d.signatures.Store(true)
	case chat && !sent.FillReasoning && rejects(refusal, "reasoning_content"):
		d.reasoningContent.Store(true)
	case chat && sent.Cache && rejects(refusal, "cache_control"):
		d.noCache.Store(true)
	case chat && sent.MaxTokens > 0 && !sent.CompletionTokens && rejects(refusal, "use 'max_completion_tokens'"):
		d.completionTokens.Store(true)
	case sent.Schema != nil && rejects(refusal, "response_format", "schema", "json mode", "structured output"):
		d.noSchema.Store(true)
	case sent.Temperature != 0 && rejects(refusal, "temperature"):
		d.noTemperature.Store(true)
	case opts.MaxTokens > 0 && rejectsLimit(refusal):
		// The server's own limit is the lower one, but only for a prompt this long.
		opts.MaxTokens = 0
	default:
		return false
	}
	return true
}
