package behaviour

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
)

// needCell says what an ablation showed of a section.
func needCell(s judge.Section) cell {
	switch {
	case len(s.NeededBy) > 0 && len(s.Errors) > 0:
		return cell{"needed by " + strings.Join(s.NeededBy, ", ") + "; ERROR in " + s.Errors[0], term.Warn}
	case len(s.NeededBy) > 0:
		return cell{"needed by " + strings.Join(s.NeededBy, ", "), term.Good}
	case len(s.Errors) > 0:
		return cell{"ERROR in " + s.Errors[0], term.Warn}
	case len(s.Unsure) > 0:
		return cell{"unsure: " + strings.Join(s.Unsure, ", ") + " failed without it, but not by more than chance", term.Warn}
	case s.Tried == 0:
		return cell{"not tried: no scenario passes with the whole skill", term.Dim}
	case s.Untried > 0:
		untried := plain.Count(s.Untried, "scenario")
		return cell{"not known: " + untried + " cannot be tried until GREEN passes there", term.Warn}
	}
	return cell{"no test needs this", term.Dim}
}

// bySkill cuts an ablation into the sections of each file.
func bySkill(sections []judge.Section) [][]judge.Section {
	return groups(sections, func(a, b judge.Section) bool { return a.Skill == b.Skill && a.Line < b.Line })
}

// coverageText gives "tests need 2 of 5 sections, about 300 of 900 tokens".
func coverageText(sections []judge.Section) string {
	needed, neededTokens, tokens := 0, 0, 0
	for _, s := range sections {
		tokens += s.Tokens
		if len(s.NeededBy) > 0 {
			needed, neededTokens = needed+1, neededTokens+s.Tokens
		}
	}
	return fmt.Sprintf("tests need %d of %s, about %d of %d tokens",
		needed, plain.Count(len(sections), "section"), neededTokens, tokens)
}

func (p printer) ablation(r *judge.Report) {
	for _, sections := range bySkill(r.Ablation) {
		if r.DryRun {
			p.line("Ablation of %s: %s; each that a scenario fails without takes more calls to confirm",
				sections[0].Skill, plain.Count(len(sections), "section"))
			continue
		}
		p.heading("Ablation of "+sections[0].Skill+": "+coverageText(sections), "")
		width := 0
		for _, s := range sections {
			width = max(width, plain.Width(plain.Line(plain.Cut(s.Title, 36))))
		}
		fmt.Fprintln(p.w, p.style.Dim("  line  tokens  section"))
		for _, s := range sections {
			need := needCell(s)
			title := p.padded(cell{plain.Line(plain.Cut(s.Title, 36)), need.Tone}, width+2)
			p.hang(fmt.Sprintf("  %4d  %6d  ", s.Line, s.Tokens)+title, width+18, need.Text)
		}
		p.blank()
	}
}
