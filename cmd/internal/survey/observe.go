// Package survey finds out what real agents show a model of real skills. It is
// the logic of "skilltck compare --agent".
//
// A script plays the model. It reads the agent's first request, which holds the
// listing, then activates the skills and keeps what the agent sends back. Nothing
// here knows an agent's prompt format: texts are searched for, in any escaping.
package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// prompt is what the agent is asked. The script takes no notice of it.
const prompt = "Carry on, please."

// Surveyor launches one agent.
type Surveyor struct {
	Agent   *agent.Agent     // the agent to launch
	Sandbox *sandbox.Sandbox // what confines it
	Timeout time.Duration    // the longest wait for the agent's next request; the default is a minute
	Slots   chan struct{}    // if not nil, its capacity limits the launches at one time
}

// Target is a skill to activate.
type Target struct {
	Name     string // fills {name} in the preset's call
	Location string // fills {location}
}

// Observation is what an agent sent in one launch.
type Observation struct {
	// First is the first request.
	First llm.Conversation
	// Listing is the text of the first request: its messages and its tools' descriptions.
	Listing string
	// Replies has, for each turn that the agent answered and each of its targets, the
	// call's result, followed by all else that the turn brought, side calls included.
	Replies [][]string
}

// ErrAgent is wrapped by the error for an agent that crashed, hung or stopped early.
var ErrAgent = errors.New("the agent broke")

// Observe launches the agent once. First install writes into the box. When the
// listing has come, plan returns the model's turns, each with the skills that it
// activates side by side. If the agent breaks, what it had sent comes with the error.
func (s *Surveyor) Observe(ctx context.Context, install func(*sandbox.Box) error, plan func(box *sandbox.Box, listing string) [][]Target) (Observation, error) {
	if s.Slots != nil {
		select {
		case s.Slots <- struct{}{}:
			defer func() { <-s.Slots }()
		case <-ctx.Done():
			return Observation{}, context.Cause(ctx)
		}
	}
	box, err := s.Agent.Box(s.Sandbox)
	if err != nil {
		return Observation{}, err
	}
	defer box.Close()
	err = install(box)
	if err != nil {
		return Observation{}, err
	}
	return s.launch(ctx, box, func(listing string) [][]Target { return plan(box, listing) })
}

func (s *Surveyor) launch(ctx context.Context, box *sandbox.Box, plan func(string) [][]Target) (Observation, error) {
	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	patience := cmp.Or(s.Timeout, time.Minute)
	p := &script{activate: s.Agent.Activate, plan: plan, patience: patience}
	p.silence = time.AfterFunc(patience, func() { end(fmt.Errorf("it sent no request for %v; --timeout allows more", patience)) })
	defer p.silence.Stop()
	g := gateway.NewScripted(gateway.Script{Turn: p.turn, Side: p.side, Prompt: prompt, MaxRequests: 2000, MaxBytes: 512 << 20})
	g.EndOnFailure(running, end)
	result, err := s.Agent.Run(running, box, agent.Launch{Prompt: prompt, Gateway: g, Timeout: 30 * patience})

	turns, _ := g.Calls() // this also waits for a turn that is being played
	seen := p.seen
	switch {
	case errors.Is(context.Cause(running), gateway.ErrScriptEnded):
		return seen, nil
	case ctx.Err() != nil, err != nil && running.Err() == nil:
		return seen, err
	case err != nil:
		return seen, fmt.Errorf("%w: %w", ErrAgent, err)
	case len(turns) == 0:
		return seen, fmt.Errorf("%w: it never called the model, and %s", ErrAgent, result.Describe())
	}
	return seen, fmt.Errorf("%w: it did not answer a call to %s, and %s", ErrAgent, s.Agent.Activate.Tool, result.Describe())
}

// A script activates the skills of one launch, and notes what comes back.
type script struct {
	activate agent.Call
	plan     func(listing string) [][]Target
	silence  *time.Timer
	patience time.Duration

	turns [][]Target
	last  llm.Reply // the turn that waits for its results
	aside []string  // the texts of side calls since that turn
	seen  Observation
}

func (p *script) turn(number int, c llm.Conversation) (reply llm.Reply, more bool) {
	p.silence.Reset(p.patience)
	if number == 0 {
		p.seen.First, p.seen.Listing = c, textOf(c)
		p.turns = p.plan(p.seen.Listing)
	} else {
		p.seen.Replies = append(p.seen.Replies, p.replies(c.Latest()))
	}
	if number >= len(p.turns) {
		return llm.Reply{}, false
	}
	for _, target := range p.turns[number] {
		input := p.activate.Fill(map[string]string{"name": target.Name, "location": target.Location})
		reply.Calls = append(reply.Calls, llm.NewCall(p.activate.Tool, input))
	}
	p.last, p.aside = wire.WithIDs(reply, number), nil
	return p.last, true
}

// replies gives each call of the last turn its result. Some agents send the
// skill itself in a message of its own, which cannot be tied to one call.
func (p *script) replies(latest []llm.Message) (replies []string) {
	var results []llm.Message
	shared := slices.Clone(p.aside)
	for _, m := range latest {
		if m.Role == llm.Result {
			results = append(results, m)
		} else {
			shared = append(shared, m.Text)
		}
	}
	rest := strings.Join(shared, "\n")
	for i, call := range p.last.Calls {
		at := slices.IndexFunc(results, func(m llm.Message) bool { return m.CallID == call.ID })
		if at < 0 && len(results) == len(p.last.Calls) {
			at = i // the agent gives calls IDs of its own
		}
		if at < 0 {
			replies = append(replies, rest)
		} else {
			replies = append(replies, results[at].Text+"\n"+rest)
		}
	}
	return replies
}

// side notes a side call. A skill that runs in a sub-agent reaches a model only so.
func (p *script) side(c llm.Conversation) {
	p.aside = append(p.aside, c.Texts(llm.System, llm.User, llm.Assistant)...)
}

func textOf(c llm.Conversation) string {
	var texts []string
	for _, m := range c.Messages {
		texts = append(texts, m.Text)
	}
	for _, tool := range c.Tools {
		texts = append(texts, tool.Description, string(tool.Schema))
	}
	return strings.Join(texts, "\n")
}
