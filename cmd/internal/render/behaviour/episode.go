package behaviour

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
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
	}
	if step.Delegated {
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
		text = "“" + plain.Cut(f.Quote, 200) + "”"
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

// telling returns the run of an arm whose evidence for an item says the most: one
// that did not meet the item, or else one in which it is present.
func telling(r *judge.Result, arm scenario.Arm, item int) (judge.Trial, bool) {
	for _, wanted := range []func(scenario.Finding) bool{
		func(f scenario.Finding) bool { return !f.Met() && f.Note+f.Quote != "" },
		func(f scenario.Finding) bool { return f.Present || f.Inapplicable },
	} {
		for _, run := range r.Runs {
			if run.Arm == arm && run.Verdict != judge.Error && wanted(run.Items[item]) {
				return run, true
			}
		}
	}
	return judge.Trial{}, false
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
		at := slices.IndexFunc(r.Runs, func(run judge.Trial) bool { return run.Arm == arm && run.Episode != nil && run.Stop != "" })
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

// A timeline is an episode as the page shows it.
type timeline struct {
	judge.Trial
	Anchor string // starts the id of each of its steps and files
}

// Decided lists the items, from 1, that a step decided.
func (t timeline) Decided(step int) (items []int) {
	for i, f := range t.Items {
		if f.Step == step {
			items = append(items, i+1)
		}
	}
	return items
}

// Link returns the id of what decided a finding, or "".
func (t timeline) Link(f scenario.Finding) string {
	file := slices.IndexFunc(t.Files, func(file episode.File) bool { return file.Path == f.File })
	switch {
	case f.Step > 0:
		return fmt.Sprintf("%s-step-%d", t.Anchor, f.Step)
	case file >= 0:
		return fmt.Sprintf("%s-file-%d", t.Anchor, file+1)
	case len(f.Spans) > 0:
		return t.Anchor + "-answer"
	}
	return ""
}

// Picture gives an image as a URL. Its type comes from its bytes, so it is never a page.
func (timeline) Picture(data []byte) template.URL {
	kind := strings.TrimPrefix(http.DetectContentType(data), "image/")
	return template.URL("data:image/" + url.PathEscape(kind) + ";base64," + base64.StdEncoding.EncodeToString(data))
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
		keys = append(keys, strings.TrimSuffix(key+" ("+strings.Join(slices.Compact(details[key]), ", ")+")", " ()"))
	}
	if files != nil {
		p.labelled(2, term.Dim, "inputs:", strings.Join(files, ", "))
	}
	if keys != nil {
		p.labelled(2, term.Dim, "world:", strings.Join(keys, "; "))
	}
}

// Steps is the transcript less the final answer, which is shown with its quotes.
func (t timeline) Steps() []episode.Step {
	last := len(t.Transcript) - 1
	if last > 0 && t.Response != "" && t.Transcript[last].Role == "assistant" && t.Transcript[last].Tool == "" && t.Decided(last+1) == nil {
		return t.Transcript[:last]
	}
	return t.Transcript
}

func timelineOf(scenario int, run judge.Trial) timeline {
	return timeline{run, fmt.Sprintf("s%d-%s-%d", scenario+1, run.Arm, run.Number)}
}
