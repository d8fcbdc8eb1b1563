package judge

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
)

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
