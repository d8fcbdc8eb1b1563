package steps

import (
	"context"
	"slices"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// hookPatience is how long, beyond the debounce, an expected event may take.
const hookPatience = 3 * time.Second

var hookSteps = []step{
	{`a fresh MCP adapter for notification testing`, func(w *World) { w.session() }},
	{`a notification listener registered on the adapter`, func(w *World) {
		w.refresh.listeners++
		do(w, w.session().Listen)
	}},
	{`an MCPRefreshHook connecting the adapter to the skill registry with debounce {float}`,
		func(w *World, debounce float64) {
			w.refresh.debounce = seconds(debounce)
			tell(w, w.session().StartHook, contract.Hook{DebounceSeconds: debounce})
		}},

	{`the adapter dispatches {name} notification`, func(w *World, method string) {
		w.refresh.hurry(func() { tell(w, w.session().Dispatch, contract.Notification{Method: method}) })
	}},
	{`I cancel the MCPRefreshHook immediately`, func(w *World) {
		w.refresh.hurry(func() { do(w, w.session().CancelHook) })
	}},
	{`I wait for {float} seconds for debounce to fire`, func(w *World, wait float64) {
		w.refresh.burst = time.Time{}
		w.sleep(seconds(wait))
	}},

	{`the notification listener should have been called with method {name}`, func(w *World, method string) {
		w.checkListeners(func(calls []string) {
			if !slices.Contains(calls, method) {
				failf("got the calls %s, want one with %q", show(calls), method)
			}
		})
	}},
	{`every listener should have been called with exactly {name}`, func(w *World, methods string) {
		w.checkListeners(func(calls []string) { sameSet("a listener's calls", calls, splitList(methods)) })
	}},
	{`the skill registry refresh_all should have been triggered`, func(w *World) { w.awaitRefreshes(1, "") }},
	{`the skill registry refresh count should be {int}`, checkRefreshCount},
	{`a refresh should happen while {name} keeps arriving`, func(w *World, method string) {
		w.awaitRefreshes(1, method)
	}},
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// hurry runs a step that is meant to follow the one before at once, and notices
// when it did not, as can happen on a busy machine.
func (r *refreshRun) hurry(step func()) {
	first := r.burst.IsZero()
	if first {
		r.burst = time.Now()
	}
	step()
	if !first && r.debounce > 0 && time.Since(r.burst) >= r.debounce {
		r.stalled = true
	}
}

// sleep waits, unless the scenario ends first.
func (w *World) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.ctx.Done():
		check(context.Cause(w.ctx))
	}
}

// eventually repeats a check while it gives a Mismatch, for as long as patience.
func (w *World) eventually(patience time.Duration, f func()) {
	deadline := time.Now().Add(patience)
	err := w.try(f)
	for isMismatch(err) && time.Now().Before(deadline) {
		w.sleep(10 * time.Millisecond)
		err = w.try(f)
	}
	check(err)
}

// checkListeners waits until the calls of each listener pass a check.
func (w *World) checkListeners(f func(calls []string)) {
	if w.refresh.listeners == 0 {
		errorf("no step has registered a listener")
	}
	w.eventually(hookPatience, func() {
		listeners := call(w, w.session().Calls).Calls
		same("the number of listeners", len(listeners), w.refresh.listeners)
		for _, calls := range listeners {
			f(calls)
		}
	})
}

// awaitRefreshes waits until the hook has run at least n refreshes, and returns
// how many it has. It dispatches the notification, if there is one, before each look.
func (w *World) awaitRefreshes(n int, notification string) (count int) {
	w.refresh.burst = time.Time{}
	w.eventually(w.refresh.debounce+hookPatience, func() {
		if notification != "" {
			w.aside(func() { tell(w, w.session().Dispatch, contract.Notification{Method: notification}) })
		}
		if count = call(w, w.session().Count).Count; count < n {
			failf("the refresh count: got %d, want %d", count, n)
		}
	})
	return count
}

// checkRefreshCount does not hold a wrong count against an implementation that
// got its notifications too far apart. It runs the steps again, this one included.
func checkRefreshCount(w *World, want int) {
	const attempts = 5
	err := w.try(func() { same("the refresh count", w.awaitRefreshes(want, ""), want) })
	run := w.refresh
	if !isMismatch(err) || !run.stalled {
		check(err)
		return
	}
	if run.retries+1 == attempts {
		errorf("in %d attempts the calls never fitted into the debounce of %s", attempts, run.debounce)
	}
	w.requests, w.refresh = nil, refreshRun{retries: run.retries + 1}
	for _, step := range run.steps {
		w.refresh.steps = append(w.refresh.steps, step)
		step()
	}
}
