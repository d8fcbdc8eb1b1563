package mutants

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// sessionWraps are the changes to a refresh session. Each is given the session.
type sessionWraps struct {
	tools    func(*session, contract.ToolNames) bool // whether the call goes through
	register func(*contract.RefreshSkill)
	request  func(*contract.RefreshRequest)
	result   func(*session, *contract.RefreshResult)
	dispatch func(*session, *contract.Notification) bool // whether the call goes through
	hook     func(*contract.Hook)
	calls    func(*contract.ListenerCalls)
	count    func(*session, *int)
	noCancel bool
}

type session struct {
	contract.RefreshSession
	sessionWraps
	hasTools   bool
	dispatched int
	refreshed  int
}

func (c changed) OpenRefresh(ctx context.Context) (contract.RefreshSession, error) {
	inner, err := c.Implementation.OpenRefresh(ctx)
	return &session{RefreshSession: inner, sessionWraps: c.session}, err
}

func apply[T any](change func(*T), value T) T {
	if change != nil {
		change(&value)
	}
	return value
}

func (s *session) SetTools(ctx context.Context, tools contract.ToolNames) error {
	if s.tools != nil && !s.tools(s, tools) {
		return nil
	}
	s.hasTools = true
	return s.RefreshSession.SetTools(ctx, tools)
}

func (s *session) Register(ctx context.Context, skill contract.RefreshSkill) error {
	return s.RefreshSession.Register(ctx, apply(s.register, skill))
}

func (s *session) changeResult(r contract.RefreshResult, err error) (contract.RefreshResult, error) {
	if s.result != nil {
		s.result(s, &r)
	}
	return r, err
}

func (s *session) Refresh(ctx context.Context, req contract.RefreshRequest) (contract.RefreshResult, error) {
	return s.changeResult(s.RefreshSession.Refresh(ctx, apply(s.request, req)))
}

func (s *session) Summarize(ctx context.Context, counts contract.RefreshCounts) (contract.RefreshResult, error) {
	return s.changeResult(s.RefreshSession.Summarize(ctx, counts))
}

func (s *session) Dispatch(ctx context.Context, n contract.Notification) error {
	if s.dispatched++; s.dispatch != nil && !s.dispatch(s, &n) {
		return nil
	}
	return s.RefreshSession.Dispatch(ctx, n)
}

func (s *session) Calls(ctx context.Context) (contract.ListenerCalls, error) {
	calls, err := s.RefreshSession.Calls(ctx)
	return apply(s.calls, calls), err
}

func (s *session) StartHook(ctx context.Context, hook contract.Hook) error {
	return s.RefreshSession.StartHook(ctx, apply(s.hook, hook))
}

func (s *session) CancelHook(ctx context.Context) error {
	if s.noCancel {
		return nil
	}
	return s.RefreshSession.CancelHook(ctx)
}

func (s *session) Count(ctx context.Context) (contract.RefreshCount, error) {
	c, err := s.RefreshSession.Count(ctx)
	if s.count != nil {
		s.count(s, &c.Count)
	}
	return c, err
}

func refreshMutants() []mutant {
	type (
		wraps  = sessionWraps
		result = contract.RefreshResult
	)
	const toolsChanged = "notifications/tools/list_changed"
	with := func(w wraps) changed { return changed{session: w} }
	results := func(change func(*session, *result)) changed { return with(wraps{result: change}) }
	counts := func(change func(*session, *result)) changed {
		return results(func(s *session, r *result) {
			change(s, r)
			r.Summary = fmt.Sprintf("refreshed: %d, failed: %d, skipped: %d", r.Refreshed, r.Failed, r.Skipped)
		})
	}
	failures := func(change edit) changed {
		return results(func(_ *session, r *result) {
			for skill, message := range r.Failures {
				r.Failures[skill] = change(message)
			}
		})
	}
	methods := func(change edit) changed {
		return with(wraps{dispatch: func(_ *session, n *contract.Notification) bool {
			n.Method = change(n.Method)
			return n.Method != ""
		}})
	}
	debounce := func(factor float64) changed {
		return with(wraps{hook: func(h *contract.Hook) { h.DebounceSeconds *= factor }})
	}

	return []mutant{
		{must, "the summary leaves out zeros", results(func(_ *session, r *result) { r.Summary = strings.TrimSuffix(r.Summary, ", skipped: 0") })},
		{must, "failed and skipped are swapped", counts(func(_ *session, r *result) { r.Failed, r.Skipped = r.Skipped, r.Failed })},
		{must, "an unchecked skill counts as skipped", counts(func(s *session, r *result) {
			if !s.hasTools && r.Failed+r.Skipped == 0 && r.Refreshed < 3 {
				r.Refreshed, r.Skipped = 0, r.Refreshed
			}
		})},
		{must, "a failed skill counts as refreshed too", counts(func(_ *session, r *result) { r.Refreshed += len(r.Failures) })},
		{must, "a refresh of all stops at a failure", counts(func(_ *session, r *result) { r.Failed -= max(len(r.Failures)-1, 0) })},
		{must, "counts add up over refreshes", counts(func(s *session, r *result) {
			s.refreshed += r.Refreshed
			r.Refreshed = s.refreshed
		})},
		{must, "the absent tool registry draws a warning", results(func(s *session, r *result) {
			if !s.hasTools {
				r.Warnings = []string{"No tool registry is configured"}
			}
		})},
		{must, "an unknown skill is no error", results(func(_ *session, r *result) { r.Error, r.ErrorKind = "", "" })},
		{must, "an unknown skill is a KeyError", results(func(_ *session, r *result) { r.ErrorKind = replace(`.+`, "KeyError")(r.ErrorKind) })},
		{must, "the unknown skill is not named", results(func(_ *session, r *result) { r.Error = replace(`.+`, "no such skill")(r.Error) })},
		{must, "a failure does not name the tool", failures(replace(`(?s).+`, "a tool is missing"))},
		{must, "references are never checked", with(wraps{tools: func(*session, contract.ToolNames) bool { return false }})},
		{must, "the tool registry is read once", with(wraps{tools: func(s *session, _ contract.ToolNames) bool { return !s.hasTools }})},
		{must, "only the first reference is checked", with(wraps{register: func(s *contract.RefreshSkill) { s.Tools = first(s.Tools, 1) }})},
		{must, "a refresh of one refreshes all", with(wraps{request: func(r *contract.RefreshRequest) { r.Name = replace(`^garden/sowing$`, "")(r.Name) }})},
		{must, "listeners hear only known methods", methods(replace(`.*weather.*`, ""))},
		{must, "only the last listener is kept", with(wraps{calls: func(c *contract.ListenerCalls) {
			for i := range len(c.Calls) - 1 {
				c.Calls[i] = nil
			}
		}})},
		{must, "any list_changed refreshes", methods(replace(`.*/list_changed`, toolsChanged))},
		{must, "no debounce", debounce(0)},
		{must, "the debounce is read as milliseconds", debounce(0.001)},
		{must, "each notification of a burst refreshes, late", with(wraps{count: func(s *session, n *int) {
			if *n == 1 && s.dispatched > 2 {
				*n = s.dispatched
			}
		}})},
		{must, "the hook fires only once", with(wraps{count: func(_ *session, n *int) { *n = min(*n, 1) }})},
		{must, "cancel is ignored", with(wraps{noCancel: true})},
		{should, "includes are ignored", with(wraps{register: func(s *contract.RefreshSkill) { s.Includes = nil }})},
		{should, "an empty tool registry is none", with(wraps{tools: func(_ *session, t contract.ToolNames) bool { return len(t.Tools) > 0 }})},

		{free, "other wording", failures(func(s string) string { return "Cannot refresh. " + s })},
		{free, "a slow dispatch", with(wraps{dispatch: func(*session, *contract.Notification) bool {
			time.Sleep(2 * time.Millisecond)
			return true
		}})},
	}
}
