package blackbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/contract"
)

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
	calls := l.calls(req, box)
	g := gateway.NewScripted(gateway.Script{
		Prompt: req.Prompt, MaxRequests: gateway.DefaultMaxRequests + 3*len(calls),
		Turn: func(number int, c llm.Conversation) (llm.Reply, bool) {
			if number >= len(calls) {
				return llm.Reply{}, false
			}
			// If the preset is wrong, the agent's answer to the call would prove nothing.
			_, offered := c.Tool(calls[number].Name)
			return llm.Reply{Calls: calls[number : number+1]}, offered
		},
	})
	g.EndOnFailure(running, end)
	exit, err := l.Agent.Run(running, box, agent.Launch{Prompt: req.Prompt, Gateway: g, Timeout: cmp.Or(l.Timeout, DefaultTimeout)})
	if ctx.Err() != nil || err != nil && running.Err() == nil {
		return contract.AgentResult{}, cmp.Or(context.Cause(ctx), err)
	}

	result := collect(g.Calls())
	result.Project, result.Home = box.Workspace, box.Home
	switch {
	case errors.Is(g.Err(), gateway.ErrScriptEnded):
		if last := len(result.Requests) - 1; last < len(calls) {
			result.Unfinished = fmt.Sprintf("the agent does not offer the model the tool %q, which its preset names", calls[last].Name)
		}
	case g.Err() != nil:
		result.Fault = g.Err().Error()
	default:
		result.Fault = l.endedEarly(result, calls, exit)
	}
	return result, nil
}

// calls turns the request's turns into calls of this agent's tools.
func (l Launcher) calls(req contract.AgentRequest, box *sandbox.Box) []llm.Call {
	var calls []llm.Call
	for _, turn := range req.Turns {
		form, path := &l.Agent.Activate, req.Locate(turn.Path, box.Workspace, box.Home)
		if turn.Skill == "" {
			form = l.Agent.Read
		}
		calls = append(calls, llm.NewCall(form.Tool, form.Fill(map[string]string{"name": turn.Skill, "location": path, "path": path})))
	}
	return calls
}

// endedEarly says what an agent left undone when it exited or was stopped.
func (l Launcher) endedEarly(result contract.AgentResult, calls []llm.Call, exit sandbox.Result) string {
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

func collect(turns, others []gateway.Call) contract.AgentResult {
	var result contract.AgentResult
	for _, call := range turns {
		result.Requests = append(result.Requests, contract.ModelRequest{Body: string(call.Body), News: wire.News(call.Conversation)})
	}
	for _, call := range others {
		result.Asides = append(result.Asides, string(call.Body))
	}
	return result
}
