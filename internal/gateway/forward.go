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
	"time"

	"github.com/skilltck/conformance/internal/wire"
)

const (
	maxReplyBytes   = 64 << 20    // the largest reply that is passed on
	maxRefusalBytes = 64 << 10    // how much of a refusal is
	checkTime       = time.Minute // how long the check of a reply may take
)

// declining are the statuses of a server that lacks a path, or dislikes a part of a
// request. A translation has only what every server takes, and what this one needs back.
var declining = []int{
	http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusUnprocessableEntity, http.StatusNotImplemented,
}

// responseFields are the header fields that reach the agent. Others could name the user's account.
var responseFields = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}

// forward passes a call on, and the answer back. If the server declines the call
// as the agent wrote it, forward writes nothing and returns false.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, e *exchange) bool {
	upstream := p.route.Upstream
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open = slices.DeleteFunc(p.open, func(other *exchange) bool { return other == e })
		p.payUncounted(e)
	}()
	response, err := upstream.Send(r, e.request)
	if err != nil {
		if r.Context().Err() == nil { // else the agent hung up or was ended, which is no fault of the provider's
			p.fail(e, fmt.Errorf("cannot reach the model's server: %s", upstream.Keys.Hide(err.Error())))
		}
		wire.WriteError(w, &wire.StatusError{Status: http.StatusBadGateway, Message: "cannot reach the model's server"})
		return true
	}
	defer response.Body.Close()
	if slices.Contains(declining, response.StatusCode) {
		return false
	}
	for _, field := range responseFields {
		w.Header()[field] = response.Header[field]
	}
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough
		hidden := []byte(upstream.Keys.Hide(string(body)))
		refusal := cmp.Or(wire.ReadError(response.StatusCode, hidden), &wire.StatusError{Status: response.StatusCode})
		p.fail(e, upstream.Explain(refusal, response.Header))
		w.WriteHeader(response.StatusCode)
		_, _ = w.Write(hidden)
		return true
	}
	err = p.relay(w, response.Body, e)
	p.finish(r.Context(), e, response.Header)
	if !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // the agent is to see the connection break, as it would without us
	}
	return true
}

// relay passes a reply on line by line, and keeps each line before the agent has it.
func (p *Proxy) relay(w http.ResponseWriter, body io.Reader, e *exchange) (err error) {
	lines := bufio.NewReader(io.LimitReader(body, maxReplyBytes))
	for err == nil {
		_ = http.NewResponseController(w).Flush() // an agent that has gone ends the request's context
		var line string
		line, err = lines.ReadString('\n')
		line = p.route.Upstream.Keys.Hide(line)
		p.mu.Lock()
		e.reply = append(e.reply, line...)
		p.mu.Unlock()
		_, _ = io.WriteString(w, line)
	}
	return err
}

// finish takes in a reply that has ended. ctx is that of the agent's request.
func (p *Proxy) finish(ctx context.Context, e *exchange, header http.Header) {
	p.mu.Lock()
	response, err := wire.ReadReply(e.Format, e.reply)
	p.take(e, response, err == nil)
	answered, response := e.answered, e.response
	p.mu.Unlock()
	switch refusal, refused := errors.AsType[*wire.StatusError](err); {
	case answered && e.Main:
		// An agent may hang up as soon as it has the last event.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTime)
		defer cancel()
		if err := p.route.Upstream.Check(ctx, p.route.Model, e.Conversation, response, e.reply); err != nil {
			p.end(err)
		}
	case answered:
	case refused:
		p.fail(e, p.route.Upstream.Explain(refusal, header))
	case ctx.Err() == nil && err != nil:
		p.fail(e, fmt.Errorf("cannot read the answer of the model's server: %w", err))
	}
}

// settleAll takes in each reply that is whole. An agent acts on a stream's last event, so
// its next call, or its exit, can come before the stream has closed. If the main conversation
// has moved on, the agent has given up on its earlier calls, and what has come of them is all.
func (p *Proxy) settleAll(movedOn bool) {
	for _, e := range p.open {
		if response, err := wire.ReadReply(e.Format, e.reply); err == nil || movedOn && e.Main {
			p.take(e, response, err == nil)
		}
	}
}
