package judge

import (
	"context"
	"sync/atomic"
)

// Budget is a number of calls that several clients share.
type Budget struct{ left atomic.Int64 }

// NewBudget allows so many calls.
func NewBudget(calls int) *Budget {
	b := new(Budget)
	b.left.Store(int64(calls))
	return b
}

// Limit returns a client that spends the budget, and then fails with
// [ErrBudget]. Put it beneath a recording client, so that replays are free.
// Each call that an agent makes through it counts too.
func (b *Budget) Limit(client Client) Client { return limited{client, b} }

func (b *Budget) spend() error {
	if b.left.Add(-1) < 0 {
		return ErrBudget
	}
	return nil
}

type limited struct {
	client Client
	budget *Budget
}

func (l limited) Complete(ctx context.Context, req Request) (Response, error) {
	if err := l.budget.spend(); err != nil {
		return Response{}, err
	}
	return l.client.Complete(ctx, req)
}
