package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/wire"
)

// The default limits of a [Script].
const (
	DefaultMaxRequests = 50
	DefaultMaxBytes    = 128 << 20
)

// Script says how a [Scripted] gateway answers.
type Script struct {
	// Model answers the main conversation. Calls without an ID are given one.
	// To play a provider that fails, it returns a [wire.StatusError]. Any other
	// error ends the gateway.
	Model wire.Model
	// Prompt is text that the user's first message holds. The first request
	// that offers tools and holds it opens the main conversation. If it is
	// empty, the first request that offers tools does.
	Prompt string
	// Side answers side calls. By default each is answered with one word.
	Side wire.Model
	// MaxRequests limits the calls, side calls included. Zero means
	// DefaultMaxRequests.
	MaxRequests int
	// MaxBytes limits the size of all calls together. Zero means DefaultMaxBytes.
	MaxBytes int
}

// Exchange is a call and its answer.
type Exchange struct {
	Call
	// Reply is the answer. It is empty if the model has not given one.
	Reply wire.Reply
}

// Exchanges are in the order in which their calls came.
type Exchanges []Exchange

// Main returns the exchanges of the main conversation.
func (list Exchanges) Main() Exchanges {
	return slices.DeleteFunc(slices.Clone(list), func(e Exchange) bool { return !e.Main })
}

// Sent returns the text of all the requests. It includes the model's own
// earlier turns, which the agent sends back.
func (list Exchanges) Sent() *Sent {
	var texts []string
	for _, e := range list {
		texts = append(texts, jsonStrings(e.Body)...)
	}
	return NewSent(texts...)
}

// Scripted is a gateway that plays the model for one launch of an agent. It
// fails when a limit is passed, a request cannot be read, or the script fails.
type Scripted struct {
	latch
	script Script

	mu        sync.Mutex
	thread    thread
	exchanges Exchanges
	bytes     int
}

// NewScripted returns a gateway that answers by the script.
func NewScripted(script Script) *Scripted {
	script.MaxRequests = cmp.Or(script.MaxRequests, DefaultMaxRequests)
	script.MaxBytes = cmp.Or(script.MaxBytes, DefaultMaxBytes)
	if script.Side == nil {
		script.Side = wire.Script(wire.Reply{Text: "ok"})
	}
	return &Scripted{latch: newLatch(), script: script, thread: thread{prompt: script.Prompt}}
}

// Exchanges returns what has passed so far.
func (g *Scripted) Exchanges() Exchanges {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.exchanges)
}

func (g *Scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if answerOther(w, r) {
		return
	}
	call, err := readCall(w, r)
	var reply wire.Reply
	if err == nil {
		reply, err = g.answer(r.Context(), call)
	}
	if err == nil {
		_ = wire.WriteReply(w, call.Request, reply)
		return
	}
	_, played := errors.AsType[*wire.StatusError](err)
	if !played && !errors.Is(err, errAbandoned) && r.Context().Err() == nil {
		g.end(err)
	}
	wire.WriteError(w, err)
}

func (g *Scripted) answer(ctx context.Context, call Call) (wire.Reply, error) {
	place, err := g.admit(&call)
	if err != nil {
		return wire.Reply{}, err
	}
	model := g.script.Side
	if call.Main {
		model = g.script.Model
	}
	reply, err := play(ctx, model, call)
	if err != nil {
		return wire.Reply{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.exchanges[place].Reply = reply
	if call.Main {
		g.thread.replied(reply)
	}
	return reply, nil
}

// admit keeps a call that is within the limits, and returns its place.
func (g *Scripted) admit(call *Call) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.bytes += len(call.Body)
	switch {
	case g.Err() != nil:
		return 0, g.Err()
	case len(g.exchanges) >= g.script.MaxRequests:
		return 0, fmt.Errorf("the agent called the model more than %d times", g.script.MaxRequests)
	case g.bytes > g.script.MaxBytes:
		return 0, fmt.Errorf("the agent sent the model more than %d bytes", g.script.MaxBytes)
	}
	call.Main = g.thread.follows(call.Request)
	g.exchanges = append(g.exchanges, Exchange{Call: *call})
	return len(g.exchanges) - 1, nil
}

// play asks a model for its reply, and gives each call an ID.
func play(ctx context.Context, model wire.Model, call Call) (wire.Reply, error) {
	reply, err := model.Reply(ctx, call.Conversation)
	return reply.WithIDs(call.Turns()), err
}

// Serve returns a plain model server: every call, in any format, goes to the
// model. It keeps nothing and has no limit on calls, so it can stand for a
// provider that serves many conversations at once.
func Serve(model wire.Model) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answerOther(w, r) {
			return
		}
		call, err := readCall(w, r)
		var reply wire.Reply
		if err == nil {
			reply, err = play(r.Context(), model, call)
		}
		if err != nil {
			wire.WriteError(w, err)
			return
		}
		_ = wire.WriteReply(w, call.Request, reply)
	})
}
