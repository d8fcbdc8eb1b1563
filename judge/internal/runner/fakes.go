package runner

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// cause finds the model's call behind a call to a fake, while the episode runs. Step
// counts only tool calls until fakeCalls makes it an index of the transcript.
func (s *site) cause(call *world.Call, args []string) (byModel bool) {
	calls := s.transcribe(s.soFar(), nil, s.timeline.now()).calls
	open := slices.IndexFunc(calls, func(c *toolCall) bool {
		if call.Kind == world.MCPCall {
			return c.Result == 0 && c.As == world.ToolName(call.Asked)
		}
		return c.Result == 0 && c.mayRun() && !strings.HasPrefix(c.As, world.ToolPrefix)
	})
	if call.Step = open; open < 0 {
		call.Step = len(calls) - 1
	}
	builtin := s.preset.Name == agent.BuiltinName // it does nothing of its own
	if args == nil {
		return open >= 0 || builtin || slices.ContainsFunc(calls, mayLinger)
	}
	log, complete := s.Log.Events()
	if !complete {
		return open >= 0 || builtin
	}
	defer s.Log.Hold()()
	owners := attribute(calls, log).owners
	for _, e := range slices.Backward(log) {
		c := shell.Command(e.Process.Args)
		if e.Kind != witness.Started || c.Program() != args[0] || !slices.Equal([]string(c[1:]), args[1:]) {
			continue
		}
		owner := slices.Index(calls, owners[e.Process])
		if owner >= 0 {
			call.Step = owner
		}
		return owner >= 0 || builtin
	}
	return open >= 0
}

// lingering matches a call or a result that speaks of a process which outlives the call.
var lingering = lazy.Regexp(`(?im)[^&>]&(?:\s|$)|background|running with session`)

// mayLinger reports whether a call may make a request while no call is open, as an agent itself does.
func mayLinger(c *toolCall) bool { return c.mayRun() && lingering().MatchString(c.text+"\n"+c.result) }

// fakeCalls returns the calls to the fakes, each tied to its step.
func (t *transcript) fakeCalls() ([]world.Call, error) {
	calls, err := t.fakes.Calls()
	for i, call := range calls {
		calls[i].Step, calls[i].Asked, calls[i].Input = 0, t.shown(call.Asked), t.shown(call.Input)
		if at := min(call.Step, len(t.calls)-1); at >= 0 {
			calls[i].Step = t.calls[at].step
		}
		if call.Kind == world.MCPCall {
			t.steps[calls[i].Step].Failed = false // the tool was reached, even if it gave an error
		}
	}
	return calls, err
}

// serve lets the box reach the fakes, and behind them the gateway.
func (s *site) serve(gateway http.Handler) (served agent.Served, err error) {
	if s.fakes.Any() {
		gateway = s.fakes.Handler(gateway)
	}
	served.URL, err = s.Serve(gateway)
	if err == nil && s.fakes.Any() {
		served.Env, served.Path, err = s.fakes.Install(s.HomeRoot, s.Inside(s.Home), served.URL)
		served.Servers, s.homeBefore = s.fakes.Servers(served.URL), s.snapshot(s.HomeRoot)
	}
	served.Env, served.Path = slices.Concat(s.env, served.Env), slices.Concat(served.Path, s.packages.Path)
	return served, err
}

// userTurn returns what answers the model when it ends its turn, or nil if nobody does.
func (s *site) userTurn() func(context.Context, llm.Conversation) (string, error) {
	if s.user.Replies == nil && s.user.Persona == "" {
		return nil
	}
	return func(ctx context.Context, c llm.Conversation) (string, error) {
		text, err := s.user.Reply(ctx, c)
		if err == nil && text != "" && s.task.Early != nil && s.early == nil {
			err = s.keepEarly()
		}
		return text, err
	}
}
