package behaviour

import (
	"fmt"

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
			p.labelled(2, term.Dim, "it printed:", c.Output)
		}
	}
	if run.Response != "" {
		p.labelled(2, term.Dim, "last said:", "“"+plain.Tail(run.Response, 240)+"”")
	}
}
