package provider

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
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

// OpenAI returns a provider that speaks the Chat format. An empty base URL is OpenAI's.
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
	// OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
	d.completionTokens.Store(own)
	return newHTTP(address, d), nil
}

// openAI holds what the server has turned out to want.
type openAI struct {
	completionTokens atomic.Bool // max_completion_tokens in place of max_tokens
	noSchema         atomic.Bool
	noTemperature    atomic.Bool
}

func (*openAI) paths() map[wire.Format]string {
	return map[wire.Format]string{wire.Chat: chatPath, wire.Responses: responsesPath}
}

func (*openAI) header() http.Header { return nil }

// reasoningModel matches OpenAI's models that take no temperature, and only the new name of the limit.
var reasoningModel = lazy.Regexp(`^(o[134]|gpt-[56])`)

func (d *openAI) request(c llm.Conversation, opts llm.Options) wire.Request {
	r := wire.Request{Format: wire.Chat, Conversation: c, Options: opts}
	reasons := reasoningModel().MatchString(opts.Model)
	r.CompletionTokens = reasons || d.completionTokens.Load()
	if opts.Schema != nil && !reasons && !d.noTemperature.Load() {
		r.Temperature = judgeTemperature
	}
	if d.noSchema.Load() {
		r.Schema = nil
	}
	return r
}

func (d *openAI) relax(sent wire.Request, refusal error, opts *llm.Options) bool {
	switch {
	case sent.MaxTokens > 0 && !sent.CompletionTokens && rejects(refusal, "use 'max_completion_tokens'"):
		d.completionTokens.Store(true)
	case sent.Schema != nil && rejects(refusal, "response_format", "json_schema", "json schema", "json mode", "structured output"):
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
