package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
)

// Transcript is what a [Proxy] has seen.
type Transcript struct {
	// Conversation is the main conversation, with each message once and the
	// tools of its first request. If the agent summarises its history, the
	// summary follows what it replaced. The messages of sub-agents stand between
	// the others, and are marked.
	Conversation wire.Conversation
	// Last is the model's last reply in the main conversation.
	Last wire.Reply
	// Turns counts the model's replies in the main conversation.
	Turns int
	// Calls counts the calls that were forwarded, side calls and retries included.
	Calls int
	// Usage is the sum over all of those calls.
	Usage wire.Usage
	// Failure is the provider's failure on the last call of the main
	// conversation, or nil if it answered.
	Failure error
}

// Proxy is a gateway that forwards one launch's calls to a provider, and
// streams the answers back. The agent never sees the key, and can reach nothing
// of the provider's but the inference path with the one model.
//
// It fails when Allow refuses a call, a limit is passed, a request cannot be
// read, or the main conversation meets a fatal refusal or fails its Check.
type Proxy struct {
	latch
	route Route
	// closed ends the calls in flight, and busy waits for them.
	closed context.Context
	close  context.CancelFunc
	busy   sync.WaitGroup

	mu     sync.Mutex
	thread thread
	seen   Transcript
	// unanswered are the new messages of the last main request, until it has its reply.
	unanswered []wire.Message
	awaited    []string // the IDs of sub-agents' calls that have no result yet
	flights    []*flight
}

// NewProxy returns a gateway that forwards along the route.
func NewProxy(route Route) *Proxy {
	route.MaxRequests = cmp.Or(route.MaxRequests, DefaultMaxProxied)
	route.Upstream.Keys = cmp.Or(route.Upstream.Keys, new(redact.Secrets))
	p := &Proxy{latch: newLatch(), route: route, thread: thread{prompt: route.Prompt}}
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Close breaks off the calls in flight, and waits until they are accounted for.
// Call it when the agent has ended, before Err and Transcript.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.busy.Wait()
}

// Transcript returns what has passed so far.
func (p *Proxy) Transcript() Transcript {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settleAll()
	t := p.seen
	t.Conversation.Messages = slices.Concat(t.Conversation.Messages, p.unanswered)
	return t
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if answerOther(w, r) {
		return
	}
	call, err := readCall(w, r)
	var f *flight
	if err == nil {
		f, err = p.admit(call)
	}
	if err != nil {
		if !errors.Is(err, errAbandoned) && !errors.Is(err, errRemoteFile) {
			p.end(err)
		}
		wire.WriteError(w, err)
		return
	}
	if f.played != nil {
		_ = wire.WriteReply(w, call.Request, *f.played)
		return
	}
	p.forward(w, r, f)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, f *flight) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	defer p.land(ctx, f)
	upstream := p.route.Upstream
	proxy := httputil.ReverseProxy{
		Transport:      upstream.Transport,
		FlushInterval:  -1,
		ErrorLog:       log.New(io.Discard, "", 0),
		Rewrite:        func(r *httputil.ProxyRequest) { upstream.rewrite(r, f.request) },
		ModifyResponse: func(response *http.Response) error { return p.watch(response, f) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			f.broken = fmt.Errorf("cannot reach the model's server: %s", upstream.Keys.Hide(err.Error()))
			wire.WriteError(w, &wire.StatusError{Status: http.StatusBadGateway, Message: "cannot reach the model's server"})
		},
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
}

// admit prepares a call for the provider, if it may be made.
func (p *Proxy) admit(call Call) (*flight, error) {
	if call.Format != p.route.Format || call.Format == wire.Gemini {
		return nil, fmt.Errorf("the agent called the model in the %s format, which cannot be passed on to this provider", call.Format)
	}
	body, err := p.route.restrict(call.Body)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return nil, errAbandoned
	}
	if p.Err() != nil {
		return nil, p.Err()
	}
	p.settleAll()
	call.Main = p.thread.follows(call.Request)
	f := &flight{call: call, request: body}
	if call.Main {
		p.note(call.Conversation)
		f.played = p.playFirst(call.Conversation)
	}
	if p.delegates(call) {
		p.noteDelegated(call.Conversation)
	}
	if f.played != nil {
		return f, nil
	}
	if err := p.allow(call); err != nil {
		return nil, err
	}
	p.seen.Calls++
	p.flights = append(p.flights, f)
	p.busy.Add(1)
	return f, nil
}

func (p *Proxy) allow(call Call) error {
	if p.seen.Calls >= p.route.MaxRequests {
		return fmt.Errorf("the agent called the model more than %d times", p.route.MaxRequests)
	}
	if p.route.Allow == nil {
		return nil
	}
	return p.route.Allow(call, p.seen.Turns)
}

// playFirst returns the route's own reply to the first request, if it has one.
func (p *Proxy) playFirst(c wire.Conversation) *wire.Reply {
	if p.route.First == nil || len(p.seen.Conversation.Messages) > 0 {
		return nil
	}
	reply, played := p.route.First(c)
	if !played {
		return nil
	}
	reply = reply.WithIDs(0)
	p.commit(reply)
	return &reply
}

// commit adds a reply, and the messages that it answers, to the main conversation.
func (p *Proxy) commit(reply wire.Reply) {
	c := &p.seen.Conversation
	c.Messages = append(append(c.Messages, p.unanswered...), reply.Message())
	p.unanswered = nil
	p.thread.replied(reply)
}

// note keeps what a request adds to the main conversation. Each request repeats
// all the earlier ones, so keeping them whole would take the square of the space.
func (p *Proxy) note(c wire.Conversation) {
	if len(p.seen.Conversation.Messages) == 0 {
		p.seen.Conversation.Tools, p.unanswered = c.Tools, c.Messages
		return
	}
	p.unanswered = slices.Clone(c.Latest())
	if c.Turns() == 0 {
		p.unanswered = slices.DeleteFunc(p.unanswered, func(m wire.Message) bool { return m.Role == wire.System })
	}
}
