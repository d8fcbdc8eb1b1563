package behaviour

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// Drafts prints what is proposed, in a form to paste, and calls shown after each proposal.
func Drafts(w io.Writer, drafts *judge.Drafts, shown func(*judge.Drafted, scenario.Proposal)) {
	p, tried, kept := newPrinter(w), 0, 0
	for i := range drafts.Scenarios {
		if d := &drafts.Scenarios[i]; d.Proposed {
			p.proposedScenario(d, shown)
			tried, kept = tried+1, kept+len(d.Proposals)
		} else {
			p.proposedItems(d, shown)
		}
		p.blank()
	}
	if tried+len(drafts.Uncovered) > 0 {
		p.line("Kept %d of %s.", kept, plain.Count(tried, "scenario"))
	}
	if kept > 0 {
		p.hang("", 0, "They were chosen because they fail without the skill and pass with it. "+
			"So they guard against regressions, and their lift is no evidence for the skill.")
	}
	p.labelled(0, term.Dim, "Sections with no scenario:", strings.Join(drafts.Uncovered, "; "))
	p.line("%s", billText(drafts.Bill))
}

func (p printer) proposedScenario(d *judge.Drafted, shown func(*judge.Drafted, scenario.Proposal)) {
	switch {
	case len(d.Proposals) > 0:
		fmt.Fprintln(p.w, plain.Block(d.Proposals[0].Text))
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
}

// proposedItems prints a test's new MUST NOT items, or a skill's new trigger queries.
func (p printer) proposedItems(d *judge.Drafted, shown func(*judge.Drafted, scenario.Proposal)) {
	place := "(" + strings.TrimSuffix(fmt.Sprint(d.File, ":", d.Line), ":0") + ")"
	if d.Replayed {
		place += " (replayed)"
	}
	p.heading(d.Title, place)
	if d.NotRun != nil {
		p.labelled(0, term.Warn, string(d.NotRun.Reason)+":", d.NotRun.Detail)
	}
	for _, text := range slices.Compact(slices.Clone(d.Errors)) {
		p.labelled(0, term.Warn, "ERROR:", text)
	}
	for i, proposal := range d.Proposals {
		if t := proposal.Trigger; t != nil && (i == 0 || *t != *d.Proposals[i-1].Trigger) {
			p.line("## %s Trigger", kindLabel(scenario.Item{Kind: scenario.KindOf(!t.Expected)}))
		}
		p.line("- %s", proposal.Text)
		p.labelled(4, term.Dim, "meant for:", proposal.NearMissOf)
		p.labelled(4, term.Dim, "the baseline said:", quoted(proposal.Quote, 200))
		shown(d, proposal)
	}
	if len(d.Proposals) == 0 && d.NotRun == nil && d.Trigger == nil {
		if len(d.Errors) == 0 {
			p.line("Nothing new to propose.")
		}
		p.labelled(0, term.Dim, "The baseline said:", quoted(cmp.Or(d.Responses...), 200))
	}
}
