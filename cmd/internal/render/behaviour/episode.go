package behaviour

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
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
	var arguments map[string]any
	if json.Unmarshal(step.Input, &arguments) != nil {
		return step.Text
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		value, isText := arguments[name].(string)
		if !isText {
			data, _ := json.Marshal(arguments[name]) // it came from JSON
			value = string(data)
		}
		if len(arguments) == 1 {
			return value
		}
		lines = append(lines, name+": "+value)
	}
	return strings.Join(lines, "\n")
}

// evidenceText says what decided an item in one run, or "" if there is nothing to show.
func evidenceText(run judge.Trial, f scenario.Finding) string {
	text := plain.Cut(f.Note, 200)
	switch {
	case f.Present && (f.Rule == nil || f.Rule.Kind == "judged"):
		text = quoted(f.Quote, 200)
	case f.Present:
		text = plain.Cut(f.Quote, 200)
	}
	switch {
	case f.Inapplicable:
		return strings.TrimSuffix("does not apply: "+text, ": ")
	case f.Step > 0 && !f.Met():
		step := plain.Cut(stepText(run.Transcript[f.Step-1]), 200)
		if f.Present && f.Rule != nil && !strings.Contains(step, text) {
			step += " (" + text + ")" // what the call led to
		}
		return fmt.Sprintf("step %d: %s", f.Step, step)
	case f.Step > 0:
		return fmt.Sprintf("step %d: %s", f.Step, text)
	case f.File != "" && f.Rule != nil && f.Rule.Kind == "judged":
		return f.File + ": " + text
	}
	return text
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

// episodes prints a line on the first episode of each arm.
func (p printer) episodes(r *judge.Result, arms []scenario.Arm) {
	for _, arm := range arms {
		at := slices.IndexFunc(r.Runs, func(t judge.Trial) bool { return t.Arm == arm && t.Episode != nil && t.Stop != "" })
		if at < 0 {
			continue
		}
		label := arm.Label() + ":"
		if rate := r.Rate(arm); rate.Graded+rate.Errors > 1 {
			label = fmt.Sprintf("%s, trial %d:", arm.Label(), r.Runs[at].Number)
		}
		p.labelled(2, term.Dim, label, episodeText(r.Runs[at]))
	}
}

// surroundings prints what a scenario is given.
func (p printer) surroundings(r *judge.Result) {
	var files, keys []string
	if r.Setup != nil {
		for _, file := range r.Setup.Files {
			files = append(files, cmp.Or(file.From, file.To))
		}
	}
	w := r.World
	details := map[string][]string{
		"requires": w.Requires, "packages": slices.Concat(w.Packages.PyPI, w.Packages.NPM), "skills": w.Skills,
		"env": slices.Sorted(maps.Keys(w.Env)),
	}
	for _, fake := range w.Commands {
		details["commands"] = append(details["commands"], fake.When)
	}
	for _, fake := range w.HTTP {
		details["http"] = append(details["http"], fake.When)
	}
	for _, fake := range w.MCP {
		details["mcp"] = append(details["mcp"], fake.When)
	}
	for _, key := range w.Keys() {
		keys = append(keys, key+aside(slices.Compact(details[key])...))
	}
	p.labelled(2, term.Dim, "inputs:", strings.Join(files, ", "))
	p.labelled(2, term.Dim, "world:", strings.Join(keys, "; "))
}
