package gateway

import "context"

// failure holds the first error that ended a gateway.
type failure struct {
	ended context.Context
	end   context.CancelCauseFunc
}

func newFailure() failure {
	ended, end := context.WithCancelCause(context.Background())
	return failure{ended, end}
}

// Err returns why the gateway refuses all calls, or nil while it serves.
func (l failure) Err() error { return context.Cause(l.ended) }

// Failed is closed once Err is set. The caller should then end the agent, since
// some agents retry for ever.
func (l failure) Failed() <-chan struct{} { return l.ended.Done() }

// EndOnFailure calls end with Err as soon as the gateway fails, unless ctx ends
// first. Give it the context that the agent runs under.
func (l *failure) EndOnFailure(ctx context.Context, end context.CancelCauseFunc) {
	go func() {
		select {
		case <-l.Failed():
			end(l.Err())
		case <-ctx.Done():
		}
	}()
}
