package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Ollama is known by the fingerprint in its replies, or by its port.
var ollamaMark = []byte(`"fp_ollama"`)

const (
	ollamaPort = "11434"
	// kept is more than the few tokens that a server keeps from the start of a prompt that it cuts.
	kept = 8
)

// checkPrompt returns an error if the server gave the model only part of the
// conversation. Ollama does that without a word, and what it drops is the
// start, where the skill is.
func (p *HTTP) checkPrompt(ctx context.Context, model string, c llm.Conversation, usage llm.Usage, body []byte) error {
	if usage.InputTokens == 0 || !bytes.Contains(body, ollamaMark) && p.address.Base.Port() != ollamaPort {
		return nil
	}
	window := p.ollamaWindow(ctx, model)
	if window == 0 || !p.ollamaCut(ctx, model, c, usage, window) {
		return nil
	}
	return fmt.Errorf("the model saw only part of the prompt: Ollama's context of %d tokens does not hold it (about %d) "+
		"and the reply; start Ollama with a larger OLLAMA_CONTEXT_LENGTH", window, max(estimate(c), usage.InputTokens))
}

func estimate(c llm.Conversation) int {
	size := 0
	for _, m := range c.Messages {
		size += tokens.Estimate(m.Text)
		for _, call := range m.Calls {
			size += tokens.Estimate(call.Arguments)
		}
	}
	for _, tool := range c.Tools {
		size += tokens.Estimate(tool.Description) + tokens.Estimate([]byte(tool.Schema))
	}
	return size
}

// ollamaCut decides by the counts where it can. Ollama cuts a long prompt to the
// whole context or, in later versions, to half of it. It drops early messages
// before that, which no count shows, and the start of the prompt when the reply
// needs the room.
func (p *HTTP) ollamaCut(ctx context.Context, model string, c llm.Conversation, usage llm.Usage, window int) bool {
	if usage.InputTokens+usage.OutputTokens > window {
		return true
	}
	halved := usage.InputTokens >= window/2 && usage.InputTokens <= window/2+kept
	mayDrop := len(c.Texts(llm.User, llm.Assistant, llm.Result)) > 1 && estimate(c) > window/2
	return (halved || mayDrop) && !p.ollamaFits(ctx, model, c)
}

// ollama calls Ollama's own API, once. A failure gives nothing, and so no verdict.
func (p *HTTP) ollama(ctx context.Context, method, path string, request []byte) []byte {
	root := strings.TrimSuffix(p.address.Base.EscapedPath(), "/v1")
	resp, _ := p.send(ctx, method, withPath(p.address.URL(""), root+path), request)
	return resp.body
}

// ollamaWindow returns the size of a loaded model's context, or 0.
func (p *HTTP) ollamaWindow(ctx context.Context, model string) int {
	if window, ok := p.windows.Load(model); ok {
		return window.(int)
	}
	for _, loaded := range gjson.GetBytes(p.ollama(ctx, http.MethodGet, "/api/ps", nil), "models").Array() {
		name, window := loaded.Get("name").Str, int(loaded.Get("context_length").Int())
		if strings.EqualFold(name, model) || strings.EqualFold(name, model+":latest") {
			p.windows.Store(model, window)
			return window
		}
	}
	return 0
}

// ollamaFits sends the conversation again for one token, with cutting turned off,
// which only Ollama's own API allows.
func (p *HTTP) ollamaFits(ctx context.Context, model string, c llm.Conversation) bool {
	type object = map[string]any
	var messages []object
	for _, m := range c.Messages {
		var calls []object
		for _, call := range m.Calls {
			call = wellFormed(call)
			calls = append(calls, object{"function": object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)}})
		}
		messages = append(messages, object{"role": m.Role, "content": m.Text, "tool_calls": calls, "tool_name": m.Tool})
	}
	refusal := wire.ReadError(http.StatusOK, p.ollama(ctx, http.MethodPost, "/api/chat", rawjson.Of(object{
		"model": model, "messages": messages, "tools": slice.Map(c.Tools, wire.ChatTool),
		"stream": false, "truncate": false, "options": object{"num_predict": 1},
	})))
	return refusal == nil || !says(refusal, tooLong)
}
