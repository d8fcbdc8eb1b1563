package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/reply"
)

const (
	maxReply       = 1 << 20
	maxTrials      = 1000
	maxConcurrency = 1024
)

// Options says whom to ask, and how. Only Model and Judge are needed.
type Options struct {
	Model Model // answers the prompts
	Judge Model // grades the answers

	Arm         Arm           // the one arm to run; both by default
	Trials      int           // runs of each arm; 1 by default
	Shard       Shard         // the part of the suite to run; all by default
	Concurrency int           // calls at once; 4 by default
	Timeout     time.Duration // for one call with its retries; 5 minutes by default
	MaxTokens   int           // for one reply; 8192 by default

	// Progress is told of each finished piece of work, one call at a time.
	Progress func(done, total int)
}

func (o Options) withDefaults() (Options, error) {
	o.Trials = cmp.Or(o.Trials, 1)
	o.Concurrency = cmp.Or(o.Concurrency, 4)
	o.Timeout = cmp.Or(o.Timeout, 5*time.Minute)
	o.MaxTokens = cmp.Or(o.MaxTokens, 8192)
	switch {
	case o.Arm != "" && o.Arm != Baseline && o.Arm != Green:
		return o, fmt.Errorf("there is no arm %q: use baseline or green", o.Arm)
	case o.Trials < 1 || o.Trials > maxTrials:
		return o, fmt.Errorf("trials must be from 1 to %d", maxTrials)
	case o.Concurrency < 1 || o.Concurrency > maxConcurrency:
		return o, fmt.Errorf("concurrency must be from 1 to %d", maxConcurrency)
	case o.Timeout < 0 || o.MaxTokens < 0:
		return o, errors.New("the timeout and the token limit must be above 0")
	case o.Shard != Shard{} && !o.Shard.valid():
		return o, fmt.Errorf("there is no shard %s: shards count from 1 to their number", o.Shard)
	}
	return o, nil
}

// Cost is what some work took.
type Cost struct {
	Calls    int   `json:"calls"`          // replies asked for, live or replayed
	Replayed int   `json:"replayed_calls"` // those that came from a recording
	Usage    Usage `json:"usage"`          // for a replayed call, what it took when it was recorded
}

func (c *Cost) add(other Cost) {
	c.Calls += other.Calls
	c.Replayed += other.Replayed
	c.Usage.InputTokens += other.Usage.InputTokens
	c.Usage.OutputTokens += other.Usage.OutputTokens
}

// A session makes the calls of one Run, Draft or Calibrate.
type session struct{ Options }

// newSession checks the options, and that each of the models has a client.
func newSession(opts Options, models ...Model) (session, error) {
	for _, m := range models {
		if m.Client == nil {
			return session{}, errors.New("a model has no client: set Options.Model and Options.Judge")
		}
	}
	opts, err := opts.withDefaults()
	return session{opts}, err
}

// each does jobs 0 to n-1 side by side, until one meets a fatal error or ctx
// ends. It returns which jobs finished, and why if not all did. Any other
// error is a job's own result.
func (s session) each(ctx context.Context, n int, job func(ctx context.Context, i int) error) (finished []bool, stopped error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	finished = make([]bool, n)
	var group errgroup.Group
	group.SetLimit(s.Concurrency)
	var mu sync.Mutex
	done := 0
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error {
			err := job(ctx, i)
			if _, fatal := errors.AsType[*FatalError](err); fatal {
				stop(err)
			}
			// What is recorded can still be replayed, so a spent budget stops nothing else.
			if errors.Is(err, ErrBudget) {
				return ErrBudget
			}
			if err == nil || ctx.Err() == nil {
				mu.Lock()
				defer mu.Unlock()
				finished[i] = true
				if done++; s.Progress != nil {
					s.Progress(done, n)
				}
			}
			return nil
		})
	}
	budget := group.Wait()
	if done == n {
		return finished, nil
	}
	return finished, cmp.Or(context.Cause(ctx), budget)
}

// A question is a request, and what makes its reply acceptable.
type question struct {
	model  Model
	req    Request
	accept func(text string) error
	again  bool // after a bad reply, ask once more with the reason
}

// badReply is the fault of a reply that did arrive.
type badReply struct{ error }

// ask puts a question and adds to its cost. A failure that came wholly from
// recordings is tried afresh, so that a rerun mends errors instead of
// repeating them.
func (s session) ask(ctx context.Context, q question, total *Cost) error {
	q.req.Model, q.req.MaxTokens = q.model.Name, s.MaxTokens
	cost, err := s.converse(ctx, q)
	if _, bad := errors.AsType[badReply](err); bad && cost.Replayed == cost.Calls {
		q.req.Fresh = true
		cost, err = s.converse(ctx, q)
	}
	total.add(cost)
	return err
}

func (s session) converse(ctx context.Context, q question) (Cost, error) {
	var cost Cost
	err := s.call(ctx, q, &cost)
	if _, bad := errors.AsType[badReply](err); bad && q.again {
		q.req.Prompt += "\n\nYour last reply was rejected: " + err.Error() + ". Reply again, with the whole JSON object."
		if err = s.call(ctx, q, &cost); errors.As(err, new(badReply)) {
			err = fmt.Errorf("no usable reply in two tries: %w", err)
		}
	}
	return cost, err
}

func (s session) call(parent context.Context, q question, cost *Cost) error {
	if err := parent.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(parent, s.Timeout)
	defer cancel()
	resp, err := q.model.Client.Complete(ctx, q.req)
	if !errors.Is(err, ErrBudget) && !errors.Is(err, ErrNotRecorded) {
		cost.add(Cost{Calls: 1, Usage: resp.Usage})
	}
	if resp.Replayed {
		cost.Replayed++
	}
	switch {
	case ctx.Err() != nil && parent.Err() == nil:
		return fmt.Errorf("no reply within %s (--timeout)", s.Timeout)
	case err != nil:
		return err
	}
	if err = usable(resp); err == nil {
		err = q.accept(resp.Text)
	}
	if err != nil {
		return badReply{err}
	}
	return nil
}

func usable(resp Response) error {
	switch {
	case resp.Stop == StopTruncated:
		return errors.New("it was cut off at the token limit (--max-tokens)")
	case resp.Stop != StopEnd && resp.Stop != "":
		return fmt.Errorf("it was %s", resp.Stop)
	case len(resp.Text) > maxReply:
		return fmt.Errorf("it is longer than %s", textfile.Size(maxReply))
	case strings.TrimSpace(reply.WithoutThinking(resp.Text)) == "":
		return errors.New("it is empty")
	}
	return nil
}

// answer puts a scenario's prompt to the model. The arms differ only in system.
func (s session) answer(ctx context.Context, scenario *Scenario, arm Arm, trial int, cost *Cost) (string, error) {
	var answer string
	err := s.ask(ctx, question{
		model: s.Model,
		req:   Request{System: scenario.system(arm), Prompt: scenario.Prompt, Trial: trial},
		accept: func(text string) error {
			answer = strings.ToValidUTF8(reply.WithoutThinking(text), "\ufffd")
			return nil
		},
	}, cost)
	if err != nil {
		return "", fmt.Errorf("the model's answer: %w", err)
	}
	return answer, nil
}
