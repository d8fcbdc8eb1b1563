package judge

import (
	"cmp"
	"context"
	"errors"
	"sync"
)

// A pool runs jobs side by side, until one meets a fatal error or its context
// ends. Any other error is a job's own result.
type pool struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	slots    chan struct{}
	progress func(done, total int) // may be nil
	budget   *Budget

	mu          sync.Mutex
	done, total int
	overBudget  error
}

func (s session) newPool(ctx context.Context) *pool {
	p := &pool{slots: make(chan struct{}, s.Concurrency), progress: s.Progress, budget: s.Budget}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	return p
}

// expect announces jobs. Each has to be announced before it is run.
func (p *pool) expect(jobs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += jobs
}

// run starts jobs 0 to n-1 in order, and returns which of them finished.
// Several calls may share the pool.
func (p *pool) run(n int, job func(ctx context.Context, i int) error) (finished []bool) {
	finished = make([]bool, n)
	var running sync.WaitGroup
	for i := 0; i < n && p.ctx.Err() == nil; i++ {
		p.slots <- struct{}{}
		running.Go(func() {
			defer func() { <-p.slots }()
			finished[i] = p.ctx.Err() == nil && p.note(job(p.ctx, i))
		})
	}
	running.Wait()
	return finished
}

// note takes a job's error, and reports whether the job finished.
func (p *pool) note(err error) bool {
	if _, fatal := errors.AsType[*FatalError](err); fatal {
		p.stop(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// What is recorded can still be replayed, so a spent budget stops nothing else.
	if errors.Is(err, ErrBudget) {
		p.overBudget = p.budget.cause()
		return false
	}
	if err != nil && p.ctx.Err() != nil {
		return false
	}
	p.done++
	if p.progress != nil {
		p.progress(p.done, p.total)
	}
	return true
}

// close says why not all jobs finished, or returns nil.
func (p *pool) close() error {
	defer p.stop(nil)
	if p.done == p.total {
		return nil
	}
	return cmp.Or(context.Cause(p.ctx), p.overBudget)
}

// each does n jobs in a pool of their own.
func (s session) each(ctx context.Context, n int, job func(ctx context.Context, i int) error) ([]bool, error) {
	p := s.newPool(ctx)
	p.expect(n)
	finished := p.run(n, job)
	return finished, p.close()
}
