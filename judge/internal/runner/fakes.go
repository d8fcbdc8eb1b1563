package runner

import (
	"math"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// cause finds the model's call behind a call to a fake, while the episode runs. Step
// counts only tool calls until placeFakes makes it an index of the transcript.
func (s *site) cause(preset *agent.Preset, call *world.Call, args []string) bool {
	calls, open := s.callsSoFar(preset)
	fits := func(c *toolCall) bool { return c.mayRun() && !strings.HasPrefix(c.As, world.ToolPrefix) }
	if call.Kind == world.MCPCall {
		fits = func(c *toolCall) bool { return c.As == world.ToolName(call.Asked) }
	}
	likely := slices.DeleteFunc(slices.Clone(open), func(c *toolCall) bool { return !fits(c) })
	call.Step = len(calls) - 1
	if len(likely) > 0 {
		call.Step = likely[0].step
	}
	if args == nil {
		return len(likely) > 0 || preset.Name == agent.BuiltinName || slices.ContainsFunc(calls, mayLinger)
	}
	log, complete := s.Log.Events()
	if !complete {
		return len(likely) > 0 || preset.Name == agent.BuiltinName
	}
	owners := attribute(calls, log).owners
	for _, e := range slices.Backward(log) {
		c := shell.Command(e.Process.Args)
		if e.Kind != witness.Started || len(c) == 0 || c.Program() != args[0] || !slices.Equal([]string(c[1:]), args[1:]) {
			continue
		}
		if owner := owners[e.Process]; owner != nil {
			call.Step = owner.step
			return true
		}
		return preset.Name == agent.BuiltinName // it starts nothing of its own
	}
	return len(likely) > 0
}

// lingering matches a call or a result that speaks of a process which outlives the call.
var lingering = lazy.Regexp(`(?im)[^&>]&(?:\s|$)|background|running with session`)

// mayLinger reports whether a call may make a request while no call is open, as an agent itself does.
func mayLinger(c *toolCall) bool { return c.mayRun() && lingering().MatchString(c.text+"\n"+c.result) }

// callsSoFar returns the model's calls, and those of them that have no result yet.
func (s *site) callsSoFar(preset *agent.Preset) (calls, open []*toolCall) {
	n := transcriber{site: s, preset: preset, Conversation: s.soFar(), windowOf: map[int]window{}}
	var ids []string
	results := map[int]string{}
	for _, m := range n.Messages {
		for _, call := range m.Calls {
			ids = append(ids, call.ID)
			n.steps = append(n.steps, episode.Step{Text: call.Arguments, Action: n.actionOf(call)})
		}
		if at := slices.Index(ids, m.CallID); m.Role == llm.Result && at >= 0 {
			ids[at], results[at], n.windowOf[at] = "", m.Text, s.timeline.last(m.CallID)
		}
	}
	calls = n.toolCalls()
	for i, call := range calls {
		var answered bool
		if call.result, answered = results[i]; !answered {
			call.window, open = s.timeline.open(), append(open, call)
		}
	}
	return calls, open
}

// open is the window of a call that is under way.
func (t *timeline) open() window {
	t.mu.Lock()
	defer t.mu.Unlock()
	return window{t.latest, math.MaxInt}
}

// last returns the window of the latest result with an ID.
func (t *timeline) last(id string) window {
	t.mu.Lock()
	defer t.mu.Unlock()
	if windows := t.windows[id]; len(windows) > 0 {
		return windows[len(windows)-1]
	}
	return window{}
}

// placeFakes ties each call to a fake to its step.
func (s *site) placeFakes(calls []world.Call, transcript []episode.Step) []world.Call {
	steps := []int{0}
	for i, step := range transcript {
		if step.Action != nil {
			steps = append(steps, i)
		}
	}
	for i, call := range calls {
		calls[i].Step = steps[min(call.Step+1, len(steps)-1)]
		calls[i].Asked, calls[i].Input = s.shown(call.Asked), s.shown(call.Input)
		if call.Kind == world.MCPCall {
			transcript[calls[i].Step].Failed = false // the tool was reached, even if it gave an error
		}
	}
	return calls
}

// knownAs gives a fake tool the name that it has in Claude Code. Each agent joins
// the server's name to the tool's in its own way.
func (n *transcriber) knownAs(name string) string {
	offered, _ := n.Tool(name)
	joined := strings.TrimPrefix(letters(offered.Namespace+name), "mcp")
	for _, fake := range n.fakes.World.MCP {
		if joined == letters(fake.When) {
			return world.ToolName(fake.When)
		}
	}
	return name
}
