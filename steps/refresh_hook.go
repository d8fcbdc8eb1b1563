package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// hookPatience is how long, beyond the debounce, an expected event may take.
const hookPatience = 3 * time.Second

// hookClock notices when steps that were meant to fall within one debounce
// window did not, as can happen on a busy machine.
type hookClock struct {
	debounce time.Duration
	burst    time.Time // when the first notification since the last wait was sent
	stalled  bool
}

// hurry runs a step that is meant to follow the one before at once.
func (c *hookClock) hurry(step func() error) error {
	first := c.burst.IsZero()
	if first {
		c.burst = time.Now()
	}
	err := step()
	if !first && c.debounce > 0 && time.Since(c.burst) >= c.debounce {
		c.stalled = true
	}
	return err
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func hookSteps() []step {
	return []step{
		{`a fresh MCP adapter for notification testing`, func(w *World) error {
			return w.refreshStep(func(*refreshRun) error { return nil })
		}},
		{`a notification listener registered on the adapter`, func(w *World) error {
			return w.refreshStep(func(r *refreshRun) error {
				r.listeners++
				return do(w, func(ctx context.Context) error { return r.session.Listen(ctx) })
			})
		}},
		{`an MCPRefreshHook connecting the adapter to the skill registry with debounce {float}`, func(w *World, debounce float64) error {
			return w.refreshStep(func(r *refreshRun) error {
				r.hook.debounce = seconds(debounce)
				return tell(r, contract.RefreshSession.StartHook, contract.Hook{DebounceSeconds: debounce})
			})
		}},

		{`the adapter dispatches {name} notification`, func(w *World, method string) error {
			return w.refreshStep(func(r *refreshRun) error {
				return r.hook.hurry(func() error {
					return tell(r, contract.RefreshSession.Dispatch, contract.Notification{Method: method})
				})
			})
		}},
		{`I cancel the MCPRefreshHook immediately`, func(w *World) error {
			return w.refreshStep(func(r *refreshRun) error {
				return r.hook.hurry(func() error {
					return do(w, func(ctx context.Context) error { return r.session.CancelHook(ctx) })
				})
			})
		}},
		{`I wait for {float} seconds for debounce to fire`, func(w *World, wait float64) error {
			return w.refreshStep(func(r *refreshRun) error {
				r.hook.burst = time.Time{}
				return w.sleep(seconds(wait))
			})
		}},

		{`the notification listener should have been called with method {name}`, func(w *World, method string) error {
			return checkListeners(w, func(calls []string) error {
				if !slices.Contains(calls, method) {
					return failf("got the calls %s, want one with %q", show(calls), method)
				}
				return nil
			})
		}},
		{`every listener should have been called with exactly {name}`, func(w *World, methods string) error {
			return checkListeners(w, func(calls []string) error { return sameSet("a listener's calls", calls, splitList(methods)) })
		}},
		{`the skill registry refresh_all should have been triggered`, func(w *World) error {
			return w.refreshStep(func(r *refreshRun) error {
				_, err := r.awaitRefreshes(1, nil)
				return err
			})
		}},
		{`the skill registry refresh count should be {int}`, checkRefreshCount},
		{`a refresh should happen while {name} keeps arriving`, func(w *World, method string) error {
			return w.refreshStep(func(r *refreshRun) error {
				_, err := r.awaitRefreshes(1, func(ctx context.Context) error {
					return r.session.Dispatch(ctx, contract.Notification{Method: method})
				})
				return err
			})
		}},
	}
}

// checkListeners waits until the calls of each listener pass a check.
func checkListeners(w *World, check func(calls []string) error) error {
	return w.refreshStep(func(r *refreshRun) error {
		if r.listeners == 0 {
			return errors.New("no step has registered a listener")
		}
		return w.eventually(hookPatience, func() error {
			got, err := call(w, func(ctx context.Context) (contract.ListenerCalls, error) { return r.session.Calls(ctx) })
			if err == nil {
				err = same("the number of listeners", len(got.Calls), r.listeners)
			}
			for i := 0; err == nil && i < len(got.Calls); i++ {
				err = check(got.Calls[i])
			}
			return err
		})
	})
}

// awaitRefreshes waits until the hook has run at least n refreshes, and returns
// how many it has. It calls meanwhile, if set, before each look.
func (r *refreshRun) awaitRefreshes(n int, meanwhile func(context.Context) error) (count int, err error) {
	r.hook.burst = time.Time{}
	err = r.w.eventually(r.hook.debounce+hookPatience, func() error {
		if meanwhile != nil {
			if err := do(r.w, meanwhile); err != nil {
				return err
			}
		}
		got, err := call(r.w, func(ctx context.Context) (contract.RefreshCount, error) { return r.session.Count(ctx) })
		if count = got.Count; err == nil && count < n {
			return failf("the refresh count: got %d, want %d", count, n)
		}
		return err
	})
	return count, err
}

// checkRefreshCount does not hold a wrong count against an implementation that
// got its notifications too far apart. It runs the scenario again instead.
func checkRefreshCount(w *World, want int) error {
	const attempts = 5
	err := w.refreshStep(func(r *refreshRun) error {
		got, err := r.awaitRefreshes(want, nil)
		if err != nil {
			return err
		}
		return same("the refresh count", got, want)
	})
	s := state[refreshState](w)
	for attempt := 1; ; attempt++ {
		if _, wrong := errors.AsType[*Mismatch](err); !wrong || !s.run.hook.stalled {
			return err
		}
		if attempt == attempts {
			return fmt.Errorf("in %d attempts the calls never fitted into the debounce of %s", attempts, s.run.hook.debounce)
		}
		w.requests = nil
		err = w.openRefresh()
		for i := 0; err == nil && i < len(s.steps); i++ {
			err = s.steps[i](s.run)
		}
	}
}
