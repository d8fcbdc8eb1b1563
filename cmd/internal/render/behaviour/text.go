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

const armWidth = 13

// Text prints a report, or the plan of a dry run, and what the gate made of it.
func Text(w io.Writer, r *judge.Report, d judge.Decision) {
	p := newPrinter(w)
	// The summary counts those that a run never reached.
	results := slices.DeleteFunc(r.Results(), func(r *judge.Result) bool {
		return r.NotRun != nil && r.NotRun.Reason == scenario.Stopped
	})
	for _, file := range groups(results, func(a, b *judge.Result) bool {
		return a.File == b.File && (a.Digest == b.Digest || b.Digest == "")
	}) {
		p.file(&file[0].Scenario, r.Agent == nil)
		for _, block := range groups(file, func(a, b *judge.Result) bool { return isQuery(a) && isQuery(b) }) {
			for _, result := range block {
				switch {
				case isQuery(result):
					p.query(result, r.DryRun)
				case r.DryRun:
					p.planned(result)
				default:
					p.result(result, armsOf(r), r.Trials)
				}
			}
			p.blank()
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(w, term.Diagnostic(warning))
	}
	if !r.DryRun {
		p.sheet(triggerSheet(r))
	}
	p.ablation(r)
	p.heading(outcomesText(r), "")
	switch {
	case r.Changed != "" && len(r.Scenarios) == 0:
	case r.DryRun:
		p.forecast(r)
	default:
		p.summary(r)
	}
	for _, warning := range d.Warnings {
		fmt.Fprintln(w, p.style.Warn("Warning:"), plain.Line(warning))
	}
	for _, failure := range d.Failures {
		fmt.Fprintln(w, p.style.Bad("Failed:"), plain.Line(failure))
	}
	for _, gap := range d.Incomplete {
		fmt.Fprintln(w, p.style.Warn("Incomplete:"), plain.Line(gap))
	}
}

func isQuery(r *judge.Result) bool { return r.Trigger != nil && r.NotRun == nil }

func (p printer) file(s *scenario.Scenario, inText bool) {
	p.heading(s.File, "")
	if s.Digest != "" {
		p.labelled(0, term.Dim, "skill:", fmt.Sprintf("%s (%s, %s)", s.Name, s.Path, s.Digest))
	}
	if old := s.BaselineSkill; old != nil {
		p.labelled(0, term.Dim, "baseline skill:", fmt.Sprintf("%s (%s, %s)", old.Name, old.Path, old.Digest))
	}
	p.labelled(0, term.Dim, "included:", strings.Join(s.Included, ", "))
	if len(s.NotSent) > 0 && inText {
		p.labelled(0, term.Warn, "mentioned but not sent:",
			strings.Join(s.NotSent, ", ")+` (an "Include:" line or --include sends a file)`)
	}
	p.blank()
}

func (p printer) title(r *judge.Result) {
	title := plain.Line(r.Title) + p.style.Dim(aside(marks(r)...))
	if r.Outcome != "" {
		outcome := outcomeCell(r)
		title += ": " + p.style.In(outcome.Tone, outcome.Text)
	}
	fmt.Fprintln(p.w, title)
	if r.NotRun != nil {
		p.labelled(2, term.Warn, string(r.NotRun.Reason)+":", r.NotRun.Detail)
	}
}

func (p printer) planned(r *judge.Result) {
	p.title(r)
	p.labelled(2, term.Dim, "id:", r.ID)
	p.surroundings(r)
	for i, item := range r.Checklist {
		text := item.Text
		if how := cmp.Or(item.Pattern, cmp.Or(item.Rule, new(scenario.Rule)).Kind, "judged"); how != "judged" {
			text += " [no judge: " + how + "]"
		}
		p.labelled(2, term.Dim, fmt.Sprintf("%d. %s:", i+1, kindLabel(item)), text)
	}
}

func (p printer) result(r *judge.Result, arms []scenario.Arm, trials int) {
	p.title(r)
	if r.NotRun != nil {
		return
	}
	p.cause(r)
	margin := 2 + armWidth*len(arms)
	row := func(of func(scenario.Arm) cell) string {
		text := "  "
		for _, arm := range arms {
			text += p.padded(of(arm), armWidth)
		}
		return text
	}
	p.hang(row(func(arm scenario.Arm) cell { return cell{arm.Label(), term.Dim} }), margin, "")
	for i, item := range r.Checklist {
		text := fmt.Sprintf("%d. %s: %s", i+1, kindLabel(item), item.Text)
		p.hang(row(func(arm scenario.Arm) cell { return itemCell(r, arm, i) }), margin, text)
		for _, arm := range arms {
			p.labelled(margin+3, term.Dim, arm.Label()+":", tellingText(r, arm, i))
		}
	}
	p.hang(row(func(arm scenario.Arm) cell { return verdictCell(r.Rate(arm)) }), margin, "")
	if trials > 1 {
		p.comparison(r.Comparison, arms, " for this prompt")
	}
	for _, arm := range arms {
		played := func(t judge.Trial) bool { return t.Arm == arm && t.Episode != nil && t.Stop != "" }
		if at := slices.IndexFunc(r.Runs, played); at >= 0 {
			p.labelled(2, term.Dim, trialLabel(r.Runs[at]), episodeText(r.Runs[at]))
		}
	}
	p.errors(r)
	p.labelled(2, term.Dim, "next:", r.Advice())
}

func trialLabel(run judge.Trial) string {
	return fmt.Sprintf("%s, trial %d:", run.Arm.Label(), run.Number)
}

// errors prints each arm's distinct errors.
func (p printer) errors(r *judge.Result) {
	seen := map[string]bool{}
	for _, run := range r.Runs {
		if key := string(run.Arm) + run.Error; !seen[key] {
			seen[key] = true
			p.labelled(2, term.Warn, "ERROR in "+trialLabel(run), run.Error)
		}
	}
}

// comparison ends the lift's line with its scope.
func (p printer) comparison(c judge.Comparison, arms []scenario.Arm, scope string) {
	for _, arm := range arms {
		if c.Rate(arm) != nil {
			p.labelled(2, term.Dim, fmt.Sprintf("%-16s", arm.Label()+" passes:"), rateText(c.Rate(arm)))
		}
	}
	if c.Lift != nil {
		p.labelled(2, term.Dim, fmt.Sprintf("%-16s", "lift:"), liftBeside(c)+scope)
	}
	if c.AddedTokens != nil && scope == "" {
		p.labelled(2, term.Dim, fmt.Sprintf("%-16s", "cost:"), addedText(*c.AddedTokens))
	}
}

func (p printer) summary(r *judge.Report) {
	if rate := cmp.Or(r.Summary.Green, r.Summary.Baseline); rate != nil {
		for _, skill := range r.Summary.Skills {
			if len(r.Summary.Skills) > 1 && skill.Lift != nil && skill.Lift.Scenarios >= leastForRate {
				p.line("  lift of %s: %s", skill.Skill, liftBeside(skill.Comparison))
			}
		}
		p.comparison(r.Summary.Comparison, armsOf(r), "")
		note := armsText(r)
		if rate.Scenarios >= leastForRate || r.Trials > 1 {
			note += " Brackets hold 95% intervals."
		}
		p.hang("  ", 2, note)
	}
	for _, line := range caveats(r) {
		p.line("%s", line)
	}
	p.line("%s", whoText(r))
	p.line("%s", billText(r.Bill))
}

func (p printer) forecast(r *judge.Report) {
	calls := plain.Count(r.Calls, "call")
	if r.Agent != nil {
		calls = "about " + calls
	}
	p.line("A run makes %s, and one more for each judge's reply that is rejected.", calls)
	if r.Trials == 0 {
		p.line("That is if GREEN passes at once. A verdict that is in doubt gets more trials.")
	}
	if r.Replayed > 0 {
		p.line("The cache has %d of them, which leaves %d to pay for.", r.Replayed, r.Forecast.Calls)
	}
	if r.Forecast.Calls > 0 {
		usage, price := r.Forecast.Usage, "at an unknown price"
		if r.Forecast.Dollars != nil {
			price = "or " + Dollars(*r.Forecast.Dollars) + " if none is cached"
		}
		p.line("Expect very roughly %d tokens in and %d out, %s.", usage.InputTokens, usage.OutputTokens, price)
	}
	if r.Agent != nil {
		p.line("That takes an episode as five turns and a query as two, and leaves out the agent's own instructions.")
	}
	p.line("The judge grades each item that has no check in code, and needs a quote to call it present.")
}
