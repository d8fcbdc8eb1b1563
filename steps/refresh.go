package steps

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// refreshRun is one attempt at a scenario of the refresh profile.
type refreshRun struct {
	session   contract.RefreshSession
	result    *contract.RefreshResult
	listeners int
	debounce  time.Duration
	burst     time.Time // when the first notification since the last wait was sent
	stalled   bool      // steps that were meant to fall within one debounce did not

	steps   []func() // the profile's steps so far, to run them again
	retries int
}

var refreshSteps = []step{
	{`(?:a|an empty) skill registry without a tool registry`, func(w *World) { w.session() }},
	{`a skill registry with a tool registry containing {name}`, setRefreshTools},
	{`the tool registry now contains only {name}`, setRefreshTools},
	{`a registered skill {name} with tool refs {name}`, func(w *World, name, tools string) {
		registerSkill(w, name, tools, "")
	}},
	{`a registered skill {name} with tool refs {name} that includes {name}`, registerSkill},
	{`a skill refresh result with {int} refreshed, {int} failed, {int} skipped`,
		func(w *World, refreshed, failed, skipped int) {
			counts := contract.RefreshCounts{Refreshed: refreshed, Failed: failed, Skipped: skipped}
			w.refresh.result = new(ask(w, w.session().Summarize, counts))
		}},

	{`I refresh skill {name}(?: and capture log warnings)?`, refreshSkill},
	{`I try to refresh non-existent skill {name}`, refreshSkill},
	{`I call refresh_all on the skill registry`, func(w *World) { refreshSkill(w, "") }},

	{`the refresh result total_(refreshed|failed|skipped) should be {int}`, func(w *World, total string, want int) {
		r := w.refreshed()
		totals := map[string]int{"refreshed": r.Refreshed, "failed": r.Failed, "skipped": r.Skipped}
		same("total_"+total, totals[total], want)
	}},
	{`the refresh result summary should be {name}`, func(w *World, want string) {
		same("the summary", w.refreshed().Summary, want)
	}},
	{`the failed skills should be {name}`, func(w *World, want string) {
		sameSet("the failed skills", slices.Collect(maps.Keys(w.refreshed().Failures)), splitList(want))
	}},
	{`the refresh result failed skill {name} error mentions {name}`, func(w *World, skill, part string) {
		message, failed := w.refreshed().Failures[skill]
		if !failed {
			failf("got the failures %s, want one for %q", show(w.refreshed().Failures), skill)
		}
		mentions("the error of "+skill, message, part)
	}},
	{`no {name} warning is logged during refresh without tool registry`, func(w *World, part string) {
		if warnings := w.refreshed().Warnings; containsFold(strings.Join(warnings, "\n"), part) {
			failf("got the warnings %s, want none that mentions %q", show(warnings), part)
		}
	}},
	{`a SkillExecutionError is raised mentioning {name}`, func(w *World, part string) {
		result := earlier(w.refresh.result, "refreshed anything")
		if result.Error == "" {
			failf("got the result %s, want an error", show(result.RefreshCounts))
		}
		same("the error's kind", result.ErrorKind, "SkillExecutionError")
		mentions("the error", result.Error, part)
	}},
}

// session returns the scenario's session, which it opens first if need be.
func (w *World) session() contract.RefreshSession {
	if w.refresh.session == nil {
		w.refresh.session = call(w, as[contract.Refresher](w).OpenRefresh)
		end := w.refresh.session.Close
		w.closers = append(w.closers, func() { do(w, end) })
	}
	return w.refresh.session
}

func setRefreshTools(w *World, tools string) {
	tell(w, w.session().SetTools, contract.ToolNames{Tools: splitList(tools)})
}

func registerSkill(w *World, name, tools, includes string) {
	skill := contract.RefreshSkill{Name: name, Tools: splitList(tools), Includes: splitList(includes)}
	tell(w, w.session().Register, skill)
}

func refreshSkill(w *World, name string) {
	w.refresh.result = new(ask(w, w.session().Refresh, contract.RefreshRequest{Name: name}))
}

// refreshed returns the last refresh, which must not have raised an error.
func (w *World) refreshed() contract.RefreshResult {
	result := earlier(w.refresh.result, "refreshed anything")
	if result.Error != "" {
		failf("got the error %s, want a refresh result", show(result.Error))
	}
	return result
}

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
