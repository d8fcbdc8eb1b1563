package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

const (
	maxTrials      = 1000
	maxConcurrency = 1024
	maxTurns       = 1000
	defaultTimeout = 5 * time.Minute
)

// Options says whom to ask, and how. Only Model and Judge are needed.
type Options struct {
	Model Model // answers the prompts
	Judge Model // grades the answers

	JudgeMethod Method // how the judge is asked; MethodChecklist by default

	Arm         Arm           // the one arm to run; both by default
	Trials      int           // runs of each arm; 1 by default
	Shard       Shard         // the part of the suite to run; all by default
	Concurrency int           // calls at once; 4 by default
	Timeout     time.Duration // for one call with its retries, or one episode; 5 minutes by default
	MaxTokens   int           // for one reply; 8192 by default

	// Ablate also runs each passing GREEN without each section of its skill, and
	// fills in [Report.Ablation].
	Ablate bool

	// Agent runs each arm as an episode with tools, in a sandbox. It is "builtin",
	// or the name or file of a real agent's preset. The suite must have been loaded
	// with [LoadOptions.Agent], and Model's client must come from package anthropic
	// or openai, directly or through [Budget.Limit] and package replay.
	Agent        string
	Activate     bool   // load the skill before the model's first turn
	MaxTurns     int    // replies of the model in one episode; the scenario's own limit, or 30
	Sandbox      string // "auto" by default, "none", or a wrapper command
	AllowNetwork bool   // let the agent and its commands use the network

	// Progress is told of each finished piece of work, one call at a time.
	Progress func(done, total int)
}

func (o Options) withDefaults() (Options, error) {
	o.Trials = cmp.Or(o.Trials, 1)
	o.Concurrency = cmp.Or(o.Concurrency, 4)
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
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
	case o.MaxTurns < 0 || o.MaxTurns > maxTurns:
		return o, fmt.Errorf("the limit on turns must be from 1 to %d", maxTurns)
	case o.Ablate && o.Arm == Baseline:
		return o, errors.New("an ablation needs the GREEN arm")
	case o.Shard != Shard{} && !o.Shard.valid():
		return o, fmt.Errorf("there is no shard %s: shards count from 1 to their number", o.Shard)
	}
	return o, o.JudgeMethod.validate()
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

func costOf(c ask.Cost) Cost { return Cost{c.Calls, c.Replayed, Usage(c.Usage)} }

// A session makes the calls of one Run, Draft or Calibrate.
type session struct {
	Options
	runner  run.Runner    // set by open
	agent   *Agent        // nil for answers in text
	preset  *agent.Preset // nil too for the built-in loop
	library *run.Library
}

// newSession checks the options, and that each of the models has a client.
func newSession(opts Options, models ...Model) (session, error) {
	for _, m := range models {
		if m.Client == nil {
			return session{}, errors.New("a model has no client: set Options.Model and Options.Judge")
		}
	}
	opts, err := opts.withDefaults()
	s := session{Options: opts, library: new(run.Library)}
	if err == nil {
		err = s.nameAgent()
	}
	return s, err
}

// each does jobs 0 to n-1 side by side, until one meets a fatal error or ctx
// ends. It returns which jobs finished, and why if not all did. Any other
// error is a job's own result.
func (s session) each(ctx context.Context, n int, job func(ctx context.Context, i int) error) (finished []bool, stopped error) {
	ctx, stop := context.WithCancelCause(ask.NewRun(ctx))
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

// asker gives a model as the internal packages call it.
func (s session) asker(m Model) ask.Model {
	return ask.Model{Name: m.Name, MaxTokens: s.MaxTokens, Timeout: s.Timeout, Complete: func(ctx context.Context, req ask.Request) (ask.Reply, error) {
		resp, err := m.Client.Complete(ctx, Request(req))
		return ask.Reply{Text: resp.Text, Stop: string(resp.Stop), Usage: ask.Usage(resp.Usage), Replayed: resp.Replayed}, err
	}}
}

// play runs one task, and adds to the cost.
func (s session) play(ctx context.Context, task run.Task, cost *Cost) (run.Episode, error) {
	episode, err := s.runner.Run(ctx, task)
	cost.add(costOf(episode.Cost))
	if errors.As(err, new(run.Fatal)) {
		err = &FatalError{Err: err}
	}
	return episode, err
}

// grade finds the items, MUST first, in an episode, and adds to the cost. It is
// given neither the skill nor the arm, so the judge cannot be.
func (s session) grade(ctx context.Context, prompt string, episode run.Episode, items []Item, trial int, cost *Cost) ([]Finding, error) {
	judge := grade.Judge{Model: s.asker(s.Judge), Prompt: prompt, Trial: trial, PerItem: s.JudgeMethod == MethodPerItem}
	found, err := check.All(ctx, each(items, Item.internal), episode, func(ctx context.Context, note, text string, open []*check.Finding) error {
		judge.Prompt = prompt
		if note != "" {
			judge.Prompt += "\n\n(" + note + ")"
		}
		return judge.Grade(ctx, text, open)
	})
	cost.add(costOf(judge.Model.Cost))
	findings := make([]Finding, len(found))
	for i, f := range found {
		findings[i] = Finding{
			Item: items[i], Present: f.Present, Quote: f.Quote, Note: f.Note, Step: f.Step, File: f.File,
			Spans: each(f.Spans, func(s quote.Span) Span { return Span(s) }),
		}
		if f.Rule != nil {
			findings[i].Quote = brief(f.Quote)
		}
	}
	return findings, err
}

// each converts the elements of a slice, and gives nil for none.
func each[From, To any](from []From, convert func(From) To) (to []To) {
	for _, element := range from {
		to = append(to, convert(element))
	}
	return to
}
