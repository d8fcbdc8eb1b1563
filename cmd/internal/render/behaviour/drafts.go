package behaviour

import (
	"fmt"
	"io"
	"slices"
	"strings"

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

// ScenarioDrafts prints what became of each drafted scenario, and calls shown after each that was kept.
func ScenarioDrafts(w io.Writer, drafts *judge.Drafts, shown func(*judge.Drafted, scenario.Proposal)) {
	p, kept := newPrinter(w), 0
	for i := range drafts.Scenarios {
		switch d := &drafts.Scenarios[i]; {
		case len(d.Proposals) > 0:
			kept++
			fmt.Fprintln(w, plain.Block(d.Proposals[0].Text))
			shown(d, d.Proposals[0])
		case d.Gap != nil:
			p.labelled(0, term.Warn, "A possible gap in the skill:", "“"+d.Prompt+"”")
			p.result(d.Gap, []scenario.Arm{scenario.Green}, 1)
		case len(d.Errors) > 0:
			p.labelled(0, term.Warn, "ERROR:", d.Title+": "+d.Errors[0])
		case d.NotRun != nil:
			p.labelled(0, term.Dim, "Dropped:", d.Title+": "+d.NotRun.Detail)
		default:
			p.labelled(0, term.Dim, "Dropped:", d.Title+": "+d.Rejected)
		}
		p.blank()
	}
	p.line("Kept %d of %s.", kept, plain.Count(len(drafts.Scenarios), "scenario"))
	if kept > 0 {
		p.hang("", 0, "They were chosen because they fail without the skill and pass with it. "+
			"So they guard against regressions, and their lift is no evidence for the skill.")
	}
	if len(drafts.Uncovered) > 0 {
		p.labelled(0, term.Dim, "Sections with no scenario:", strings.Join(drafts.Uncovered, "; "))
	}
	p.line("%s", costText(drafts.Cost))
}
