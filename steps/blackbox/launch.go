package blackbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/contract"
)

// Play runs an agent with a scripted model, until the script ends. If it does not come to
// that, fault says how the agent broke. An error means that it could not be run, or that ctx ended.
func Play(ctx context.Context, a *agent.Agent, box *sandbox.Box, launch agent.Launch, model *gateway.Scripted) (
	exit sandbox.Result, fault string, err error) {
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	model.EndOnFailure(running, end)
	launch.Gateway = model
	exit, err = a.Run(running, box, launch)
	fault = fmt.Sprintf("%s %s, and %s", a.Name, model.Close(), exit.Describe())
	switch {
	case ctx.Err() != nil || err != nil && running.Err() == nil:
		return exit, "", cmp.Or(context.Cause(ctx), err)
	case errors.Is(model.Err(), gateway.ErrScriptEnded):
		fault = ""
	case model.Err() != nil:
		fault = model.Err().Error()
	case exit.Stop == sandbox.Time:
		fault += "\n--timeout allows more time"
	}
	return exit, fault, nil
}

// Launch starts the agent once, and plays the request's turns to it.
func (l Launcher) Launch(ctx context.Context, req contract.AgentRequest) (result contract.AgentResult, _ error) {
	box, err := l.Agent.Box(l.Sandbox)
	if err != nil {
		return result, err
	}
	defer box.Close()
	result.Project, result.Home = box.Workspace, box.Home
	if err := req.Write(box.Workspace, box.Home); err != nil {
		return result, err
	}
	launch := agent.Launch{Prompt: req.Prompt, Timeout: l.Timeout, Untrusted: req.Untrusted}
	var full fullContext
	script := gateway.Script{Prompt: req.Prompt, MaxRequests: 50 + 3*len(req.Turns), Before: full.answer}
	if req.Invoke != "" {
		// The agent may put the skill in the place of the whole prompt.
		launch.Prompt = strings.ReplaceAll(l.Agent.Invoke, "{name}", req.Invoke) + " " + req.Prompt
		launch.AsTyped, script.Prompt = true, ""
	}
	script.Turn = func(number int, c llm.Conversation) (llm.Reply, bool) {
		if number >= len(req.Turns) {
			return llm.Reply{}, false
		}
		turn := req.Turns[number]
		reply, misfit := l.call(turn, req.Locate(turn.Path, box.Workspace, box.Home), c)
		if misfit != nil { // the agent's answer to the call would prove nothing
			result.Unfinished = misfit.Error()
		} else if req.Full && number == len(req.Turns)-1 {
			full.fill(&reply, c)
		}
		return reply, misfit == nil
	}
	model := gateway.NewScripted(script)
	exit, fault, err := Play(ctx, l.Agent, box, launch, model)

	turns, others := model.Calls()
	result.Requests = slice.Map(append(turns, full.last...), func(call gateway.Call) contract.ModelRequest {
		return contract.ModelRequest{Body: string(call.Body), News: wire.News(call.Conversation)}
	})
	result.Asides = slice.Map(others, func(call gateway.Call) string { return string(call.Body) })
	result.Compacted = full.compacted
	quit := model.Err() == nil && exit.Stop != sandbox.Time
	switch {
	case full.requests > 0 || full.turns > 0 && exit.ExitCode == 0: // it lived through the full context
	case quit && req.Untrusted && len(l.Agent.Trust) > 0 && len(turns) == 0:
		result.Unfinished = fault
	default:
		result.Fault = fault
	}
	return result, err
}

// call makes a turn a call of this agent's tools. The error is a fault of the preset.
func (l Launcher) call(turn contract.AgentTurn, path string, offer llm.Conversation) (llm.Reply, error) {
	form := &l.Agent.Activate
	switch {
	case turn.Skill != "":
	case turn.Owner != "" && l.Agent.Resource != nil:
		form = l.Agent.Resource
	case l.Agent.Read != nil:
		form = l.Agent.Read
	default:
		return llm.Reply{}, fmt.Errorf("the preset has no read call, and %s belongs to no marked skill", turn.Path)
	}
	values := map[string]string{"name": cmp.Or(turn.Skill, turn.Owner), "file": turn.File, "location": path, "path": path}
	return llm.Reply{Calls: []llm.Call{llm.NewCall(form.Tool, form.Fill(values))}}, form.Fits(offer)
}

// The marks of what the model says to fill the context, and when it is full.
const (
	fillerMark  = "filler5186"
	summaryMark = "summary9417"
)

// summary is the answer to every request once the context is full, since any may ask for one.
const summary = "<summary>The user asked to have the garden tended. " +
	"That is half done, at " + summaryMark + ".</summary>"

// fullContext plays a model whose context fills up, so that the agent compacts it. A
// compacted conversation no longer answers the model's last call, so the script's
// turns could not follow it.
type fullContext struct {
	tools    int // how many the main conversation offers
	turns    int // how many the model had in it; 0 until the context is full
	requests int // since then

	last      []gateway.Call // the one with which the conversation went on, if it did
	compacted bool           // whether that has lost some turns
}

// fill makes the model's last turn longer than the recent part that agents keep, and
// reports more tokens than any of them allows.
func (f *fullContext) fill(reply *llm.Reply, c llm.Conversation) {
	var filler strings.Builder
	for i := range 3000 { // agents stop a model that repeats itself
		fmt.Fprintf(&filler, "Row %d has %x.\n", i, sha256.Sum224([]byte{byte(i), byte(i >> 8)}))
	}
	reply.Text, reply.Usage = fillerMark+"\n"+filler.String(), llm.Usage{InputTokens: 950_000, OutputTokens: 49_000}
	f.tools, f.turns = len(c.Tools), c.Turns()+1
}

// answer takes the script's place once the context is full.
func (f *fullContext) answer(call gateway.Call) (*llm.Reply, error) {
	const enough = 8
	if f.turns == 0 {
		return nil, nil
	}
	body := string(call.Body)
	summarised := strings.Contains(body, summaryMark)
	goesOn := len(call.Tools) >= f.tools && (summarised || strings.Contains(body, fillerMark))
	if goesOn {
		f.last, f.compacted = []gateway.Call{call}, call.Turns() < f.turns
	}
	if f.requests++; f.requests == enough || goesOn && summarised {
		return nil, gateway.ErrScriptEnded
	}
	return &llm.Reply{Text: summary}, nil
}
