// Package provider reaches a model over HTTP. It holds what every service needs:
// the address and its headers, retries, errors that say what to do and never hold
// the key, and the rules for whether a reply is whole. Package wire has the formats.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/base/conceal"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// HTTP is an [llm.Provider] at one endpoint.
type HTTP struct {
	address address
	dialect dialect
	client  *http.Client
	// What is taken out of the model's replies, and out of the service's errors.
	inReplies, inErrors *redact.Secrets

	reached  atomic.Bool // it has been connected to, so a failure to connect may pass
	answered atomic.Bool // it has taken a call, so the key and the address are right
	windows  sync.Map    // the size of each Ollama model's context, by name
}

// A dialect is what sets one family of services apart from another.
type dialect interface {
	// paths gives the path below the base URL of each format that the services speak.
	paths() map[wire.Format]string
	// header is sent with our own calls. An agent's calls bring their own.
	header() http.Header
	// request writes a call as the service is known to take it.
	request(llm.Conversation, llm.Options) wire.Request
	// relax is told that a request was refused. If that was for a part that the call
	// can do without, it changes the options or itself, and returns true.
	relax(sent wire.Request, refusal error, opts *llm.Options) bool
}

// Reply returns the model's turn, if it read the whole prompt and the service says
// why the turn ended. With an error it still gives the usage.
func (p *HTTP) Reply(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
	if opts.Schema != nil && !json.Valid(opts.Schema) {
		return llm.Reply{}, errors.New("the schema is not JSON")
	}
	c = sendable(c)
	response, body, err := p.post(ctx, c, opts)
	if refusal, ok := errors.AsType[*StatusError](err); ok && len(c.Tools) > 0 && refusal.says(badCall) {
		// The model hears of its mistake as it would from an agent, and can mend it.
		return wire.WithIDs(llm.Reply{Stop: llm.StopCalls, Calls: []llm.Call{{Arguments: refusal.Message}}}, c.Turns()), nil
	}
	if err != nil {
		return llm.Reply{}, err
	}
	turn := withUsableCalls(response)
	err = cmp.Or(p.checkPrompt(ctx, opts.Model, c, turn.Usage, body), p.checkEnding(response.Reason, body))
	if err == nil {
		err = p.conceal(&turn, c, opts.Redact)
	}
	if err != nil {
		return llm.Reply{Stop: llm.StopTruncated, Usage: turn.Usage}, err
	}
	if len(c.Tools) > 0 { // the turn will be sent back, and reasoning left in its text would pile up
		turn.Text = reply.WithoutThinking(turn.Text, c.Texts(llm.System, llm.User, llm.Result)...)
	}
	return wire.WithIDs(turn, c.Turns()), nil
}

// post sends a call, and again each time that the dialect can relax it.
func (p *HTTP) post(ctx context.Context, c llm.Conversation, opts llm.Options) (wire.Response, []byte, error) {
	for {
		request := p.dialect.request(c, opts)
		_, body, err := request.Encode()
		if err != nil {
			return wire.Response{}, nil, err
		}
		target := p.address.URL(p.dialect.paths()[request.Format])
		body, err = p.send(ctx, p.withRetries, http.MethodPost, target, body)
		if err == nil {
			response, err := wire.ReadReply(request.Format, body)
			return response, body, err
		}
		if !p.dialect.relax(request, err, &opts) {
			return wire.Response{}, nil, err
		}
	}
}

// conceal takes this service's keys out of a turn.
func (p *HTTP) conceal(turn *llm.Reply, c llm.Conversation, redactor llm.Redactor) error {
	parts := []*string{&turn.Text}
	for i := range turn.Calls {
		parts = append(parts, &turn.Calls[i].Name, &turn.Calls[i].Arguments)
	}
	asked := c.Texts(llm.User, llm.Assistant, llm.Result)
	for _, part := range parts {
		hidden, err := conceal.Reply(redactor, p.inReplies, *part, asked...)
		if err != nil {
			return err
		}
		*part = hidden
	}
	return nil
}

// Upstream tells the gateway how to pass on the calls of an agent that speaks a
// format. It has no URL if the service does not speak it.
func (p *HTTP) Upstream(format wire.Format) gateway.Upstream {
	path, spoken := p.dialect.paths()[format]
	if !spoken {
		return gateway.Upstream{}
	}
	return gateway.Upstream{
		URL: p.address.URL(path), Header: p.address.Header.Clone(), Keys: conceal.Real(p.inReplies),
		Transport: p.client.Transport,
		MarkCache: func(model string) bool { return format == wire.Chat && cachesOnRequest(model) },
		Refusal: func(status int, header http.Header, body []byte) (error, bool) {
			_, err := p.refusal(status, header.Clone(), body)
			if err == nil {
				err = fmt.Errorf("%s sent a reply that cannot be read", p.address.Base.Host)
			}
			return err, errors.As(err, new(*llm.FatalError))
		},
		Check: func(ctx context.Context, model string, c llm.Conversation, r wire.Response, body []byte) error {
			p.answered.Store(true)
			return cmp.Or(p.checkPrompt(ctx, model, c, r.Usage, body), p.checkProxied(format, r))
		},
	}
}
