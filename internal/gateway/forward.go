package gateway

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const (
	// maxReplyBytes is the size of the largest reply that is passed on.
	maxReplyBytes = 64 << 20
	// maxRefusalBytes is how much of a provider's refusal is passed on.
	maxRefusalBytes = 64 << 10
)

// An openCall is on its way to the provider and back.
type openCall struct {
	call Call
	// request is the body that is passed on, or nil if the call is translated.
	request []byte
	// played is the reply, if the provider is not asked.
	played *llm.Reply
	// header is the provider's. refused is set if the provider turned the call
	// down, and broken if it could not be reached. Only the call's own handler
	// touches these.
	header          http.Header
	refused, broken error
	declined        bool // the provider does not take the call as the agent wrote it

	// The proxy's mutex guards the rest.
	reply    []byte
	response wire.Response // as far as it has been taken in
	answered bool
	partial  bool // the reply broke off, and its whole calls were taken in
}

// declining are the statuses of a server that lacks a path, or dislikes a part of a
// request. A translation has only what every server takes, and what this one needs back.
var declining = []int{
	http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusUnprocessableEntity, http.StatusNotImplemented,
}

// watch readies a provider's response for the agent.
func (p *Proxy) watch(response *http.Response, f *openCall) error {
	f.header = response.Header
	response.Header, response.ContentLength, response.Trailer = only(responseFields, response.Header), -1, nil
	if response.StatusCode == http.StatusOK {
		lines := bufio.NewReader(io.LimitReader(response.Body, maxReplyBytes))
		response.Body = &tap{Closer: response.Body, lines: lines, proxy: p, openCall: f}
		return nil
	}
	defer response.Body.Close()
	if p.route.Provider != nil && slices.Contains(declining, response.StatusCode) {
		f.declined = true
		return errors.ErrUnsupported
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes))
	if err != nil {
		return err
	}
	text := p.route.Upstream.Keys.Hide(string(body))
	response.Body = io.NopCloser(strings.NewReader(text))
	p.refuse(f, response.StatusCode, []byte(text))
	return nil
}

// refuse notes that the provider turned a call down.
func (p *Proxy) refuse(f *openCall, status int, body []byte) {
	upstream := p.route.Upstream
	message := cmp.Or(wire.ErrorMessage(body), strings.TrimSpace(string(body)), http.StatusText(status))
	f.refused = &wire.StatusError{Status: status, Message: plain.Cut(upstream.Keys.Hide(message), 500)}
	fatal := status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound
	if upstream.Refusal != nil {
		var explained error
		explained, fatal = upstream.Refusal(status, f.header, body)
		f.refused = cmp.Or(explained, f.refused)
	}
	p.fail(f, f.refused)
	if fatal && f.call.Main {
		p.end(f.refused)
	}
}

// fail notes a failure of the provider, unless the call was answered after all.
func (p *Proxy) fail(f *openCall, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case f.answered:
	case f.call.Main:
		p.lastErr = err
	case p.delegates(f.call):
		p.delegatedErrs[taskOf(f.call)] = err
	}
}

// tap passes a reply on line by line, and keeps each line before the agent has it.
type tap struct {
	io.Closer
	lines    *bufio.Reader
	proxy    *Proxy
	openCall *openCall
	rest     []byte
	err      error
}

func (t *tap) Read(out []byte) (int, error) {
	if len(t.rest) == 0 && t.err == nil {
		t.rest, t.err = t.lines.ReadBytes('\n')
		t.rest = []byte(t.proxy.route.Upstream.Keys.Hide(string(t.rest)))
		t.proxy.mu.Lock()
		t.openCall.reply = append(t.openCall.reply, t.rest...)
		t.proxy.mu.Unlock()
	}
	if len(t.rest) == 0 {
		return 0, t.err
	}
	n := copy(out, t.rest)
	t.rest = t.rest[n:]
	return n, nil
}

// settleAll takes in each reply that is whole. An agent acts on a stream's last
// event, so its next call, or its exit, can come before the stream has closed.
func (p *Proxy) settleAll() {
	for _, f := range p.open {
		_ = p.settle(f)
	}
}

// settle takes in a reply, or says why it is not whole. It can be repeated.
func (p *Proxy) settle(f *openCall) error {
	response, err := wire.ReadReply(f.call.Format, f.reply)
	if err == nil {
		p.take(f, response)
	}
	return err
}

// take adds a whole reply to the session. Taken again, it only corrects the usage,
// which some streams send after their last event.
func (p *Proxy) take(f *openCall, response wire.Response) {
	p.count(f, response)
	if f.answered || f.partial {
		return
	}
	f.answered = true
	p.remember(response.Reply)
	if f.call.Main {
		p.addTurn(response.Reply)
		p.lastErr = nil
	}
	if p.delegates(f.call) {
		p.commitDelegated(response.Reply)
		delete(p.delegatedErrs, taskOf(f.call))
	}
}

// count adds the tokens of a call that are not counted yet.
func (p *Proxy) count(f *openCall, response wire.Response) {
	more := response.Usage.Sub(f.response.Usage)
	f.response, p.seen.Usage = response, p.seen.Usage.Add(more)
	if p.route.Paid != nil && more != (llm.Usage{}) {
		p.route.Paid(more)
	}
}

// takePart takes in the whole calls of a reply that broke off. Agents run a call as
// soon as they have it, and may then ask again as if it had never come.
func (p *Proxy) takePart(f *openCall) {
	if f.answered || f.partial {
		return
	}
	response, _ := wire.ReadReply(f.call.Format, f.reply)
	p.count(f, response)
	if len(response.Calls) == 0 {
		return
	}
	f.partial, response.Stop = true, llm.StopTruncated
	p.remember(response.Reply)
	if f.call.Main {
		p.commit(response.Reply)
	} else if p.delegates(f.call) {
		p.commitDelegated(response.Reply)
	}
}

// finish ends a forwarded call. ctx is that of the agent's request.
func (p *Proxy) finish(ctx context.Context, f *openCall) {
	p.mu.Lock()
	p.open = slices.DeleteFunc(p.open, func(other *openCall) bool { return other == f })
	err := p.settle(f)
	p.takePart(f)
	p.mu.Unlock()
	reported, isReport := errors.AsType[*wire.ReportedError](err)
	switch {
	case f.answered:
		p.check(ctx, f)
	case f.refused != nil, f.declined:
	case isReport:
		p.refuse(f, http.StatusOK, reported.Body)
	case ctx.Err() != nil:
		// The agent hung up or was ended, which is no fault of the provider's.
	default:
		p.fail(f, cmp.Or(f.broken, fmt.Errorf("cannot read the answer of the model's server: %w", err)))
	}
}

// checkTime is how long an upstream's Check may take.
const checkTime = time.Minute

func (p *Proxy) check(ctx context.Context, f *openCall) {
	if p.route.Upstream.Check == nil || !f.call.Main {
		return
	}
	// An agent may hang up as soon as it has the last event.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTime)
	defer cancel()
	if err := p.route.Upstream.Check(ctx, p.route.Model, f.call.Conversation, f.response, f.reply); err != nil {
		p.end(err)
	}
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, f *openCall) {
	defer p.finish(r.Context(), f)
	upstream := p.route.Upstream
	proxy := httputil.ReverseProxy{
		Transport:      upstream.Transport,
		FlushInterval:  -1,
		ErrorLog:       log.New(io.Discard, "", 0),
		Rewrite:        func(r *httputil.ProxyRequest) { upstream.rewrite(r, f.request) },
		ModifyResponse: func(response *http.Response) error { return p.watch(response, f) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if f.declined {
				return
			}
			f.broken = fmt.Errorf("cannot reach the model's server: %s", upstream.Keys.Hide(err.Error()))
			wire.WriteError(w, &wire.StatusError{Status: http.StatusBadGateway, Message: "cannot reach the model's server"})
		},
	}
	proxy.ServeHTTP(w, r)
}
