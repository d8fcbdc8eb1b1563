package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// ErrScriptEnded ends a [Scripted] gateway whose script has no more turns. Ending
// the agent then saves the time that it would take to tidy up.
var ErrScriptEnded = errors.New("the script has ended")

// Script says how a [Scripted] gateway answers. Its functions are called one at a time.
type Script struct {
	// Turn returns the model's turn of that number, from 0, or false to end the
	// script. A request that an agent sends again gets the same reply, with no new turn.
	Turn func(number int, c llm.Conversation) (reply llm.Reply, more bool)
	// Prompt is text that the user's first message holds. The first request
	// that offers tools and holds it opens the main conversation. If it is
	// empty, the first request that offers tools does.
	Prompt string
	// Before, if set, is shown every call first, and may answer it or end the script with an
	// error. Otherwise a side call is answered with one word.
	Before func(Call) (*llm.Reply, error)
	// MaxRequests limits the calls, side calls included. The default is 50.
	MaxRequests int
	// MaxBytes limits the size of all calls together. The default is 128 MiB.
	MaxBytes int
}

// Scripted is a gateway that plays the model for one launch of an agent. It
// fails when a limit is passed, a request cannot be read, or the script ends.
type Scripted struct {
	failure
	script Script

	mu            sync.Mutex
	thread        thread
	turns, others []Call
	bytes         int
	closed        bool
	last          llm.Reply // the reply to the last of turns
}

// NewScripted returns a gateway that answers by the script.
func NewScripted(script Script) *Scripted {
	script.MaxRequests = cmp.Or(script.MaxRequests, 50)
	script.MaxBytes = cmp.Or(script.MaxBytes, 128<<20)
	return &Scripted{failure: newFailure(), script: script, thread: thread{prompt: script.Prompt}}
}

// Calls returns the request of each turn so far, and apart from them the side
// calls and the requests that were sent again.
func (g *Scripted) Calls() (turns, others []Call) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.turns), slices.Clone(g.others)
}

// Close waits for the call that is being answered, and refuses all later ones. It says
// what the agent had still to do, unless the script has ended.
func (g *Scripted) Close() (undone string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	switch {
	case len(g.last.Calls) > 0:
		return "did not answer the model's call of " + g.last.Calls[0].Name
	case len(g.others) > 0:
		return "never sent the model the prompt together with tools"
	}
	return "never called the model"
}

func (g *Scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.serve(w, r, "", func(call Call) error {
		g.mu.Lock()
		reply, err := g.answer(call)
		if err != nil && !g.closed {
			g.end(err)
		}
		g.mu.Unlock()
		if err == nil {
			wire.WriteReply(w, call.Request, reply)
		} else if errors.Is(err, ErrScriptEnded) {
			<-r.Context().Done() // an error would make the agent retry or complain
		}
		return err
	})
}

func (g *Scripted) answer(call Call) (llm.Reply, error) {
	g.bytes += len(call.Body)
	switch {
	case g.Err() != nil || g.closed:
		return llm.Reply{}, cmp.Or(g.Err(), errAbandoned)
	case len(g.turns)+len(g.others) >= g.script.MaxRequests:
		return llm.Reply{}, fmt.Errorf("the agent called the model more than %d times", g.script.MaxRequests)
	case g.bytes > g.script.MaxBytes:
		return llm.Reply{}, fmt.Errorf("the agent sent the model more than %d bytes", g.script.MaxBytes)
	}
	call.Main = g.thread.follows(call.Request)
	if g.script.Before != nil {
		if reply, err := g.script.Before(call); reply != nil || err != nil {
			return *cmp.Or(reply, &llm.Reply{}), err
		}
	}
	switch {
	case !call.Main:
		g.others = append(g.others, call)
		return llm.Reply{Text: "ok"}, nil
	case g.repeats(call):
		g.others = append(g.others, call)
	default:
		number := len(g.turns)
		g.turns = append(g.turns, call)
		reply, more := g.script.Turn(number, call.Conversation)
		if !more {
			return llm.Reply{}, ErrScriptEnded
		}
		g.last = wire.WithIDs(reply, number)
	}
	g.thread.replied(g.last)
	return g.last, nil
}

// repeats reports whether a request of the main conversation brings no new result.
func (g *Scripted) repeats(call Call) bool {
	if len(g.turns) == 0 {
		return false
	}
	answered := answeredCall(call.Conversation)
	return answered == "" || answered == answeredCall(g.turns[len(g.turns)-1].Conversation)
}

// answeredCall identifies the call that a request answers, or is empty if it answers none.
func answeredCall(c llm.Conversation) string {
	for _, m := range c.Latest() {
		if m.Role == llm.Result {
			return fmt.Sprint(c.Turns(), " ", m.CallID)
		}
	}
	return ""
}

// Serve returns a plain model server: every call, in any format, goes to the
// model. It keeps nothing and has no limit on calls, so it can stand for a
// provider that serves many conversations at once.
func Serve(model llm.Provider) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		newFailure().serve(w, r, "", func(call Call) error {
			reply, err := model.Reply(r.Context(), call.Conversation, call.Options)
			if err == nil {
				wire.WriteReply(w, call.Request, wire.WithIDs(reply, call.Turns()))
			}
			return err
		})
	})
}
