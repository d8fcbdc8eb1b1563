package steps

import (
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
	{`a skill refresh result with {int} refreshed, {int} failed, {int} skipped`, summarize},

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

func summarize(w *World, refreshed, failed, skipped int) {
	counts := contract.RefreshCounts{Refreshed: refreshed, Failed: failed, Skipped: skipped}
	w.refresh.result = new(ask(w, w.session().Summarize, counts))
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
