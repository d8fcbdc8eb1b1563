package steps

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// refreshRun is one run of a scenario's steps against one session.
type refreshRun struct {
	w         *World
	session   contract.RefreshSession
	result    *contract.RefreshResult
	listeners int
	hook      hookClock
}

// refreshState is the present run, and the steps so far, to run them again.
type refreshState struct {
	run   *refreshRun
	steps []func(*refreshRun) error
}

func refreshSteps() []step {
	all := []step{
		{`(?:a|an empty) skill registry without a tool registry`, func(w *World) error {
			return w.refreshStep(func(*refreshRun) error { return nil })
		}},
		{`a skill registry with a tool registry containing {name}`, setRefreshTools},
		{`the tool registry now contains only {name}`, setRefreshTools},
		{`a registered skill {name} with tool refs {name}`, func(w *World, name, tools string) error {
			return registerSkill(w, name, tools, "")
		}},
		{`a registered skill {name} with tool refs {name} that includes {name}`, registerSkill},
		{`a skill refresh result with {int} refreshed, {int} failed, {int} skipped`, func(w *World, refreshed, failed, skipped int) error {
			return askForResult(w, contract.RefreshSession.Summarize, contract.RefreshCounts{Refreshed: refreshed, Failed: failed, Skipped: skipped})
		}},

		{`I refresh skill {name}(?: and capture log warnings)?`, refreshSkill},
		{`I try to refresh non-existent skill {name}`, refreshSkill},
		{`I call refresh_all on the skill registry`, func(w *World) error { return refreshSkill(w, "") }},

		{`the refresh result total_(refreshed|failed|skipped) should be {int}`, func(w *World, total string, want int) error {
			return checkResult(w, func(r *contract.RefreshResult) error {
				got := map[string]int{"refreshed": r.Refreshed, "failed": r.Failed, "skipped": r.Skipped}
				return same("total_"+total, got[total], want)
			})
		}},
		{`the refresh result summary should be {name}`, func(w *World, want string) error {
			return checkResult(w, func(r *contract.RefreshResult) error { return same("the summary", r.Summary, want) })
		}},
		{`the failed skills should be {name}`, func(w *World, want string) error {
			return checkResult(w, func(r *contract.RefreshResult) error {
				return sameSet("the failed skills", slices.Collect(maps.Keys(r.Failures)), splitList(want))
			})
		}},
		{`the refresh result failed skill {name} error mentions {name}`, func(w *World, skill, part string) error {
			return checkResult(w, func(r *contract.RefreshResult) error {
				message, failed := r.Failures[skill]
				if !failed {
					return failf("got the failures %s, want one for %q", show(r.Failures), skill)
				}
				return mentions("the error of "+skill, message, part)
			})
		}},
		{`no {name} warning is logged during refresh without tool registry`, func(w *World, part string) error {
			return checkResult(w, func(r *contract.RefreshResult) error {
				if mentions("", strings.Join(r.Warnings, "\n"), part) == nil {
					return failf("got the warnings %s, want none that mentions %q", show(r.Warnings), part)
				}
				return nil
			})
		}},
		{`a SkillExecutionError is raised mentioning {name}`, raisedExecutionError},
	}
	return append(all, hookSteps()...)
}

// refreshStep runs a step against the scenario's session, which it opens first
// if need be.
func (w *World) refreshStep(step func(*refreshRun) error) error {
	s := state[refreshState](w)
	if s.run == nil {
		if err := w.openRefresh(); err != nil {
			return err
		}
	}
	s.steps = append(s.steps, step)
	return step(s.run)
}

func (w *World) openRefresh() error {
	session, err := call(w, func(ctx context.Context) (contract.RefreshSession, error) {
		refresher, err := profile[contract.Refresher](w)
		if err != nil {
			return nil, err
		}
		return refresher.OpenRefresh(ctx)
	})
	if err != nil {
		return err
	}
	state[refreshState](w).run = &refreshRun{w: w, session: session}
	w.onClose(func() error { return do(w, func(ctx context.Context) error { return session.Close(ctx) }) })
	return nil
}

// tell calls a method of the session that has no result.
func tell[Req any](r *refreshRun, method func(contract.RefreshSession, context.Context, Req) error, req Req) error {
	r.w.requests = append(r.w.requests, req)
	return do(r.w, func(ctx context.Context) error { return method(r.session, ctx, req) })
}

func askForResult[Req any](w *World, method func(contract.RefreshSession, context.Context, Req) (contract.RefreshResult, error), req Req) error {
	return w.refreshStep(func(r *refreshRun) error {
		w.requests = append(w.requests, req)
		result, err := call(w, func(ctx context.Context) (contract.RefreshResult, error) { return method(r.session, ctx, req) })
		r.result = &result
		return err
	})
}

func setRefreshTools(w *World, tools string) error {
	return w.refreshStep(func(r *refreshRun) error {
		return tell(r, contract.RefreshSession.SetTools, contract.ToolNames{Tools: splitList(tools)})
	})
}

func registerSkill(w *World, name, tools, includes string) error {
	return w.refreshStep(func(r *refreshRun) error {
		return tell(r, contract.RefreshSession.Register, contract.RefreshSkill{Name: name, Tools: splitList(tools), Includes: splitList(includes)})
	})
}

func refreshSkill(w *World, name string) error {
	return askForResult(w, contract.RefreshSession.Refresh, contract.RefreshRequest{Name: name})
}

var errNoRefresh = errors.New("no step has refreshed anything yet")

// checkResult checks the last refresh, which must not have raised an error.
func checkResult(w *World, check func(*contract.RefreshResult) error) error {
	return w.refreshStep(func(r *refreshRun) error {
		switch {
		case r.result == nil:
			return errNoRefresh
		case r.result.Error != "":
			return failf("got the error %s, want a refresh result", show(r.result.Error))
		}
		return check(r.result)
	})
}

func raisedExecutionError(w *World, part string) error {
	return w.refreshStep(func(r *refreshRun) error {
		switch {
		case r.result == nil:
			return errNoRefresh
		case r.result.Error == "":
			return failf("got the result %s, want an error", show(r.result.RefreshCounts))
		}
		if err := same("the error's kind", r.result.ErrorKind, "SkillExecutionError"); err != nil {
			return err
		}
		return mentions("the error", r.result.Error, part)
	})
}
