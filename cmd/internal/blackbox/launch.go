package blackbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/pkg/contract"
)

// errEnough ends a launch that has nothing more to show.
var errEnough = errors.New("the script has ended")

// Launch starts the agent once, and plays the request's turns to it.
func (l Launcher) Launch(ctx context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	box, err := l.Agent.Box(l.Sandbox)
	if err != nil {
		return contract.AgentResult{}, err
	}
	defer box.Close()
	if err := req.Write(box.Workspace, box.Home); err != nil {
		return contract.AgentResult{}, err
	}
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	p := &player{calls: l.calls(req, box), end: end}
	g := gateway.NewScripted(gateway.Script{Model: p, Prompt: req.Prompt, MaxRequests: gateway.DefaultMaxRequests + 3*len(req.Turns)})
	g.EndOnFailure(running, end)
	exit, err := l.Agent.Run(running, box, agent.Launch{Prompt: req.Prompt, Gateway: g, Timeout: cmp.Or(l.Timeout, DefaultTimeout)})
	if ctx.Err() != nil || err != nil && running.Err() == nil {
		return contract.AgentResult{}, cmp.Or(context.Cause(ctx), err)
	}

	result := collect(g.Exchanges())
	result.Project, result.Home = box.Workspace, box.Home
	switch {
	case errors.Is(context.Cause(running), errEnough):
		result.Unfinished = p.lacking()
	case g.Err() != nil:
		result.Fault = g.Err().Error()
	default:
		result.Fault = l.endedEarly(result, p.calls, exit)
	}
	return result, nil
}

// calls turns the request's turns into calls of this agent's tools.
func (l Launcher) calls(req contract.AgentRequest, box *sandbox.Box) []wire.Call {
	var calls []wire.Call
	for _, turn := range req.Turns {
		form, path := &l.Agent.Activate, req.Locate(turn.Path, box.Workspace, box.Home)
		if turn.Skill == "" {
			form = l.Agent.Read
		}
		calls = append(calls, wire.NewCall(form.Tool, form.Fill(map[string]string{"name": turn.Skill, "location": path, "path": path})))
	}
	return calls
}

// endedEarly says what an agent left undone when it exited or was stopped.
func (l Launcher) endedEarly(result contract.AgentResult, calls []wire.Call, exit sandbox.Result) string {
	undone := "never called the model"
	switch n := len(result.Requests); {
	case n > 0 && n <= len(calls):
		undone = "did not answer the model's call of " + calls[n-1].Name
	case n > 0:
		undone = "did not wait for the model's answer"
	case len(result.Asides) > 0:
		undone = "never sent the model the prompt together with tools"
	}
	text := fmt.Sprintf("%s %s, and %s", l.Agent.Name, undone, exit.Describe())
	if exit.Stop == sandbox.Time {
		text += "\n--timeout allows more time"
	}
	return text
}

// collect keeps one request for each turn. A request that brings no result is
// the last one sent again.
func collect(exchanges gateway.Exchanges) contract.AgentResult {
	var result contract.AgentResult
	last := ""
	for _, e := range exchanges {
		if e.Main && (len(result.Requests) == 0 || isNew(e.Conversation, last)) {
			result.Requests = append(result.Requests, contract.ModelRequest{Body: string(e.Body), News: e.News()})
			last = answered(e.Conversation)
		} else {
			result.Asides = append(result.Asides, string(e.Body))
		}
	}
	return result
}

// answered identifies the call that a request answers, or is empty if it answers none.
func answered(c wire.Conversation) string {
	latest := c.Latest()
	i := slices.IndexFunc(latest, func(m wire.Message) bool { return m.Role == wire.Result })
	if i < 0 {
		return ""
	}
	return fmt.Sprint(c.Turns(), " ", latest[i].CallID)
}

// isNew reports whether a request answers a call, and another than the last request did.
func isNew(c wire.Conversation, last string) bool { return answered(c) != "" && answered(c) != last }

// player is the model of one launch.
type player struct {
	calls []wire.Call
	end   context.CancelCauseFunc

	mu      sync.Mutex
	turn    int
	last    string
	missing string
}

func (p *player) Reply(ctx context.Context, c wire.Conversation) (wire.Reply, error) {
	reply, more := p.next(c)
	if !more {
		// Ending the agent here saves the time that it would take to tidy up.
		p.end(errEnough)
		<-ctx.Done()
	}
	return reply, nil
}

func (p *player) next(c wire.Conversation) (reply wire.Reply, more bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isNew(c, p.last) {
		p.turn, p.last = p.turn+1, answered(c)
	}
	if p.turn >= len(p.calls) {
		return wire.Reply{}, false
	}
	call := p.calls[p.turn]
	if _, offered := c.Tool(call.Name); !offered {
		// The preset may be wrong, so the agent's answer to this call would prove nothing.
		p.missing = call.Name
		return wire.Reply{}, false
	}
	return wire.Reply{Calls: []wire.Call{call}}.WithIDs(p.turn), true
}

// lacking says why the script ended early, if it did.
func (p *player) lacking() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.missing == "" {
		return ""
	}
	return fmt.Sprintf("the agent does not offer the model the tool %q, which its preset names", p.missing)
}
