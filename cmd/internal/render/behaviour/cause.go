package behaviour

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
)

// cause prints what went wrong in a run that failed with the skill, and what the model said last.
func (p printer) cause(r *judge.Result) {
	run, _ := r.Failure()
	if run == nil || !r.Failed() {
		return
	}
	if c := run.Cause; c != nil && c.Step > 0 && run.Episode != nil && c.Step <= len(run.Transcript) {
		text := plain.Cut(stepText(run.Transcript[c.Step-1]), 200)
		if c.Exit != 0 {
			text += fmt.Sprintf(" (exit code %d)", c.Exit)
		}
		p.labelled(2, term.Warn, fmt.Sprintf("step %d:", c.Step), text)
		if c.Output != "" {
			p.labelled(2, term.Dim, "its result:", c.Output)
		}
	}
	if run.Episode != nil {
		var unmatched []string
		for _, call := range run.Fakes {
			if call.Unmatched {
				unmatched = append(unmatched, call.Asked)
			}
		}
		if unmatched != nil {
			p.labelled(2, term.Warn, "no fake for:", plain.Cut(strings.Join(slices.Compact(unmatched), "; "), 240))
		}
	}
	if run.Response != "" {
		p.labelled(2, term.Dim, "last said:", "“"+plain.Tail(run.Response, 240)+"”")
	}
}
