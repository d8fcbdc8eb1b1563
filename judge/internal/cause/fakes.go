package cause

import (
	"slices"
	"strings"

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

func isUnmatched(call world.Call) bool { return call.Unmatched }

// unanswered returns the first call that no fake fitted since the last that one did. It is
// not the world's fault if the skill spells out commands of that program, and not this one.
func (f failure) unanswered() (found *scenario.Cause) {
	for _, call := range slices.Backward(f.Fakes) {
		if !call.Unmatched {
			break
		}
		c := &scenario.Cause{Kind: scenario.NoFake, Subject: plain.Cut(call.Asked, 120), Step: call.Step + 1}
		c.Output = plain.Tail(call.Answer, 200)
		if call.Kind == world.CommandCall {
			c.Exit = call.Code
			words := strings.Fields(call.Asked)
			start := strings.Join(words[:min(len(words), 2)], " ")
			if strings.Contains(f.taught, "`"+words[0]+" ") && !strings.Contains(f.taught, start) {
				c.Kind = scenario.CommandFailed
			}
		}
		if found == nil || c.Kind == scenario.NoFake {
			found = c
		}
	}
	return found
}
