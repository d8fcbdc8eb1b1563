// Package ask puts one question to a model, and accepts only a whole reply.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// MaxReply is the size in bytes of the longest reply that is used.
const MaxReply = 1 << 20

// The errors of a call that was never made.
var (
	ErrBudget      = errors.New("the limit on calls or their cost was reached")
	ErrNotRecorded = errors.New("not in the recordings")
)

// Model is a model with its limits. Each job takes a copy, which counts the job's cost.
type Model struct {
	Provider llm.Provider
	llm.Options
	Timeout time.Duration // for one call
	Cost    episode.Cost
}

// Question is a prompt, and what makes its reply acceptable.
type Question struct {
	System, Prompt string
	Earlier        []llm.Message // the turns before Prompt
	Schema         json.RawMessage
	Trial          int
	Accept         func(text string) error
	Again          bool // after a bad reply, ask once more with the reason
}

// Conversation returns the conversation of one question.
func Conversation(system, prompt string) (c llm.Conversation) {
	if system != "" {
		c.Messages = []llm.Message{{Role: llm.System, Text: system}}
	}
	c.Messages = append(c.Messages, llm.Message{Role: llm.User, Text: prompt})
	return c
}

// Prompts is the inverse of [Conversation]. It writes a longer conversation out as one prompt.
func Prompts(c llm.Conversation) (system, prompt string) {
	said := c.Texts(llm.User)
	if c.Turns() > 0 {
		said = []string{"Write the assistant's next message in this conversation."}
		for _, m := range c.Messages {
			if m.Role != llm.System {
				said = append(said, string(rawjson.Of(map[llm.Role]string{m.Role: m.Text})))
			}
		}
	}
	return strings.Join(c.Texts(llm.System), "\n\n"), strings.Join(said, "\n\n")
}

// ErrCalledTool is the fault of a reply that calls a tool where none was offered.
var ErrCalledTool = errors.New("the model tried to call a tool, and has none here; " +
	"a test that needs tools runs with --agent")

// badReply is the fault of a reply that did arrive.
type badReply struct {
	error
	cut bool // it ended at some limit on tokens
}

// cutOff is what a model is told of any reply that was cut off. The words are
// part of the next prompt, and so of its recording's key.
const cutOff = "it was cut off at the token limit (--max-tokens)"

// IsBadReply reports whether an error is the fault of a reply, and not of the call.
func IsBadReply(err error) bool { return errors.As(err, new(badReply)) }

// Ask puts a question and adds to the cost. A failure that came wholly from
// recordings is tried afresh, so that a rerun mends errors instead of
// repeating them.
func (m *Model) Ask(ctx context.Context, q Question) error {
	opts := m.Options
	opts.Schema, opts.Trial = q.Schema, q.Trial
	cost, err := m.converse(ctx, q, opts)
	if IsBadReply(err) && cost.Replayed == cost.Calls {
		opts.Fresh = true
		cost, err = m.converse(ctx, q, opts)
	}
	m.Cost.Add(cost)
	return err
}

func (m *Model) converse(ctx context.Context, q Question, opts llm.Options) (episode.Cost, error) {
	var cost episode.Cost
	err := m.call(ctx, q, opts, &cost)
	if fault, bad := errors.AsType[badReply](err); bad && q.Again {
		if fault.cut {
			err = errors.New(cutOff)
		}
		q.Prompt += "\n\nYour last reply was rejected: " + err.Error() + ". Reply again, with the whole JSON object."
		err = m.call(ctx, q, opts, &cost)
		if IsBadReply(err) {
			err = fmt.Errorf("no usable reply in two tries: %w", err)
		}
	}
	return cost, err
}

func (m *Model) call(parent context.Context, q Question, opts llm.Options, cost *episode.Cost) error {
	if err := parent.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(parent, m.Timeout)
	defer cancel()
	c := Conversation(q.System, q.Prompt)
	c.Messages = slices.Insert(c.Messages, len(c.Messages)-1, q.Earlier...)
	resp, err := m.Provider.Reply(ctx, c, opts)
	if !errors.Is(err, ErrBudget) && !errors.Is(err, ErrNotRecorded) {
		cost.Add(episode.Cost{Calls: 1, Usage: resp.Usage})
	}
	if resp.Replayed {
		cost.Replayed++
	}
	late, written := ctx.Err() != nil && parent.Err() == nil, resp.Usage.OutputTokens
	switch {
	case late && err != nil && !strings.HasSuffix(err.Error(), ctx.Err().Error()): // such as a rate limit
		return fmt.Errorf("no reply within %s (--timeout): %s", m.Timeout, err.Error())
	case late:
		return fmt.Errorf("no reply within %s (--timeout)", m.Timeout)
	case err != nil:
		return err
	// Servers count a few tokens in different ways, so nearly all counts as all.
	case resp.Stop == llm.StopTruncated && written > 0 && written < m.MaxTokens*9/10:
		err = fmt.Errorf("it was cut off after %d of the %d tokens allowed: "+
			"the model's context is full, or the server has a lower limit of its own", written, m.MaxTokens)
	case resp.Stop == llm.StopTruncated:
		err = errors.New(cutOff)
	case resp.Stop == llm.StopCalls:
		err = ErrCalledTool
	case resp.Stop != llm.StopEnd && resp.Stop != "":
		err = fmt.Errorf("it was %s", resp.Stop)
	case len(resp.Text) > MaxReply:
		err = fmt.Errorf("it is longer than %s", textfile.Size(MaxReply))
	case strings.TrimSpace(reply.WithoutThinking(resp.Text, q.System, q.Prompt)) == "":
		err = errors.New("it is empty")
	default:
		err = q.Accept(resp.Text)
	}
	if err != nil {
		return badReply{err, resp.Stop == llm.StopTruncated}
	}
	return nil
}
