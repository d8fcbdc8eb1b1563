package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
)

// errNotFinished is the error of a job that was not started, or was cut short, because the run stopped.
var errNotFinished = errors.New("not finished")

// A pool runs jobs side by side, until one meets a fatal error or its context
// ends. Any other error is a job's own result.
type pool struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	slots    chan struct{}
	progress func(done, total int) // may be nil

	mu          sync.Mutex
	done, total int
}

func (s session) newPool(ctx context.Context) *pool {
	p := &pool{slots: make(chan struct{}, s.Concurrency), progress: s.Progress}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	return p
}

// expect announces jobs. Each has to be announced before it is run.
func (p *pool) expect(jobs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total += jobs
}

// run starts jobs 0 to n-1 in order, and returns the error of each. Several calls may share the pool.
func (p *pool) run(n int, job func(ctx context.Context, i int) error) []error {
	errs := slices.Repeat([]error{errNotFinished}, n)
	var running sync.WaitGroup
	for i := 0; i < n && p.ctx.Err() == nil; i++ {
		p.slots <- struct{}{}
		running.Go(func() {
			defer func() { <-p.slots }()
			if p.ctx.Err() == nil {
				errs[i] = p.note(job(p.ctx, i))
			}
		})
	}
	running.Wait()
	return errs
}

// note takes a job's error, and returns it if it is the job's own result.
func (p *pool) note(err error) error {
	if _, fatal := errors.AsType[*FatalError](err); fatal {
		p.stop(err)
	}
	// What is recorded can still be replayed, so a spent budget stops nothing else.
	if errors.Is(err, ErrBudget) || err != nil && p.ctx.Err() != nil {
		return errNotFinished
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.progress != nil {
		p.progress(p.done, p.total)
	}
	return err
}

// close says why not all jobs finished, or returns nil.
func (p *pool) close() error {
	defer p.stop(nil)
	if p.done == p.total {
		return nil
	}
	return cmp.Or(context.Cause(p.ctx), ErrBudget)
}

// each does n jobs in a pool of their own.
func (s session) each(ctx context.Context, n int, job func(context.Context, int) error) (errs []error, stopped error) {
	p := s.newPool(ctx)
	p.expect(n)
	errs = p.run(n, job)
	return errs, p.close()
}

// describeStop says why a run stopped, or "" if it did not.
func describeStop(cause error) string {
	switch {
	case cause == nil:
		return ""
	case errors.Is(cause, context.Canceled):
		return "interrupted"
	}
	return strings.TrimSpace(cause.Error())
}
