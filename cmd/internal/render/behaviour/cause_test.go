package behaviour

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

func TestAFailureStartsWithItsCause(t *testing.T) {
	run := judge.Trial{
		Arm: scenario.Green, Verdict: judge.Fail, Response: strings.Repeat("x", 300) + " It\nfailed.\x1b[2J",
		Cause: &scenario.Cause{Kind: scenario.NoFake, Step: 1, Exit: 1, Output: "no answer"},
		Episode: &episode.Episode{
			Transcript: []episode.Step{{Role: "assistant", Tool: "bash", Input: []byte(`{"command":"gh pr view"}`)}},
			Fakes:      []world.Call{{Asked: "gh pr list"}, {Asked: "gh pr view", Unmatched: true}},
		},
	}
	result := judge.Result{Runs: []judge.Trial{run}, Outcome: judge.OutcomeFailing}
	result.Green = &judge.Rate{Verdict: judge.Fail}
	var out strings.Builder
	newPrinter(&out).cause(&result)
	assert.Regexp(t, `^  step 1: bash gh pr view \(exit code 1\)\n  its result: no answer\n  no fake for: gh pr view\n`+
		`  last said: “…x+\s+It failed.\\x1b\[2J”\n$`, out.String())
}
