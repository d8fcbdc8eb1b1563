package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/internal/fake"
	"github.com/skilltck/conformance/llm"
)

// Program drives a real agent, whose calls to the model pass through the gateway.
type Program struct {
	Agent *agent.Agent
	Route gateway.Route // its format, upstream, model and network
	Spend func() error  // is asked before each call to the model
}

func (p Program) needs() (*agent.Preset, []string) { return p.Agent.Preset, p.Agent.Needs() }

// An ending is a refusal by which we end an episode on purpose. It names the stop.
type ending llm.Stop

func (e ending) Error() string { return "the episode has ended (" + string(e) + ")" }

func (p Program) drive(parent context.Context, s *site) (llm.Session, error) {
	task, route := s.task, p.route(s)
	proxy := gateway.NewProxy(route)
	s.soFar = func() llm.Conversation {
		session, _ := proxy.Session() // a failure is reported below
		return session.Conversation
	}
	ctx, end := context.WithCancelCause(parent)
	defer end(nil)
	proxy.EndOnFailure(ctx, end)
	result, err := p.Agent.Run(ctx, s.Box, agent.Launch{
		Prompt: task.Prompt, AsTyped: task.AsTyped, Plugins: s.plugins, Plays: task.Activate != "",
		Gateway: proxy, Key: route.Key, Model: p.Route.Model, Test: true, Serve: s.serve, Timeout: task.Time,
		Tools: task.Tools, Instructions: task.Instructions,
	})
	proxy.Close()
	t, failure := proxy.Session()
	if stop, ok := errors.AsType[ending](proxy.Err()); ok {
		t.Stop = llm.Stop(stop)
		return t, failure
	}
	if err := cmp.Or(context.Cause(parent), proxy.Err(), err, failure); err != nil {
		return t, err
	}
	return t, p.conclude(&t, result)
}

func (p Program) route(s *site) gateway.Route {
	task, route := s.task, p.Route
	route.Key = gateway.NewKey()
	route.Translated = func() { s.translated.Store(true) }
	route.Options = llm.Options{Redact: task.Redact, Trial: task.Trial}
	route.History, route.User = fake.History(task.Declared), s.userTurn()
	route.Ends = func(call llm.Call) bool { return endsTurn(s.preset, call) }
	route.First = func(llm.Conversation) (llm.Reply, bool) {
		at := slices.IndexFunc(s.skills, func(skill installed) bool { return skill.Name == task.Activate })
		if at < 0 {
			return llm.Reply{}, false
		}
		location := s.Inside(filepath.Join(s.skills[at].folder, skillFile))
		input := p.Agent.Activate.Fill(map[string]string{"name": s.skills[at].listedAs, "location": location})
		return llm.Reply{Calls: []llm.Call{llm.NewCall(p.Agent.Activate.Tool, input)}}, true
	}
	route.Allow = func(call gateway.Call, turns int) error {
		if turns > 0 {
			task.replied()
		}
		s.timeline.note(s.Log, call.Conversation, call.Main)
		// Each request is read afresh, since an agent may rewrite its history, or give the skill to a sub-agent.
		if len(call.Tools) > 0 && task.Until != nil && s.ends(s.activationsIn(call.Messages).names) {
			return ending(llm.StopActivated)
		}
		if call.Main && turns >= task.Turns {
			return ending(llm.StopTurns)
		}
		return p.Spend()
	}
	return route
}

// conclude reads how an agent ended when we did not end it.
func (p Program) conclude(t *llm.Session, result sandbox.Result) error {
	switch {
	case result.Stop == sandbox.Time:
		t.Stop = llm.StopTime
	case result.Stop != "":
		t.Stop = llm.StopResources
	case t.Last.Stop == llm.StopTruncated || t.Last.Stop == llm.StopRefused:
		t.Stop = t.Last.Stop
	case t.Turns == 0:
		return fmt.Errorf("%s never called the model, and %s", p.Agent.Name, result.Describe())
	case result.ExitCode != 0:
		return fmt.Errorf("%s %s", p.Agent.Name, result.Describe())
	case len(t.Last.Calls) == 0:
		t.Stop = llm.StopEnd
	default:
		t.Stop = llm.StopQuit
		for _, call := range t.Last.Calls {
			if values, ok := p.Agent.Finish.Match(call.Name, inputOf(call)); ok {
				t.Stop, t.Last.Text = llm.StopEnd, values["answer"]
			}
		}
	}
	return nil
}
