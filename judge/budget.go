package judge

import (
	"context"
	"sync/atomic"

	"github.com/skilltck/conformance/llm"
)

// Budget is a number of calls that the model and the judge share, in one run or
// several. Each call that an agent makes counts, and a replay does not. Once it is
// spent, calls fail with [ErrBudget].
type Budget struct{ left atomic.Int64 }

// NewBudget allows so many calls.
func NewBudget(calls int) *Budget {
	b := new(Budget)
	b.left.Store(int64(calls))
	return b
}

func (b *Budget) spend() error {
	if b != nil && b.left.Add(-1) < 0 {
		return ErrBudget
	}
	return nil
}

// limit returns a provider that spends the budget, which may be nil.
func (b *Budget) limit(p llm.Provider) llm.Provider {
	return llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		if err := b.spend(); err != nil {
			return llm.Reply{}, err
		}
		return p.Reply(ctx, c, opts)
	})
}
