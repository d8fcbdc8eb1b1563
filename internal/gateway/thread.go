package gateway

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// thread follows the main conversation among an agent's requests.
type thread struct {
	// prompt is text that the first request of the main conversation holds.
	prompt string
	// tools are the tools of that request, or nil before it has come.
	tools []llm.Tool
	// calls are the calls of the model's last turn.
	calls []llm.Call
	// waiting is true until some request has carried a result of those calls.
	// Until then the agent is running them, so other requests are a sub-agent's.
	waiting bool
	// size and last identify the last request, so that a retry is recognised.
	size int
	last string
}

// follows reports whether a request belongs to the main conversation.
func (t *thread) follows(r wire.Request) bool {
	answers := t.answeredBy(r)
	if answers {
		t.waiting = false
	}
	if len(r.Tools) == 0 || r.Forced() || len(r.Messages) == 0 {
		return false
	}
	size, last := len(r.Messages), r.Messages[len(r.Messages)-1].Text
	switch {
	case t.tools == nil:
		if !t.opens(r) {
			return false
		}
		t.tools = r.Tools
	case answers:
	case !t.offersSameTools(r):
		return false
	case t.waiting && (size != t.size || last != t.last):
		return false
	}
	t.size, t.last = size, last
	return true
}

// replied notes the model's turn in the main conversation. An agent may or may not
// run the calls of a turn that was cut off.
func (t *thread) replied(reply llm.Reply) {
	t.calls, t.waiting = reply.Calls, len(reply.Calls) > 0 && reply.Stop != llm.StopTruncated
}

func (t *thread) opens(r wire.Request) bool {
	return strings.TrimSpace(t.prompt) == "" || textsearch.New(r.Texts(llm.User)...).Has(t.prompt)
}

// answeredBy reports whether a request goes on from the model's last calls.
// Some agents give calls IDs of their own, so the tool's name also counts in a
// conversation that has grown.
func (t *thread) answeredBy(r wire.Request) bool {
	return slices.ContainsFunc(r.Latest(), func(m llm.Message) bool {
		return m.Role == llm.Result && slices.ContainsFunc(t.calls, func(call llm.Call) bool {
			return m.CallID == call.ID || m.Tool == call.Name && len(r.Messages) > t.size && t.offersSameTools(r) && t.opens(r)
		})
	})
}

// offersSameTools reports whether a request offers every tool that the first did.
func (t *thread) offersSameTools(r wire.Request) bool {
	return !slices.ContainsFunc(t.tools, func(tool llm.Tool) bool {
		_, offered := r.Tool(tool.Name)
		return !offered
	})
}
