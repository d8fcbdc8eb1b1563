// Package guard calls code that may panic or hang.
package guard

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// grace is how long f has to return once its context has ended. Code that heeds
// its context can say more than "timed out".
const grace = time.Second

// WithTimeout is [context.WithTimeout] with a cause that names the timeout.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
}

// Within is Call with a timeout of its own.
func Within[Res any](ctx context.Context, timeout time.Duration, f func(context.Context) (Res, error)) (Res, error) {
	ctx, cancel := WithTimeout(ctx, timeout)
	defer cancel()
	return Call(ctx, f)
}

// Call returns what f returns. If f panics, or has not returned when ctx ends,
// the result is an error, and f may be left running.
func Call[Res any](ctx context.Context, f func(context.Context) (Res, error)) (Res, error) {
	type answer struct {
		res Res
		err error
	}
	done := make(chan answer, 1)
	go func() {
		a := answer{err: errors.New("the implementation ended its goroutine without an answer")}
		defer func() {
			if p := recover(); p != nil {
				a.err = fmt.Errorf("the implementation panicked: %v\n%s", p, debug.Stack())
			}
			done <- a
		}()
		a.res, a.err = f(ctx)
	}()
	var a answer
	select {
	case a = <-done:
	case <-ctx.Done():
		select {
		case a = <-done:
		case <-time.After(grace):
		}
	}
	if ctx.Err() != nil && (a.err == nil || errors.Is(a.err, ctx.Err())) {
		a.err = fmt.Errorf("no answer from the implementation: %w", context.Cause(ctx))
	}
	if a.err != nil {
		return *new(Res), a.err
	}
	return a.res, nil
}
