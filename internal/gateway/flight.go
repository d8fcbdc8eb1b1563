package gateway

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
)

const (
	// maxReplyBytes is the size of the largest reply that is passed on.
	maxReplyBytes = 64 << 20
	// maxRefusalBytes is how much of a provider's refusal is passed on.
	maxRefusalBytes = 64 << 10
)

// flight is a call on its way to the provider and back.
type flight struct {
	call Call
	// request is the body that the provider gets.
	request []byte
	// played is the reply, if the provider is not asked.
	played *wire.Reply
	// header is the provider's. refused is set if the provider turned the call
	// down, and broken if it could not be reached. Only the call's own handler
	// touches these.
	header          http.Header
	refused, broken error

	// The proxy's mutex guards the rest.
	reply    []byte
	counted  wire.Usage
	answered bool
}

// watch readies a provider's response for the agent.
func (p *Proxy) watch(response *http.Response, f *flight) error {
	f.header = response.Header
	response.Header, response.ContentLength, response.Trailer = only(responseFields, response.Header), -1, nil
	if response.StatusCode == http.StatusOK {
		lines := bufio.NewReader(io.LimitReader(response.Body, maxReplyBytes))
		response.Body = &tap{Closer: response.Body, lines: lines, proxy: p, flight: f}
		return nil
	}
	defer response.Body.Close()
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
func (p *Proxy) refuse(f *flight, status int, body []byte) {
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

// fail notes a failure of the provider, unless the call is a side call or was
// answered after all.
func (p *Proxy) fail(f *flight, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f.call.Main && !f.answered {
		p.seen.Failure = err
	}
}

// tap passes a reply on line by line, and keeps each line before the agent has it.
type tap struct {
	io.Closer
	lines  *bufio.Reader
	proxy  *Proxy
	flight *flight
	rest   []byte
	err    error
}

func (t *tap) Read(out []byte) (int, error) {
	if len(t.rest) == 0 && t.err == nil {
		t.rest, t.err = t.lines.ReadBytes('\n')
		t.rest = []byte(t.proxy.route.Upstream.Keys.Hide(string(t.rest)))
		t.proxy.mu.Lock()
		t.flight.reply = append(t.flight.reply, t.rest...)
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
	for _, f := range p.flights {
		_ = p.settle(f)
	}
}

// settle takes in a reply, or says why it is not whole. It can be repeated.
func (p *Proxy) settle(f *flight) error {
	reply, err := wire.ReadReply(f.call.Format, f.reply)
	if err != nil {
		return err
	}
	p.seen.Usage = p.seen.Usage.Add(reply.Usage).Add(wire.Usage{Input: -f.counted.Input, Output: -f.counted.Output})
	f.counted = reply.Usage
	if f.call.Main && !f.answered {
		p.commit(reply)
		p.seen.Last, p.seen.Turns, p.seen.Failure = reply, p.seen.Turns+1, nil
	}
	if p.delegates(f.call) && !f.answered {
		p.commitDelegated(reply)
	}
	f.answered = true
	return nil
}

// land ends a flight. ctx is that of the agent's request.
func (p *Proxy) land(ctx context.Context, f *flight) {
	defer p.busy.Done()
	p.mu.Lock()
	p.flights = slices.DeleteFunc(p.flights, func(other *flight) bool { return other == f })
	err := p.settle(f)
	p.mu.Unlock()
	reported, isReport := errors.AsType[*wire.ReportedError](err)
	switch {
	case f.answered:
		p.check(ctx, f)
	case f.refused != nil:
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

func (p *Proxy) check(ctx context.Context, f *flight) {
	if p.route.Upstream.Check == nil || !f.call.Main {
		return
	}
	// An agent may hang up as soon as it has the last event.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTime)
	defer cancel()
	if err := p.route.Upstream.Check(ctx, p.route.Model, f.call.Conversation, f.counted, f.reply); err != nil {
		p.end(err)
	}
}
