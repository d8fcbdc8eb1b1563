package judge

import (
	"context"
	"math"
	"sync"

	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/llm"
)

// Budget limits what the model and the judge spend together, in one run or several.
// Each call that an agent makes counts, and a replay does not. Once it is spent,
// calls fail with [ErrBudget].
type Budget struct {
	// A run has a budget of its own, which knows its prices and draws on the user's.
	parent *Budget
	prices map[string]Price // by the name that a model is called with

	mu               sync.Mutex
	calls            int // those that are left
	dollars, ceiling float64
	usage            llm.Usage
}

// NewBudget allows so many calls.
func NewBudget(calls int) *Budget { return &Budget{calls: calls, ceiling: math.Inf(1)} }

// LimitCost also ends the budget once calls have cost so many dollars, by
// [Options.Prices]. Calls that are under way then still finish. It returns b.
func (b *Budget) LimitCost(dollars float64) *Budget {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ceiling = dollars
	return b
}

// Spent returns the tokens of the calls so far, and the dollars of those whose price is known.
func (b *Budget) Spent() (llm.Usage, float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usage, b.dollars
}

// ErrCost is the [ErrBudget] of a limit in dollars.
var ErrCost error = costError{}

type costError struct{}

func (costError) Error() string        { return "the limit on cost was reached" }
func (costError) Is(target error) bool { return target == ErrBudget }

// cause names the limit that has stopped a call.
func (b *Budget) cause() error {
	for ; b != nil; b = b.parent {
		if _, dollars := b.Spent(); dollars >= b.ceiling {
			return ErrCost
		}
	}
	return ErrBudget
}

func (b *Budget) spend() error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.dollars >= b.ceiling:
		return ErrCost
	case b.calls <= 0:
		return ErrBudget
	}
	b.calls--
	return b.parent.spend()
}

// charge adds the tokens of a call that was paid for.
func (b *Budget) charge(model string, usage llm.Usage) {
	if b == nil {
		return
	}
	dollars := b.prices[model].of(usage)
	for ; b != nil; b = b.parent {
		b.mu.Lock()
		b.usage, b.dollars = b.usage.Add(usage), b.dollars+dollars
		b.mu.Unlock()
	}
}

// limit returns a provider that spends the budget, which may be nil.
func (b *Budget) limit(p llm.Provider) llm.Provider {
	return llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		if err := b.spend(); err != nil {
			return llm.Reply{}, err
		}
		reply, err := p.Reply(ctx, c, opts)
		usage := reply.Usage
		if err == nil && usage == (llm.Usage{}) { // a server that does not count must not escape the limit
			usage.OutputTokens = tokens.Estimate(reply.Text)
			for _, message := range c.Messages {
				usage.InputTokens += tokens.Estimate(message.Text)
			}
		}
		b.charge(opts.Model, usage)
		return reply, err
	})
}
