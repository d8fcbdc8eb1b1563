package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/llm"
)

// An addedTurn is a turn of the model and the user's reply, which the agent never saw.
type addedTurn struct {
	after    int // how many of the agent's turns come first
	messages []llm.Message
}

// replyFollows is the result of a call that ended the turn.
const replyFollows = "The user's reply follows."

var errCompacted = errors.New("the agent summarised its history after a turn of the user, which it does not know of; " +
	"shorten the scenario, or use a model with a larger context")

// addUserTurn asks the user if a reply ends the model's turn. It reports whether the
// user answered, so that the model is to be asked again.
func (p *Proxy) addUserTurn(ctx context.Context, call Call, reply llm.Reply) (bool, error) {
	goesOn := slices.ContainsFunc(reply.Calls, func(c llm.Call) bool { return p.route.Ends == nil || !p.route.Ends(c) })
	if p.route.User == nil || !call.Main || goesOn || reply.Stop == llm.StopTruncated || reply.Stop == llm.StopRefused {
		return false, nil
	}
	p.mu.Lock()
	session, isSummary := p.session(), p.last.aside
	p.mu.Unlock()
	if isSummary {
		return false, nil
	}
	text, err := p.route.User(ctx, session.Conversation)
	if err != nil {
		p.end(fmt.Errorf("the user's turn: %w", err))
		return false, errors.New("the user's turn failed")
	}
	if text == "" {
		return false, nil
	}
	var answer []llm.Message
	for _, c := range reply.Calls {
		answer = append(answer, llm.Message{Role: llm.Result, CallID: c.ID, Tool: c.Name, Text: replyFollows})
	}
	answer = append(answer, llm.Message{Role: llm.User, Text: text, FromUser: true})

	p.mu.Lock()
	defer p.mu.Unlock()
	p.added = append(p.added, addedTurn{call.Turns(), append([]llm.Message{reply.Message()}, answer...)})
	p.unanswered, p.pending, p.last.answered = slices.Clone(answer), nil, false
	p.thread.replied(llm.Reply{})
	if err := p.allow(call); err != nil {
		p.end(err)
		return false, err
	}
	return true, nil
}

// withUserTurns puts the history and the added turns into the messages of a main request.
func (p *Proxy) withUserTurns(messages []llm.Message) (all []llm.Message) {
	history, added, turns := p.route.History, p.added, 0
	for _, m := range messages {
		if m.Role != llm.System {
			all, history = append(all, history...), nil
		}
		if m.Role == llm.Assistant {
			for len(added) > 0 && added[0].after <= turns {
				all, added = append(all, added[0].messages...), added[1:]
			}
			turns++
		}
		all = append(all, m)
	}
	for _, turn := range added {
		all = append(all, turn.messages...)
	}
	return all
}
