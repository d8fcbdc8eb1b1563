// Package ask puts one question to a model, and accepts only a whole reply.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/reply"
)

// MaxReply is the size in bytes of the longest reply that is used.
const MaxReply = 1 << 20

// The errors of a call that was never made.
var (
	ErrBudget      = errors.New("the limit on calls was reached")
	ErrNotRecorded = errors.New("not in the recordings")
)

// Request has the fields of judge.Request.
type Request struct {
	Model, System, Prompt string
	Schema                json.RawMessage
	MaxTokens, Trial      int
	Fresh                 bool
}

// Reply has the fields of judge.Response.
type Reply struct {
	Text, Stop string
	Usage      Usage
	Replayed   bool
}

// Usage counts tokens.
type Usage struct{ InputTokens, OutputTokens int }

// Cost counts calls, those of them that were replayed, and their tokens.
type Cost struct {
	Calls, Replayed int
	Usage
}

// Add adds another cost to c.
func (c *Cost) Add(other Cost) {
	c.Calls, c.Replayed = c.Calls+other.Calls, c.Replayed+other.Replayed
	c.InputTokens, c.OutputTokens = c.InputTokens+other.InputTokens, c.OutputTokens+other.OutputTokens
}

// Model is a model with its limits. Each job takes a copy, which counts the job's cost.
type Model struct {
	Complete  func(context.Context, Request) (Reply, error)
	Name      string
	MaxTokens int
	Timeout   time.Duration // for one call
	Cost      Cost
}

// Question is a request, and what makes its reply acceptable.
type Question struct {
	Request
	Accept func(text string) error
	Again  bool // after a bad reply, ask once more with the reason
}

// badReply is the fault of a reply that did arrive.
type badReply struct{ error }

// errCut is what a model is told of any reply that was cut off. The words are
// part of the next prompt, and so of its recording's key.
var errCut = errors.New("it was cut off at the token limit (--max-tokens)")

// cutEarly is the fault of a reply that was cut off below the limit that we set.
type cutEarly struct{ written, allowed int }

func (e cutEarly) Error() string {
	return fmt.Sprintf("it was cut off after %d of the %d tokens allowed: the model's context is full, or the server has a lower limit of its own", e.written, e.allowed)
}

// Ask puts a question and adds to the cost. A failure that came wholly from
// recordings is tried afresh, so that a rerun mends errors instead of
// repeating them.
func (m *Model) Ask(ctx context.Context, q Question) error {
	q.Model, q.MaxTokens = m.Name, m.MaxTokens
	cost, err := m.converse(ctx, q)
	if _, bad := errors.AsType[badReply](err); bad && cost.Replayed == cost.Calls {
		q.Fresh = true
		cost, err = m.converse(ctx, q)
	}
	m.Cost.Add(cost)
	return err
}

func (m *Model) converse(ctx context.Context, q Question) (Cost, error) {
	var cost Cost
	err := m.call(ctx, q, &cost)
	if fault, bad := errors.AsType[badReply](err); bad && q.Again {
		if errors.As(fault.error, new(cutEarly)) {
			err = errCut
		}
		q.Prompt += "\n\nYour last reply was rejected: " + err.Error() + ". Reply again, with the whole JSON object."
		err = m.call(ctx, q, &cost)
		if errors.As(err, new(badReply)) {
			err = fmt.Errorf("no usable reply in two tries: %w", err)
		}
	}
	return cost, err
}

func (m *Model) call(parent context.Context, q Question, cost *Cost) error {
	if err := parent.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(parent, m.Timeout)
	defer cancel()
	resp, err := m.Complete(ctx, q.Request)
	if !errors.Is(err, ErrBudget) && !errors.Is(err, ErrNotRecorded) {
		cost.Add(Cost{Calls: 1, Usage: resp.Usage})
	}
	if resp.Replayed {
		cost.Replayed++
	}
	switch {
	case ctx.Err() != nil && parent.Err() == nil:
		return fmt.Errorf("no reply within %s (--timeout)", m.Timeout)
	case err != nil:
		return err
	}
	err = usable(q.Request, resp)
	if err == nil {
		err = q.Accept(resp.Text)
	}
	if err != nil {
		return badReply{err}
	}
	return nil
}

func usable(req Request, resp Reply) error {
	written := resp.Usage.OutputTokens
	switch {
	// Servers count a few tokens in different ways, so nearly all counts as all.
	case resp.Stop == "truncated" && written > 0 && written < req.MaxTokens*9/10:
		return cutEarly{written, req.MaxTokens}
	case resp.Stop == "truncated":
		return errCut
	case resp.Stop != "end" && resp.Stop != "":
		return fmt.Errorf("it was %s", resp.Stop)
	case len(resp.Text) > MaxReply:
		return fmt.Errorf("it is longer than %s", textfile.Size(MaxReply))
	case strings.TrimSpace(reply.WithoutThinking(resp.Text, req.System, req.Prompt)) == "":
		return errors.New("it is empty")
	}
	return nil
}
