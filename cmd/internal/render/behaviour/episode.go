package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// stepText gives a step on one line.
func stepText(step episode.Step) string {
	switch {
	case step.Role == "tool":
		return "the result of " + step.Tool + ": " + step.Text
	case step.Tool == "":
		return string(step.Role) + ": " + step.Text
	case step.Delegated:
		return "in a sub-agent, " + step.Tool + " " + inputText(step)
	}
	return step.Tool + " " + inputText(step)
}

// inputText gives a call's one argument as it is, and several as lines of name and value.
func inputText(step episode.Step) string {
	arguments := gjson.ParseBytes(step.Input).Map()
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if len(arguments) == 1 {
			return arguments[name].String()
		}
		lines = append(lines, name+": "+arguments[name].String())
	}
	return cmp.Or(strings.Join(lines, "\n"), step.Text)
}

// evidenceText says what decided an item in one run, or "" if there is nothing to show.
func evidenceText(run judge.Trial, f scenario.Finding) string {
	text := plain.Cut(f.Note, 200)
	switch {
	case f.Present && (f.Rule == nil || f.Rule.Kind == "judged"):
		text = strings.TrimPrefix(f.File+": "+quoted(f.Quote, 200), ": ")
	case f.Present:
		text = plain.Cut(f.Quote, 200)
	}
	if f.Step == 0 || f.Inapplicable {
		return text
	}
	switch step := plain.Cut(stepText(run.Transcript[f.Step-1]), 200); {
	case f.Met():
	case f.Present && !strings.Contains(step, text):
		text = step + aside(text) // what the call led to
	default:
		text = step
	}
	return fmt.Sprintf("step %d: %s", f.Step, text)
}

// tellingText gives the evidence for an item that says the most of an arm: that of a run
// which did not meet the item, or else of one in which it is present.
func tellingText(r *judge.Result, arm scenario.Arm, item int) (text string) {
	for _, run := range r.GradedRuns(arm) {
		switch f := run.Items[item]; {
		case !f.Met() && f.Note+f.Quote != "":
			return evidenceText(*run, f)
		case text == "" && (f.Present || f.Inapplicable):
			text = evidenceText(*run, f)
		}
	}
	return text
}

// episodeText gives "5 turns, 1200 new tokens in, 0 cached, 80 out; activated ferry-cli".
func episodeText(run judge.Trial) string {
	text := plain.Count(run.Turns, "turn")
	if run.ModelUsage != (llm.Usage{}) {
		text += ", " + tokensText(run.ModelUsage)
	}
	if len(run.Activated) > 0 {
		text += "; activated " + strings.Join(run.Activated, ", ")
	}
	return text + map[llm.Stop]string{
		llm.StopTurns:     "; ended at the limit on turns",
		llm.StopTime:      "; ended at the limit on time",
		llm.StopResources: "; ended at a limit of the sandbox",
		llm.StopQuit:      "; the agent gave up",
	}[run.Stop]
}

// surroundings prints what a scenario is given.
func (p printer) surroundings(r *judge.Result) {
	w := r.World
	details := map[string][]string{
		"requires": w.Requires, "packages": slices.Concat(w.Packages.PyPI, w.Packages.NPM), "skills": w.Skills,
		"env":      slices.Sorted(maps.Keys(w.Env)),
		"commands": slice.Map(w.Commands, func(fake world.Command) string { return fake.When }),
		"http":     slice.Map(w.HTTP, func(fake world.Endpoint) string { return fake.When }),
		"mcp":      slice.Map(w.MCP, func(fake world.Tool) string { return fake.When }),
	}
	if r.Setup != nil {
		files := slice.Map(r.Setup.Files, func(file episode.Input) string { return cmp.Or(file.From, file.To) })
		p.labelled(2, term.Dim, "inputs:", strings.Join(files, ", "))
	}
	keys := slice.Map(w.Keys(), func(key string) string { return key + aside(slices.Compact(details[key])...) })
	p.labelled(2, term.Dim, "world:", strings.Join(keys, "; "))
}

// cause prints what went wrong in a run that failed with the skill, and what the model said last.
func (p printer) cause(r *judge.Result) {
	run, _ := r.Failure()
	if run == nil || !r.Failed() {
		return
	}
	ep := cmp.Or(run.Episode, new(episode.Episode))
	if c := run.Cause; c != nil && c.Step > 0 && c.Step <= len(ep.Transcript) {
		text := plain.Cut(stepText(ep.Transcript[c.Step-1]), 200)
		if c.Exit != 0 {
			text += fmt.Sprintf(" (exit code %d)", c.Exit)
		}
		p.labelled(2, term.Warn, fmt.Sprintf("step %d:", c.Step), text)
		p.labelled(2, term.Dim, "its result:", c.Output)
	}
	calls := slice.Filter(ep.Fakes, func(call world.Call) bool { return call.Unmatched })
	unmatched := slice.Map(calls, func(call world.Call) string { return call.Asked })
	p.labelled(2, term.Warn, "no fake for:", plain.Cut(strings.Join(slices.Compact(unmatched), "; "), 240))
	p.labelled(2, term.Dim, "last said:", quoted(plain.Tail(run.Response, 240), 250))
}
