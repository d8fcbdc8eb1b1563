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

// Drafts prints the proposals as bullets to paste, and calls shown after each.
func Drafts(w io.Writer, drafts *judge.Drafts, shown func(*judge.Drafted, scenario.Proposal)) {
	p := newPrinter(w)
	for i := range drafts.Scenarios {
		d := &drafts.Scenarios[i]
		title := p.style.Bold(plain.Line(d.Title)) + p.style.Dim(plain.Line(fmt.Sprintf(" (%s:%d)", d.File, d.Line)))
		if d.Replayed {
			title += p.style.Dim(" (replayed)")
		}
		fmt.Fprintln(w, title)
		if d.NotRun != nil {
			p.labelled(0, term.Warn, string(d.NotRun.Reason)+":", d.NotRun.Detail)
		}
		for _, text := range slices.Compact(slices.Clone(d.Errors)) {
			p.labelled(0, term.Warn, "ERROR:", text)
		}
		for _, proposal := range d.Proposals {
			p.line("- %s", proposal.Text)
			p.labelled(4, term.Dim, "the baseline said:", "“"+plain.Cut(proposal.Quote, 200)+"”")
			shown(d, proposal)
		}
		if len(d.Proposals) == 0 && len(d.Responses) > 0 {
			label := "The baseline said:"
			if len(d.Errors) == 0 {
				label = "Nothing new to propose. " + label
			}
			p.labelled(0, term.Dim, label, "“"+plain.Cut(d.Responses[0], 200)+"”")
		}
		p.blank()
	}
	p.line("%s", costText(drafts.Cost))
}
