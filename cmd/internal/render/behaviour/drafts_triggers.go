package behaviour

import (
	"fmt"
	"io"
	"slices"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// TriggerDrafts prints the proposed queries of each skill, as the two lists of a
// test. It calls shown after each one.
func TriggerDrafts(w io.Writer, drafts *judge.Drafts, shown func(*judge.Drafted, scenario.Proposal)) {
	p := newPrinter(w)
	for i := range drafts.Scenarios {
		d := &drafts.Scenarios[i]
		about := " (" + d.File + ")"
		if d.Replayed {
			about += " (replayed)"
		}
		fmt.Fprintln(w, p.style.Bold(plain.Line(d.Title))+p.style.Dim(plain.Line(about)))
		if d.NotRun != nil {
			p.labelled(0, term.Warn, string(d.NotRun.Reason)+":", d.NotRun.Detail)
		}
		for _, text := range slices.Compact(slices.Clone(d.Errors)) {
			p.labelled(0, term.Warn, "ERROR:", text)
		}
		for n, proposal := range d.Proposals {
			if expected := proposal.Trigger.Expected; n == 0 || expected != d.Proposals[n-1].Trigger.Expected {
				p.line("%s", map[bool]string{true: "## MUST Trigger", false: "## MUST NOT Trigger"}[expected])
			}
			p.line("- %s", proposal.Text)
			if proposal.NearMissOf != "" {
				p.labelled(4, term.Dim, "meant for:", proposal.NearMissOf)
			}
			shown(d, proposal)
		}
		if len(d.Proposals)+len(d.Errors) == 0 && d.NotRun == nil {
			p.line("Nothing new to propose.")
		}
		p.blank()
	}
	p.line("%s", costText(drafts.Cost))
}
