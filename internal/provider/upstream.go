package provider

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Upstream is a service as the gateway uses it, to pass on a real agent's own calls in one format.
type Upstream struct {
	Format wire.Format
	Keys   *redact.Secrets // are to be hidden wherever the service repeats them

	service *HTTP
}

// Upstream returns nil if the service does not speak the format.
func (p *HTTP) Upstream(format wire.Format) *Upstream {
	if p.paths[format] == "" {
		return nil
	}
	return &Upstream{Format: format, Keys: redact.Real(p.inReplies), service: p}
}

// NeedsCacheMark reports whether the model caches a prompt only on a request that the agent would not make.
func (u *Upstream) NeedsCacheMark(model string) bool {
	return u.Format == wire.Chat && cachesOnRequest(model)
}

// agentFields are the header fields of an agent that pass, with Anthropic's. Others could name another account.
var agentFields = []string{"Accept", "Openai-Beta", "Originator", "User-Agent", "X-App"}

// Send passes on an agent's call once, with another body.
func (u *Upstream) Send(call *http.Request, body []byte) (*http.Response, error) {
	target := u.service.address.URL(u.service.paths[u.Format])
	// Of the agent's query only this passes, which Anthropic's clients send with beta features.
	if call.URL.Query().Get("beta") == "true" {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&beta=true", "&")
	}
	out, err := http.NewRequestWithContext(call.Context(), http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("Content-Type", "application/json")
	for field, values := range call.Header {
		if slices.Contains(agentFields, field) || strings.HasPrefix(field, "Anthropic-") {
			out.Header[field] = values
		}
	}
	for field, values := range u.service.address.Header {
		if field == "Anthropic-Beta" {
			values = slices.Concat(out.Header[field], values)
		}
		out.Header.Set(field, strings.Join(values, ","))
	}
	return transport.RoundTrip(out)
}

// Explain makes a refusal fit to show. One that every retry would meet becomes a [*llm.FatalError].
func (u *Upstream) Explain(refusal *wire.StatusError, header http.Header) error {
	_, err := u.service.explain(refusal, header)
	return err
}

// Check returns an error if the model saw only part of the prompt, or if the agent would take part of a
// reply for the whole. Agents know only OpenAI's own reasons for the end of a Chat reply.
func (u *Upstream) Check(ctx context.Context, model string, c llm.Conversation, r wire.Response, body []byte) error {
	p := u.service
	p.answered.Store(true)
	err := p.checkPrompt(ctx, model, c, r.Usage, body)
	if u.Format != wire.Chat {
		return err
	}
	known := r.Reason == "length" || r.Reason == "content_filter" || r.Reason == "refusal"
	err = cmp.Or(err, p.checkEnding(r.Reason, nil))
	if err == nil && !known && (r.Stop == llm.StopTruncated || r.Stop == llm.StopRefused) {
		return fmt.Errorf("the server ended the reply early, for the reason %q", p.shown(r.Reason))
	}
	return err
}
