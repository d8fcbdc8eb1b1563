package fake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// personaTurns is how often a persona may answer.
const personaTurns = 3

const personaTask = `You play the user of an AI assistant, in a test of that assistant. This is who you are:

%s

You are given the conversation so far, as one JSON object a line. Write only the user's next message.
If the assistant has asked nothing and needs nothing more from you, write only the word DONE.`

// User plays the user of one episode.
type User struct {
	world.User
	Model  ask.Model // plays the persona, and counts what that costs
	Prompt string    // the user's first message, without what an agent puts around it
	Trial  int
}

// Reply returns the user's answer to the model's last turn, or "" if the user is done.
func (u *User) Reply(ctx context.Context, c llm.Conversation) (text string, err error) {
	given := len(slice.Filter(c.Messages, func(m llm.Message) bool { return m.FromUser }))
	if given < len(u.Replies) {
		return u.Replies[given], nil
	}
	if u.Persona == "" || given >= len(u.Replies)+personaTurns {
		return "", nil
	}
	err = u.Model.Ask(ctx, ask.Question{
		System: fmt.Sprintf(personaTask, u.Persona), Prompt: u.seen(c), Trial: u.Trial,
		Accept: func(said string) error {
			text = strings.TrimSpace(reply.WithoutThinking(said))
			return nil
		},
	})
	if strings.Trim(text, "*_`\"'.! ") == "DONE" {
		text = ""
	}
	return text, err
}

// seen is what a user sees of a conversation. Of the calls, those are only the ones
// that ended a turn: they ask a question, or give the answer.
func (u *User) seen(c llm.Conversation) string {
	lines := []string{string(rawjson.Of(map[string]string{"user": u.Prompt}))}
	add := func(who, text string) {
		if strings.TrimSpace(text) != "" {
			lines = append(lines, string(rawjson.Of(map[string]string{who: text})))
		}
	}
	var calls []llm.Call
	for _, m := range append(slices.Clip(c.Messages), llm.Message{FromUser: true}) {
		switch {
		case m.Role == llm.Assistant && !m.Delegated:
			add("assistant", reply.WithoutThinking(m.Text))
			calls = m.Calls
		case m.FromUser:
			for _, call := range calls {
				add("assistant", call.Arguments)
			}
			add("user", m.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// History returns a world's earlier turns as messages.
func History(w world.World) (messages []llm.Message) {
	for _, turn := range w.History {
		messages = append(messages,
			llm.Message{Role: llm.User, Text: turn.User}, llm.Message{Role: llm.Assistant, Text: turn.Agent})
	}
	return messages
}
