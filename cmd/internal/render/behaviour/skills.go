package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

// This file and skills.html show what a run found of whole skills: their triggers and sections.

// triggerCell says what became of a query.
func triggerCell(r *judge.Result) cell {
	switch triggered, _ := r.Choice(); {
	case r.Green.Verdict == judge.Error:
		return cell{"ERROR", term.Warn}
	case r.Failed() && !r.Trigger.Expected:
		return cell{"✗ false", term.Bad}
	case r.Failed() && triggered:
		return cell{"✗ shared", term.Bad}
	case r.Failed():
		return cell{"✗ missed", term.Bad}
	case r.Green.Passed < r.Green.Graded:
		return cell{fmt.Sprintf("flaky %d/%d", r.Green.Passed, r.Green.Graded), term.Warn}
	case triggered:
		return cell{"✓ hit", term.Good}
	}
	return cell{"✓ silent", term.Good}
}

func expectation(r *judge.Result) string {
	return kindLabel(scenario.Item{Kind: scenario.KindOf(!r.Trigger.Expected)}) + " trigger" + aside(r.Trigger.Split)
}

// query prints a trigger query on one line, and under it what went wrong.
func (p printer) query(r *judge.Result, dryRun bool) {
	text := quoted(r.Prompt, 160) + aside(marks(r)...)
	if r.Change != "" && r.Change != judge.ChangePasses {
		text += ": " + outcomeWord(r)
	}
	switch {
	case dryRun:
		p.labelled(2, term.Dim, expectation(r)+":", text)
		p.labelled(4, term.Dim, "id:", r.ID)
	case r.Green == nil:
		p.labelled(2, term.Dim, "not run in the baseline:", text)
	default:
		p.hang("  "+p.padded(triggerCell(r), armWidth), 2+armWidth, text)
		p.errors(r)
		if r.Failed() {
			p.labelled(2+armWidth, term.Dim, "next:", r.Advice())
		}
	}
}

func triggerSheet(r *judge.Report) *sheet {
	s := newSheet("Triggers", triggerColumns...)
	for _, t := range r.Triggers {
		s.add(triggerRow(t.Skill, t)...)
	}
	return s
}

var triggerColumns = []string{"Skill", "Hits", "False triggers", "Taken by", "Cut by --max-turns", "ERROR"}

func triggerRow(name string, t judge.TriggerSummary) []string {
	takers := slices.Sorted(maps.Keys(t.TakenBy))
	slices.SortStableFunc(takers, func(a, b string) int { return t.TakenBy[b] - t.TakenBy[a] })
	for i, taker := range takers {
		takers[i] = fmt.Sprint(taker, " ", t.TakenBy[taker])
	}
	return []string{
		name + aside(t.Split), shareText(t.Hit, t.Should, t.HitRate), shareText(t.False, t.ShouldNot, t.FalseRate),
		strings.Join(takers, ", "), fmt.Sprint(t.Cut), fmt.Sprint(t.Errors),
	}
}

// confusion counts queries by what should have been chosen, in rows, and by what was.
func confusion(r *judge.Report) *sheet {
	type place struct{ wanted, chosen string }
	counts, wrong := map[place]int{}, map[place]bool{}
	rows, columns := map[string]bool{}, map[string]bool{}
	for _, result := range r.Results() {
		if result.Trigger == nil || result.Green == nil || result.Green.Verdict == judge.Error {
			continue
		}
		triggered, chosen := result.Choice()
		at := place{result.Name + aside(result.Trigger.Split), cmp.Or(chosen, "(no skill)")}
		if !result.Trigger.Expected {
			at.wanted += ": not wanted"
		}
		counts[at]++
		wrong[at] = wrong[at] || triggered != result.Trigger.Expected
		rows[at.wanted], columns[at.chosen] = true, true
	}
	chosen := slices.Sorted(maps.Keys(columns))
	s := newSheet("Wanted and chosen", append([]string{"Wanted"}, chosen...)...)
	s.Note = "Each row has the queries that want a skill, or want it not. Each column has the skill that was activated."
	for _, wanted := range slices.Sorted(maps.Keys(rows)) {
		row := cells("", wanted)
		for _, name := range chosen {
			at, c := place{wanted, name}, cell{}
			if wrong[at] {
				c = cell{fmt.Sprint("✗ ", counts[at]), term.Bad}
			} else if counts[at] > 0 {
				c = cell{fmt.Sprint("✓ ", counts[at]), term.Good}
			}
			row = append(row, c)
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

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
		title := func(s judge.Section) string { return plain.Line(plain.Cut(s.Title, 36)) }
		width := slices.Max(slice.Map(slice.Map(sections, title), plain.Width))
		fmt.Fprintln(p.w, p.style.Dim("  line  tokens  section"))
		for _, s := range sections {
			need := needCell(s)
			start := fmt.Sprintf("  %4d  %6d  ", s.Line, s.Tokens) + p.padded(cell{title(s), need.Tone}, width+2)
			p.hang(start, width+18, need.Text)
		}
		p.blank()
	}
}
