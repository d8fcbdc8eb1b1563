package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Proxy is a gateway that forwards one launch's calls to a provider, and
// streams the answers back. The agent never sees the key, and can reach nothing
// of the provider's but the inference path with the one model.
//
// It fails when Allow refuses a call, a limit is passed, a request cannot be
// read, or the main conversation meets a fatal refusal or fails its Check.
type Proxy struct {
	failure
	route Route
	// closed ends the calls under way, and busy waits for them.
	closed context.Context
	close  context.CancelFunc
	busy   sync.WaitGroup

	mu     sync.Mutex
	thread thread
	seen   llm.Session
	// lastErr is the provider's failure on the last call of the main conversation.
	lastErr error
	// opaque holds what a translated provider needs back, by the ID of each call.
	opaque map[string]json.RawMessage
	// unanswered are the new messages of the last main request, until it has its reply.
	unanswered []llm.Message
	awaited    []string // the IDs of sub-agents' calls that have no result yet
	open       []*openCall
}

// NewProxy returns a gateway that forwards along the route.
func NewProxy(route Route) *Proxy {
	route.MaxRequests = cmp.Or(route.MaxRequests, DefaultMaxProxied)
	route.Upstream.Keys = cmp.Or(route.Upstream.Keys, new(redact.Secrets))
	p := &Proxy{failure: newFailure(), route: route, thread: thread{prompt: route.Prompt}, opaque: map[string]json.RawMessage{}}
	p.closed, p.close = context.WithCancel(context.Background())
	return p
}

// Close breaks off the calls under way, and waits until they are accounted for.
// Call it when the agent has ended, before Err and Session.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.busy.Wait()
}

// Session returns what has passed so far. The error is the provider's, if it
// failed on the last call of the main conversation.
func (p *Proxy) Session() (llm.Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settleAll()
	session := p.seen
	session.Conversation.Messages = slices.Concat(session.Conversation.Messages, p.unanswered)
	return session, p.lastErr
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if answerOther(w, r) {
		return
	}
	call, err := readCall(w, r)
	var f *openCall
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
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	if p.route.Provider != nil {
		p.translate(ctx, w, f)
		return
	}
	p.forward(w, r.WithContext(ctx), f)
}

// admit prepares a call for the provider, if it may be made.
func (p *Proxy) admit(call Call) (*openCall, error) {
	if p.route.Provider == nil && (call.Format != p.route.Format || call.Format == wire.Gemini) {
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
	f := &openCall{call: call, request: body}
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
	if p.route.Provider == nil {
		p.open = append(p.open, f)
	}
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
func (p *Proxy) playFirst(c llm.Conversation) *llm.Reply {
	if p.route.First == nil || len(p.seen.Conversation.Messages) > 0 {
		return nil
	}
	reply, played := p.route.First(c)
	if !played {
		return nil
	}
	reply = wire.WithIDs(reply, 0)
	p.commit(reply)
	return &reply
}

// commit adds a reply, and the messages that it answers, to the main conversation.
func (p *Proxy) commit(reply llm.Reply) {
	c := &p.seen.Conversation
	c.Messages = append(append(c.Messages, p.unanswered...), reply.Message())
	p.unanswered = nil
	p.thread.replied(reply)
}

// note keeps what a request adds to the main conversation. Each request repeats
// all the earlier ones, so keeping them whole would take the square of the space.
func (p *Proxy) note(c llm.Conversation) {
	if len(p.seen.Conversation.Messages) == 0 {
		p.seen.Conversation.Tools, p.unanswered = c.Tools, c.Messages
		return
	}
	p.unanswered = slices.Clone(c.Latest())
	if c.Turns() == 0 {
		p.unanswered = slices.DeleteFunc(p.unanswered, func(m llm.Message) bool { return m.Role == llm.System })
	}
}
