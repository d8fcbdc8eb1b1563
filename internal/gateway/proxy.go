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

	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// maxProxied is how many calls a [Proxy] forwards, side calls included.
const maxProxied = 1000

// Route says what a [Proxy] forwards, and where. Only Provider is required.
type Route struct {
	// Upstream is the server that calls in its format are passed on to.
	Upstream *provider.Upstream
	// Provider answers through translation every call that is not passed on, or
	// that Upstream does not take. Options go with each call to it.
	Provider llm.Provider
	Options  llm.Options
	// Translated is told of each call that Provider has answered.
	Translated func()
	// Paid is told of the tokens that each call took.
	Paid func(llm.Usage)
	// Key must come with each call. See [NewKey].
	Key string
	// User is shown the session each time that the model ends its turn, and gives the
	// user's next message, or "" if there is none. The agent sees only the turn that
	// goes on from the last of them. Ends knows the calls that end a turn too. History
	// comes before the prompt, and is no part of the session. With User or History,
	// every call is translated.
	User    func(context.Context, llm.Conversation) (string, error)
	Ends    func(llm.Call) bool
	History []llm.Message
	// Model replaces the model that the agent asks for.
	Model string
	// AllowNetwork lets a call keep the tools that the provider runs itself,
	// such as web search, and name files by URL.
	AllowNetwork bool
	// First may answer the first request of the main conversation in the
	// provider's place. That reply is in the transcript, but is no turn and no call.
	First func(llm.Conversation) (reply llm.Reply, played bool)
	// Allow is asked before each call is forwarded, one call at a time, with the
	// number of turns that the main conversation has had. An error refuses the call
	// and ends the proxy, whose Err then returns it. The refused request is in the
	// transcript. Allow must not call Session or Close.
	Allow func(call Call, turns int) error
}

// Proxy is a gateway that forwards one launch's calls to a provider, and streams the
// answers back, or translates both. The agent never sees the key, and can reach nothing
// of the provider's but the inference path with the one model.
//
// It fails when Allow refuses a call, a limit is passed, a request cannot be read or
// translated, or the main conversation meets a fatal refusal or a reply that is not whole.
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
	// and subagents has that of each sub-agent, by its task.
	lastErr   error
	subagents map[string]error
	// translating is set once Upstream has declined a call of the main conversation that Provider took.
	translating bool
	// opaque holds what the provider needs back with each turn. See [Proxy.remember].
	opaque map[string]json.RawMessage
	added  []addedTurn
	open   []*exchange // those that are being passed on

	task    string                   // that of the main conversation
	aliases map[delegatedCall]string // the ID of each in the session
	awaited map[string]bool          // those of the IDs that have no result yet
}

// An exchange is a call on its way to the provider and back.
type exchange struct {
	Call
	task      string // that of its conversation
	delegated bool   // a sub-agent made it
	request   []byte // the body that is passed on, or nil if the call is translated

	// The proxy's mutex guards the rest.
	reply    []byte
	response wire.Response // as far as its tokens have been counted
	taken    bool          // the session has the reply, or the whole calls of one that broke off
	answered bool          // it has the whole reply
}

// NewProxy returns a gateway that forwards along the route.
func NewProxy(route Route) *Proxy {
	p := &Proxy{failure: newFailure(), route: route}
	p.results, p.opaque, p.subagents = map[string]bool{}, map[string]json.RawMessage{}, map[string]error{}
	p.aliases, p.awaited = map[delegatedCall]string{}, map[string]bool{}
	p.translating = route.Upstream == nil || route.User != nil || len(route.History) > 0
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
	p.settleAll(false)
	return p.session(), cmp.Or(p.lastErr, errors.Join(slices.Collect(maps.Values(p.subagents))...))
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.serve(w, r, p.route.Key, func(call Call) error {
		e := &exchange{Call: call, task: taskOf(call.Conversation)}
		played, err := p.admit(e)
		if played != nil {
			wire.WriteReply(w, call.Request, *played)
		}
		if played != nil || err != nil {
			return err
		}
		defer p.busy.Done()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(p.closed, cancel)()
		if e.request == nil || !p.forward(w, r.WithContext(ctx), e) {
			p.translate(ctx, w, e)
		}
		return nil
	})
}

// admit notes a call and prepares it for the provider, if it may be made. If the
// route answers it in the provider's place, it returns that reply.
func (p *Proxy) admit(e *exchange) (played *llm.Reply, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed.Err() != nil:
		err = errAbandoned
	case p.Err() != nil:
		err = p.Err()
	case !p.translating && e.Format == p.route.Upstream.Format:
		e.request, err = p.route.restrict(e.Body)
	}
	if err != nil {
		return nil, err
	}
	p.settleAll(false)
	e.Main = !p.fromSubagent(e) && p.thread.follows(e.Request)
	call := e.Call
	switch {
	case !e.Main:
		call = p.noteSide(e)
	case len(p.added) > 0 && p.summarised(e.Conversation):
		return nil, errCompacted
	default:
		p.task = e.task
		p.settleAll(true)
		p.note(e.Conversation)
	}
	if e.Main && p.route.First != nil && len(p.seen.Conversation.Messages) == 0 {
		if reply, ok := p.route.First(e.Conversation); ok {
			reply = wire.WithIDs(reply, 0)
			p.commit(reply)
			p.remember(reply)
			return &reply, nil
		}
	}
	if err := p.allow(call); err != nil {
		return nil, err
	}
	if e.request != nil {
		p.open = append(p.open, e)
	}
	p.busy.Add(1)
	return nil, nil
}

// allow counts a call to the model, if it may be made.
func (p *Proxy) allow(call Call) error {
	if p.seen.Calls >= maxProxied {
		return fmt.Errorf("the agent called the model more than %d times", maxProxied)
	}
	if p.route.Allow != nil {
		if err := p.route.Allow(call, p.seen.Turns); err != nil {
			return err
		}
	}
	p.seen.Calls++
	return nil
}

// take adds a reply to the session. Of one that is not whole it takes the calls, since agents run a
// call as soon as they have it, and may then ask again as if it had never come. Taken again, a reply
// only corrects the usage, which some streams send after their last event.
func (p *Proxy) take(e *exchange, response wire.Response, whole bool) {
	if whole || !e.taken {
		p.count(e, response)
	}
	if e.taken || !whole && len(response.Calls) == 0 {
		return
	}
	e.taken, e.answered = true, whole
	p.remember(response.Reply)
	switch {
	case e.Main && whole:
		p.addTurn(response.Reply)
	case e.Main:
		response.Stop = llm.StopTruncated
		p.commit(response.Reply)
	case e.delegated:
		p.commitDelegated(e.task, response.Calls)
	}
	if whole {
		p.setLast(e, nil)
	}
}

// count adds the tokens of a call that are not counted yet.
func (p *Proxy) count(e *exchange, response wire.Response) {
	more := response.Usage.Sub(e.response.Usage)
	e.response, p.seen.Usage = response, p.seen.Usage.Add(more)
	if p.route.Paid != nil && more != (llm.Usage{}) {
		p.route.Paid(more)
	}
}

// payUncounted pays by size for a call whose server does not count tokens, so that
// it cannot escape a limit on cost.
func (p *Proxy) payUncounted(e *exchange) {
	if e.answered && e.response.Usage == (llm.Usage{}) && p.route.Paid != nil {
		p.route.Paid(llm.Usage{InputTokens: len(e.Body) / bytesPerToken, OutputTokens: len(e.response.Text) / bytesPerToken})
	}
}

// setLast notes how the last call of a conversation went.
func (p *Proxy) setLast(e *exchange, err error) {
	if e.Main {
		p.lastErr = err
	} else if e.delegated {
		p.subagents[e.task] = err
	}
}

// fail notes a failure of the provider. One that every call would meet ends the proxy.
func (p *Proxy) fail(e *exchange, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setLast(e, err)
	if e.Main && errors.As(err, new(*llm.FatalError)) {
		p.end(err)
	}
}
