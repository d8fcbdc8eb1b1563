package runner

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/llm"
)

// A transcript is a conversation as steps, with what each call did.
type transcript struct {
	*site
	llm.Conversation
	steps []episode.Step
	calls []*toolCall

	waiting    []*toolCall    // the calls of the model's last turn, and of sub-agents, that have no result yet
	results    map[string]int // how many have come with each ID
	unanswered window         // that of a call whose result has not reached the model
}

// A toolCall is one of the model's calls, set beside the witness's log.
type toolCall struct {
	*episode.Action
	window
	request llm.Call
	step    int
	texts   []string        // its shell line, or else each string of its input
	text    string          // all of those
	typed   []shell.Command // those of its shell line
	result  string
	sent    func() *textsearch.Text // the result, ready for searching

	carrier *witness.Process   // the shell that was started to carry it out, if one was
	around  []shell.Command    // all the commands in the carrier's script
	started []*witness.Process // every process that it led to
}

// mayRun reports whether the call's tool could be one that runs commands.
func (c *toolCall) mayRun() bool {
	return c.Command != "" || !c.HideCall && !slices.Contains([]string{"Read", "Write", "Skill"}, c.As)
}

// transcribe starts with the user's prompt, in place of all that the agent put around it,
// and has every message from the model's first turn on. activated has the skills whose
// body came with each message. A call without a result owns the log from an index on.
func (s *site) transcribe(c llm.Conversation, activated map[int][]string, from int) *transcript {
	t := &transcript{site: s, Conversation: c, results: map[string]int{}, unanswered: window{from, math.MaxInt}}
	t.steps = []episode.Step{{Role: llm.User, Text: s.task.Prompt}}
	cause, started := 0, false // cause is the step that the next body answers
	for i, m := range c.Messages {
		switch {
		case m.Role == llm.Assistant:
			started = true
			t.addTurn(m)
		case !started:
		case m.Role == llm.Result:
			cause = t.addResult(m)
		case m.Role == llm.User && !m.Delegated || activated[i] != nil:
			step := t.add(episode.Step{Role: m.Role, Text: m.Text, Delegated: m.Delegated, FromUser: m.FromUser})
			if m.Delegated { // it answers no earlier call, unless that one names the skill
				cause = step
			}
			cause = t.activationOf(activated[i], cause)
		}
		t.steps[cause].Activated = append(t.steps[cause].Activated, activated[i]...)
	}
	for _, call := range t.calls {
		if step := t.steps[call.step]; step.Activated != nil && step.Tool != "Skill" {
			t.asActivation(call.Action, step.Activated[0])
		}
	}
	return t
}

func (t *transcript) add(step episode.Step) (index int) {
	step.Text = t.shown(step.Text)
	t.steps = append(t.steps, step)
	return len(t.steps) - 1
}

// activationOf finds the call that loaded a skill whose body came in a message of its own.
func (t *transcript) activationOf(names []string, otherwise int) int {
	for _, call := range slices.Backward(t.calls) {
		if len(names) > 0 && call.As == "Skill" && strings.Contains(call.With, names[0]+`"`) {
			return call.step
		}
	}
	return otherwise
}

func (t *transcript) addTurn(m llm.Message) {
	if text := strings.TrimSpace(reply.WithoutThinking(m.Text)); text != "" {
		t.add(episode.Step{Role: m.Role, Text: text, Delegated: m.Delegated})
	}
	if !m.Delegated {
		t.waiting = slices.DeleteFunc(t.waiting, func(call *toolCall) bool { return !t.steps[call.step].Delegated })
	}
	for _, request := range m.Calls {
		request.Arguments = t.shown(request.Arguments)
		call := &toolCall{Action: t.actionOf(request), window: t.unanswered, request: request, step: len(t.steps)}
		step := episode.Step{Role: m.Role, Tool: request.Name, Action: call.Action, Delegated: m.Delegated}
		step.Failed = true // until its result comes
		if input := inputOf(request); input != nil {
			step.Input = rawjson.Of(input)
		} else {
			step.Text = request.Arguments
		}
		call.texts = []string{call.Command}
		if call.Command == "" {
			call.texts = append(textsearch.JSONStrings(step.Input), step.Text)
		}
		call.text, call.typed = strings.Join(call.texts, "\n"), shell.Commands(call.Command)
		call.sent = sync.OnceValue(func() *textsearch.Text { return textsearch.New(call.result) })
		t.steps, t.calls, t.waiting = append(t.steps, step), append(t.calls, call), append(t.waiting, call)
	}
}

// exitCode matches the result of a command that ran and failed, which some
// agents mark as they mark a call that they refused.
var exitCode = lazy.Regexp(`(?i)exit(?:ed with)? (?:code|status):? *-?\d`)

// addResult returns the step of the call that a result answers. Some agents give
// calls IDs of their own, and then the order tells.
func (t *transcript) addResult(m llm.Message) int {
	step := t.add(episode.Step{Role: m.Role, Tool: m.Tool, Text: m.Text, IsError: m.Failed, Delegated: m.Delegated})
	fits := func(call *toolCall) bool { return t.steps[call.step].Delegated == m.Delegated }
	at := slices.IndexFunc(t.waiting, func(call *toolCall) bool { return fits(call) && call.request.ID == m.CallID })
	if at < 0 {
		at = slices.IndexFunc(t.waiting, fits)
	}
	if at < 0 {
		return step
	}
	call := t.waiting[at]
	t.waiting = slices.Delete(t.waiting, at, at+1)
	call.Result, call.result = step, t.steps[step].Text
	call.window = t.timeline.window(m.CallID, t.results[m.CallID], t.unanswered)
	t.results[m.CallID]++
	refused := m.Failed && (call.Command == "" || !exitCode().MatchString(m.Text))
	t.steps[call.step].Failed = refused || !t.wellFormed(call.request)
	return call.step
}
