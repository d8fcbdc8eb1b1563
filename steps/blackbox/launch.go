package blackbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	forms, calls, err := l.calls(req, box)
	if err != nil {
		return contract.AgentResult{}, err
	}
	launch := agent.Launch{Prompt: req.Prompt, Timeout: cmp.Or(l.Timeout, DefaultTimeout)}
	opening := req.Prompt
	if req.Invoke != "" {
		// The agent may put the skill in the place of the whole prompt.
		launch.Prompt = strings.ReplaceAll(l.Agent.Invoke, "{name}", req.Invoke) + " " + req.Prompt
		launch.AsTyped, opening = true, ""
	}
	var misfit error
	full := &fullContext{end: end}
	g := gateway.NewScripted(gateway.Script{
		Prompt: opening, MaxRequests: gateway.DefaultMaxRequests + 3*len(calls),
		Turn: func(number int, c llm.Conversation) (llm.Reply, bool) {
			if number >= len(calls) {
				return llm.Reply{}, false
			}
			// If the preset is wrong, the agent's answer to the call would prove nothing.
			misfit = forms[number].Fits(c)
			reply := llm.Reply{Calls: calls[number : number+1]}
			if req.Full && number == len(calls)-1 {
				reply = full.fill(reply, c)
			}
			return reply, misfit == nil
		},
	})
	g.EndOnFailure(running, end)
	launch.Gateway = full.after(g)
	exit, err := l.trusting(!req.Untrusted).Run(running, box, launch)
	if ctx.Err() != nil || err != nil && running.Err() == nil {
		return contract.AgentResult{}, cmp.Or(context.Cause(ctx), err)
	}

	result := collect(g.Calls())
	result.Project, result.Home = box.Workspace, box.Home
	switch {
	case misfit != nil:
		result.Unfinished = misfit.Error()
	case full.addTo(&result, exit), errors.Is(g.Err(), gateway.ErrScriptEnded):
	case g.Err() != nil:
		result.Fault = g.Err().Error()
	case req.Untrusted && len(l.Agent.Trust) > 0 && len(result.Requests) == 0 && exit.Stop != sandbox.Time:
		result.Unfinished = l.endedEarly(result, calls, exit)
	default:
		result.Fault = l.endedEarly(result, calls, exit)
	}
	return result, nil
}

// trusting returns the agent, and unless the project is trusted, without the arguments that say so.
func (l Launcher) trusting(trusted bool) *agent.Agent {
	if trusted {
		return l.Agent
	}
	a, preset := *l.Agent, *l.Agent.Preset
	trusts := func(arg string) bool { return slices.Contains(preset.Trust, arg) }
	preset.Command = slices.DeleteFunc(slices.Clone(preset.Command), trusts)
	a.Preset = &preset
	return &a
}

// calls turns the request's turns into calls of this agent's tools, and gives the form of each.
func (l Launcher) calls(req contract.AgentRequest, box *sandbox.Box) (forms []*agent.Call, calls []llm.Call, _ error) {
	for _, turn := range req.Turns {
		form := &l.Agent.Activate
		switch {
		case turn.Skill != "":
		case turn.Owner != "" && l.Agent.Resource != nil:
			form = l.Agent.Resource
		case l.Agent.Read != nil:
			form = l.Agent.Read
		default:
			return nil, nil, fmt.Errorf("the preset has no read call, and %s belongs to no marked skill", turn.Path)
		}
		path := req.Locate(turn.Path, box.Workspace, box.Home)
		name := cmp.Or(turn.Skill, turn.Owner)
		values := map[string]string{"name": name, "file": turn.File, "location": path, "path": path}
		forms, calls = append(forms, form), append(calls, llm.NewCall(form.Tool, form.Fill(values)))
	}
	return forms, calls, nil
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
		request := contract.ModelRequest{Body: string(call.Body), News: wire.News(call.Conversation)}
		result.Requests = append(result.Requests, request)
	}
	for _, call := range others {
		result.Asides = append(result.Asides, string(call.Body))
	}
	return result
}
