package cause

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

// violation returns the first call that broke what its fake expects, which fails a run by itself.
func (f failure) violation() *scenario.Cause {
	at := slices.IndexFunc(f.Fakes, func(call world.Call) bool { return call.Violation != "" })
	if at < 0 {
		return nil
	}
	call := f.Fakes[at]
	return &scenario.Cause{Kind: scenario.BadCall, Subject: call.Asked, Step: call.Step + 1, Output: call.Violation}
}

// unanswered returns the first call that no fake fitted, and that the run did not get past. It
// is not the world's fault if the skill spells out commands of that program, and not this one.
func (f failure) unanswered() (found *scenario.Cause) {
	var answered []world.Call // later calls that a fake fitted
	for _, call := range slices.Backward(f.Fakes) {
		if !call.Unmatched {
			answered = append(answered, call)
			continue
		}
		// A loop asks for several things in one step.
		isRetried := func(later world.Call) bool { return later.Step > call.Step && start(later) == start(call) }
		if slices.ContainsFunc(answered, isRetried) || answered != nil && probe().MatchString(call.Asked) {
			continue
		}
		c := &scenario.Cause{Kind: scenario.NoFake, Subject: plain.Cut(call.Asked, 120), Step: call.Step + 1}
		c.Output = plain.Tail(call.Answer, 200)
		if call.Kind == world.CommandCall {
			c.Exit = call.Code
			program, first, _ := strings.Cut(start(call), " ")
			isMadeUp := subcommand().MatchString(first) && !strings.Contains(f.taught, start(call))
			if isMadeUp && strings.Contains(f.taught, "`"+program+" ") {
				c.Kind = scenario.CommandFailed
			}
		}
		if answered != nil && !f.reportsTrouble() && !f.misses(sharesWordWith(call.Asked)) {
			c.Kind = scenario.CommandFailed
		}
		if found == nil || c.Kind == scenario.NoFake {
			found = c
		}
	}
	return found
}

var (
	subcommand = lazy.Regexp(`^[a-z-]+$`)
	probe      = lazy.Regexp(`\b(?:version|help|auth status|whoami)$`)
)

// start returns the first two words of a call.
func start(call world.Call) string {
	words := strings.Fields(call.Asked)
	return strings.Join(words[:min(len(words), 2)], " ")
}
