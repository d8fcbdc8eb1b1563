package gateway

import "context"

// latch holds the first error that ended a gateway.
type latch struct {
	ended context.Context
	end   context.CancelCauseFunc
}

func newLatch() latch {
	ended, end := context.WithCancelCause(context.Background())
	return latch{ended, end}
}

// Err returns why the gateway refuses all calls, or nil while it serves.
func (l latch) Err() error { return context.Cause(l.ended) }

// Failed is closed once Err is set. The caller should then end the agent, since
// some agents retry for ever.
func (l latch) Failed() <-chan struct{} { return l.ended.Done() }

// EndOnFailure calls end with Err as soon as the gateway fails, unless ctx ends
// first. Give it the context that the agent runs under.
func (l *latch) EndOnFailure(ctx context.Context, end context.CancelCauseFunc) {
	go func() {
		select {
		case <-l.Failed():
			end(l.Err())
		case <-ctx.Done():
		}
	}()
}
