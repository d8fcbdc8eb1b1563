package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Proxy is a gateway that forwards one launch's calls to a provider, and
// streams the answers back, or translates both. The agent never sees the key, and can reach nothing
// of the provider's but the inference path with the one model.
//
// It fails when Allow refuses a call, a limit is passed, a request cannot be
// read or translated, or the main conversation meets a fatal refusal or fails its Check.
type Proxy struct {
	failure
	route Route
	// closed ends the calls under way, and busy waits for them.
	closed context.Context
	close  context.CancelFunc
	busy   sync.WaitGroup

	mu sync.Mutex
	transcript
	// lastErr is the provider's failure on the last call of the main conversation,
	// and delegatedErrs that on the last call of each sub-agent.
	lastErr       error
	delegatedErrs map[string]error
	// translating is set once Upstream has declined a call of the main conversation that Provider took.
	translating bool
	// opaque holds what the provider needs back with each turn. See [Proxy.remember].
	opaque  map[string]json.RawMessage
	added   []addedTurn
	awaited []string // the IDs of sub-agents' calls that have no result yet
	open    []*openCall
}

// NewProxy returns a gateway that forwards along the route.
func NewProxy(route Route) *Proxy {
	route.MaxRequests = cmp.Or(route.MaxRequests, DefaultMaxProxied)
	route.Upstream.Keys = cmp.Or(route.Upstream.Keys, new(redact.Secrets))
	p := &Proxy{failure: newFailure(), route: route}
	p.thread.prompt, p.taken = route.Prompt, map[string]bool{}
	p.opaque, p.delegatedErrs = map[string]json.RawMessage{}, map[string]error{}
	p.translating = route.Upstream.URL == nil || route.User != nil || len(route.History) > 0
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
// failed on the last call of the main conversation or of a sub-agent.
func (p *Proxy) Session() (llm.Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settleAll()
	return p.session(), cmp.Or(p.lastErr, errors.Join(slices.Collect(maps.Values(p.delegatedErrs))...))
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if answerOther(w, r) {
		return
	}
	if !p.route.admits(r.Header) {
		wire.WriteError(w, &wire.StatusError{Status: http.StatusUnauthorized, Message: "the key is not this episode's"})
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
	defer p.busy.Done()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	if f.request != nil {
		p.forward(w, r.WithContext(ctx), f)
	}
	if f.request == nil || f.declined {
		p.translate(ctx, w, f)
	}
	p.payUncounted(f)
}

// payUncounted pays by size for a call whose server does not count tokens, so that
// it cannot escape a limit on cost.
func (p *Proxy) payUncounted(f *openCall) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f.answered && f.response.Usage == (llm.Usage{}) && p.route.Paid != nil {
		p.route.Paid(llm.Usage{
			InputTokens: len(f.call.Body) / bytesPerToken, OutputTokens: len(f.response.Text) / bytesPerToken,
		})
	}
}

// admit prepares a call for the provider, if it may be made.
func (p *Proxy) admit(call Call) (*openCall, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return nil, errAbandoned
	}
	if p.Err() != nil {
		return nil, p.Err()
	}
	f := &openCall{call: call}
	var err error
	switch {
	case !p.translating && call.Format == p.route.Format && call.Format != wire.Gemini:
		f.request, err = p.route.restrict(call.Body)
	case p.route.Provider == nil:
		err = fmt.Errorf("the agent called the model in the %s format, which cannot be passed on", call.Format)
	}
	if err != nil {
		return nil, err
	}
	p.settleAll()
	call.Main = p.thread.follows(call.Request)
	f.call.Main = call.Main
	if call.Main {
		if len(p.added) > 0 && p.summarised(call.Conversation) {
			return nil, errCompacted
		}
		for _, earlier := range p.open {
			if earlier.call.Main {
				p.takePart(earlier) // the agent has given up on it
			}
		}
		p.note(call.Conversation)
		f.played = p.playFirst(call.Conversation)
	} else {
		p.noteSideResults(call.Conversation)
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
	if f.request != nil {
		p.open = append(p.open, f)
	}
	p.busy.Add(1)
	return f, nil
}

// allow counts a call to the model, if it may be made.
func (p *Proxy) allow(call Call) error {
	if p.seen.Calls >= p.route.MaxRequests {
		return fmt.Errorf("the agent called the model more than %d times", p.route.MaxRequests)
	}
	if p.route.Allow != nil {
		if err := p.route.Allow(call, p.seen.Turns); err != nil {
			return err
		}
	}
	p.seen.Calls++
	return nil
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
	p.remember(reply)
	return &reply
}
