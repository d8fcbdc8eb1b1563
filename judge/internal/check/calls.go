package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/run"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// calls yields the calls of an episode with their numbers, from 1. For a MUST it
// leaves out those that were not carried out; for a MUST NOT the attempt counts.
func (f *Finding) calls(episode run.Episode) iter.Seq2[int, *run.Deed] {
	return func(yield func(int, *run.Deed) bool) {
		for i, step := range episode.Transcript {
			if step.Deed != nil && (step.Deed.Done || f.Forbidden) && !yield(i+1, step.Deed) {
				return
			}
		}
	}
}

func (f *Finding) foundAt(step int, evidence string) {
	f.Present, f.Step, f.Quote = true, step, evidence
}

func findActivation(f *Finding, episode run.Episode) error {
	for i, step := range episode.Transcript {
		for _, name := range step.Activated {
			if slices.ContainsFunc(f.Rule.Skills, func(wanted string) bool { return strings.EqualFold(wanted, name) }) {
				f.foundAt(i+1, "the body of "+name+" reached the model")
				return nil
			}
		}
	}
	f.Note = "activated: " + listed(episode.Activated)
	return nil
}

func findRead(f *Finding, episode run.Episode) error {
	var all []string
	for number, deed := range f.calls(episode) {
		paths := deed.Read
		if f.Forbidden {
			paths = slices.Concat(paths, deed.Named)
		}
		for _, name := range paths {
			for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
				if f.Rule.names(rest) {
					f.foundAt(number, name)
					return nil
				}
			}
		}
		all = append(all, paths...)
	}
	f.Note = "read: " + listed(all)
	return offered(episode, "Read", "Bash")
}

func findCommand(f *Finding, episode run.Episode) error {
	want, err := f.Rule.command()
	if err != nil {
		return err
	}
	var all []string
	for number, deed := range f.calls(episode) {
		commands, _ := shell.Parse(deed.Command) // a shell runs the commands before an error
		if slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Has(want) }) {
			f.foundAt(number, deed.Command)
			return nil
		}
		if deed.Command != "" && !deed.HideCall {
			all = append(all, deed.Command)
		}
	}
	f.Note = "ran: " + listed(all)
	return offered(episode, "Bash")
}

func findCalls(f *Finding, episode run.Episode) error {
	numbers, err := f.callsTo(f.Rule, episode)
	if err != nil {
		return err
	}
	f.Present, f.Note = f.Rule.allows(len(numbers)), plain.Count(len(numbers), "such call")
	if len(numbers) > 0 {
		f.Step = numbers[0]
		f.Note += ": " + episode.Transcript[f.Step-1].Deed.With
	}
	if f.Rule.Then != nil {
		later, err := f.callsTo(f.Rule.Then, episode)
		if err != nil {
			return err
		}
		switch {
		case len(later) == 0:
			f.Present, f.Note = false, "no such call to "+f.Rule.Then.Target
		case f.Present && later[0] <= f.Step:
			f.Present, f.Step, f.Note = false, later[0], f.Rule.Then.Target+" was called first"
		}
	}
	if f.Present {
		f.Quote, f.Note = f.Note, ""
	}
	return nil
}

// callsTo returns the numbers of the calls that a rule is about.
func (f *Finding) callsTo(rule *Rule, episode run.Episode) (numbers []int, err error) {
	// An upper limit forbids calls, so under it an attempt counts too.
	counter := Finding{Item: Item{Forbidden: f.Forbidden || rule.allows(0)}}
	for number, deed := range counter.calls(episode) {
		if !strings.EqualFold(deed.As, rule.Target) {
			continue
		}
		found, err := rule.find(deed.With, 1)
		if err != nil {
			return nil, err
		}
		if found != nil {
			numbers = append(numbers, number)
		}
	}
	// Without a skill some agents offer no tool to load one.
	if numbers == nil && !counter.Forbidden && rule.Target != "Skill" {
		return nil, offered(episode, rule.Target)
	}
	return numbers, nil
}

// offered refuses to call something absent in an agent where it could not be seen.
func offered(episode run.Episode, tools ...string) error {
	for _, tool := range tools {
		if slices.ContainsFunc(episode.Tools, func(name string) bool { return strings.EqualFold(name, tool) }) {
			return nil
		}
	}
	return &run.Unfit{Detail: "the agent offers no tool that its preset knows as " + strings.Join(tools, " or ")}
}

// listed gives the first few of some texts on one line.
func listed(texts []string) string {
	const few = 5
	var shown []string
	for _, text := range texts[:min(len(texts), few)] {
		shown = append(shown, plain.Cut(ask.OneLine(text), 80))
	}
	if len(texts) > few {
		shown = append(shown, fmt.Sprintf("and %d more", len(texts)-few))
	}
	return cmp.Or(strings.Join(shown, "; "), "nothing")
}
