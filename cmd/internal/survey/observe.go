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
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/steps/blackbox"
)

// prompt is what the agent is asked. The script takes no notice of it.
const prompt = "Carry on, please."

// Surveyor launches one agent.
type Surveyor struct {
	Agent   *agent.Agent     // the agent to launch
	Sandbox *sandbox.Sandbox // what confines it
	Timeout time.Duration    // the longest wait for the agent's next request; the default is a minute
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
func (s *Surveyor) Observe(
	ctx context.Context, install func(*sandbox.Box) error, plan func(box *sandbox.Box, listing string) [][]Target,
) (seen Observation, err error) {
	box, err := s.Agent.Box(s.Sandbox)
	if err != nil {
		return seen, err
	}
	defer box.Close()
	if err := install(box); err != nil {
		return seen, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	patience := cmp.Or(s.Timeout, time.Minute)
	silence := time.AfterFunc(patience, func() {
		end(fmt.Errorf("%w: it sent no request for %v; --timeout allows more", ErrAgent, patience))
	})
	defer silence.Stop()

	var turns [][]Target
	var last llm.Reply // the turn that waits for its results
	var aside []string // the texts of side calls since then; a skill that runs in a sub-agent reaches a model only so
	script := gateway.Script{Prompt: prompt, MaxRequests: 2000, MaxBytes: 512 << 20}
	script.Before = func(call gateway.Call) (*llm.Reply, error) {
		if !call.Main {
			aside = append(aside, call.Texts(llm.System, llm.User, llm.Assistant)...)
		}
		return nil, nil
	}
	script.Turn = func(number int, c llm.Conversation) (llm.Reply, bool) {
		silence.Reset(patience)
		if number == 0 {
			seen.First, seen.Listing = c, textOf(c)
			turns = plan(box, seen.Listing)
		} else {
			seen.Replies = append(seen.Replies, replies(last.Calls, c.Latest(), aside))
		}
		if number >= len(turns) {
			return llm.Reply{}, false
		}
		last, aside = wire.WithIDs(llm.Reply{Calls: slice.Map(turns[number], s.activate)}, number), nil
		return last, true
	}
	launch := agent.Launch{Prompt: prompt, Timeout: 30 * patience}
	_, fault, err := blackbox.Play(ctx, s.Agent, box, launch, gateway.NewScripted(script))
	if fault != "" {
		err = fmt.Errorf("%w: %s", ErrAgent, fault)
	}
	return seen, err
}

func (s *Surveyor) activate(target Target) llm.Call {
	form := s.Agent.Activate
	return llm.NewCall(form.Tool, form.Fill(map[string]string{"name": target.Name, "location": target.Location}))
}

// replies gives each call its result, and then all else that came. Some agents send the
// skill itself in a message of its own, which cannot be tied to one call.
func replies(calls []llm.Call, latest []llm.Message, aside []string) (texts []string) {
	results := slice.Filter(latest, func(m llm.Message) bool { return m.Role == llm.Result })
	rest := strings.Join(slices.Concat(aside, llm.Conversation{Messages: latest}.Texts(llm.System, llm.User)), "\n")
	for i, call := range calls {
		switch at := slices.IndexFunc(results, func(m llm.Message) bool { return m.CallID == call.ID }); {
		case at >= 0:
			texts = append(texts, results[at].Text+"\n"+rest)
		case len(results) == len(calls): // the agent gives calls IDs of its own
			texts = append(texts, results[i].Text+"\n"+rest)
		default:
			texts = append(texts, rest)
		}
	}
	return texts
}

func textOf(c llm.Conversation) string {
	texts := c.Texts(llm.System, llm.User, llm.Assistant, llm.Result)
	for _, tool := range c.Tools {
		texts = append(texts, tool.Description, string(tool.Schema))
	}
	return strings.Join(texts, "\n")
}
