package gateway

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// transcript keeps each message of the main conversation once. Every request
// repeats the earlier ones, and an agent may send one again, or rewrite its history.
type transcript struct {
	thread thread
	seen   llm.Session
	// unanswered are the new messages of the last request, until it has its reply.
	unanswered []llm.Message
	// pending are the calls that have no result yet, and results the IDs of those that have one.
	pending []llm.Call
	results map[string]bool
	// begun is the start of a reply that was cut off, which the agent has asked the model to finish.
	begun string

	last struct { // the last request
		turns, size int
		latest      []llm.Message
		answered    bool
		// aside is set if it went back to before the model's last calls, and added words of
		// the agent's own. That is how Claude Code asks for a summary.
		aside bool
	}
}

func (t *transcript) session() llm.Session {
	session := t.seen
	session.Conversation.Messages = slices.Concat(session.Conversation.Messages, t.unanswered)
	if t.begun != "" {
		start := llm.Message{Role: llm.Assistant, Text: t.begun}
		session.Conversation.Messages = append(session.Conversation.Messages, start)
	}
	return session
}

// note keeps what a request adds.
func (t *transcript) note(c llm.Conversation) {
	grew, latest := c.Turns() > t.last.turns, c.Latest()
	sentAgain := c.Turns() > 0 && t.lacksLastReply(c)
	addsWords := len(c.Messages) > t.last.size && c.Messages[len(c.Messages)-1].Role == llm.User
	aside := sentAgain && addsWords && len(t.thread.calls) > 0
	switch {
	case t.last.size == 0 || len(t.seen.Conversation.Messages) == 0 && !grew:
		t.seen.Conversation.Tools, t.unanswered = c.Tools, slices.Clone(c.Messages)
		latest = nil
	case grew && !t.last.answered: // the agent kept a part of a reply that broke off
		kept := c.Messages[len(c.Messages)-len(latest)-1]
		t.addTurn(llm.Reply{Text: kept.Text, Calls: kept.Calls, Stop: llm.StopTruncated})
	}
	onlyText := t.last.answered && len(t.thread.calls) == 0 && t.seen.Turns > 0
	switch {
	case onlyText && grew && t.seen.Last.Stop == llm.StopTruncated:
		t.begun, latest = t.takeBack(), nil // what is new only asks for the rest
	case onlyText && !grew && (len(c.Messages) == t.last.size || t.askedForSummary()):
		t.takeBack()
	}
	for _, m := range latest {
		repeated := !grew && slices.ContainsFunc(t.last.latest, func(old llm.Message) bool { return old.Text == m.Text })
		switch {
		case m.Role == llm.Result:
			t.noteResult(m)
		case !repeated && !aside && (m.Role != llm.System || c.Turns() > 0):
			t.unanswered = append(t.unanswered, withNotes(m))
		}
	}
	t.last.turns, t.last.size, t.last.latest = c.Turns(), len(c.Messages), slices.Clone(c.Latest())
	t.last.answered, t.last.aside = false, aside
}

// askedForSummary reports whether the last request ended in words of the agent's
// own. If the history then shrinks, those asked for the summary that replaces it.
func (t *transcript) askedForSummary() bool {
	return t.last.turns > 0 && len(t.last.latest) > 0 && t.last.latest[len(t.last.latest)-1].Role == llm.User
}

// summarised reports whether a request has less of the history than it should.
func (t *transcript) summarised(c llm.Conversation) bool {
	return c.Turns() < t.last.turns || t.lacksLastReply(c)
}

func (t *transcript) lacksLastReply(c llm.Conversation) bool {
	return c.Turns() == t.last.turns && t.last.answered && t.seen.Last.Stop != llm.StopTruncated
}

// noteResult keeps a result once, under the ID of its call. Some agents give calls
// IDs of their own, and then the tool's name tells.
func (t *transcript) noteResult(m llm.Message) {
	at := t.pendingAt(m.CallID)
	if at < 0 && (m.CallID == "" || !t.results[m.CallID]) {
		at = slices.IndexFunc(t.pending, func(call llm.Call) bool { return call.Name == m.Tool })
	}
	if at < 0 && t.results[m.CallID] {
		return
	}
	t.results[m.CallID] = true
	if at >= 0 {
		m.CallID = t.pending[at].ID
		t.pending = slices.Delete(t.pending, at, at+1)
	}
	t.unanswered = append(t.unanswered, withNotes(m))
}

func (t *transcript) pendingAt(id string) int {
	return slices.IndexFunc(t.pending, func(call llm.Call) bool { return call.ID == id })
}

// noteSideResults keeps the results in a call that has no tools. If that asks for a summary, no
// request of the main conversation may ever hold them.
func (t *transcript) noteSideResults(c llm.Conversation) {
	for _, m := range c.Latest() {
		if m.Role == llm.Result && t.pendingAt(m.CallID) >= 0 {
			t.noteResult(m)
		}
	}
}

// addTurn adds a turn of the model, joined to its start if that came apart.
func (t *transcript) addTurn(reply llm.Reply) {
	reply.Text, t.begun = t.begun+reply.Text, ""
	t.commit(reply)
	t.seen.Last = reply
	t.seen.Turns++
}

// commit adds a reply, and the messages that it answers.
func (t *transcript) commit(reply llm.Reply) {
	c := &t.seen.Conversation
	c.Messages = append(append(c.Messages, t.unanswered...), reply.Message())
	t.unanswered, t.last.answered = nil, true
	if !t.last.aside || len(reply.Calls) > 0 {
		t.pending = slices.Clone(reply.Calls)
	}
	t.thread.replied(reply)
}

// takeBack removes the model's last turn, which was none, and returns its text.
func (t *transcript) takeBack() string {
	c, text := &t.seen.Conversation, t.seen.Last.Text
	for i, m := range slices.Backward(c.Messages) {
		if m.Role == llm.Assistant && !m.Delegated {
			c.Messages = slices.Delete(c.Messages, i, i+1)
			break
		}
	}
	t.seen.Last = llm.Reply{}
	t.seen.Turns--
	return text
}

// withNotes names a message's files in its text, for those who read only that.
func withNotes(m llm.Message) llm.Message {
	for _, file := range m.Media {
		m.Text = strings.TrimPrefix(m.Text+"\n["+file.Type+"]", "\n")
	}
	return m
}
