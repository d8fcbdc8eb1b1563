package check

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Calls asks whether the tool in the rule's Target, as Claude Code names it, was
// called with JSON that has its Pattern.
const Calls = "calls"

// Activates asks whether the body of one of the rule's Skills reached the model.
const Activates = "activates"

func init() {
	register(kind{name: Calls, decide: findCalls})
	register(kind{
		name: Activates, verb: "activate", decide: findActivation,
		read: func(name string) scenario.Rule { return scenario.Rule{Skills: []string{name}} },
	})
}

func findCalls(f *scenario.Finding, ep episode.Episode) error {
	numbers, err := callsTo(f, f.Rule, ep)
	present, text := f.Rule.Allows(len(numbers)), plain.Count(len(numbers), "such call")
	if len(numbers) > 0 {
		f.Step = numbers[0]
		text += ": " + ep.Transcript[f.Step-1].Action.With
	}
	if then := f.Rule.Then; then != nil && err == nil {
		switch numbers, err = callsTo(f, then, ep); {
		case len(numbers) == 0:
			present, text = false, "no such call to "+then.Target
		case present && numbers[0] <= f.Step:
			present, text, f.Step = false, then.Target+" was called first", numbers[0]
		}
	}
	conclude(f, present, text)
	return err
}

// callsTo returns the numbers of the calls that a rule is about.
func callsTo(f *scenario.Finding, rule *scenario.Rule, ep episode.Episode) (numbers []int, err error) {
	// An upper limit forbids calls, so under it an attempt counts too.
	attempts := f.Forbidden() || rule.Allows(0)
	var commands []run
	if rule.Commands {
		// One that only hands the text on, as a shell or sudo does, is not another.
		commands = slice.Filter(started(ep, attempts), func(r run) bool {
			found, _ := find(rule, line(r.Command), 1) // an error comes again on the whole call
			return found != nil && r.Inline() == "" && len(r.Wrapped()) == 0
		})
	}
	// A skill that did not load was not used.
	for number, action := range actions(ep, attempts || rule.Attempts && rule.Target != "Skill") {
		if !strings.EqualFold(action.As, rule.Target) {
			continue
		}
		found, err := find(rule, action.With, 1)
		if err != nil {
			return nil, err
		}
		inCall := slice.Filter(commands, func(r run) bool { return r.step == number })
		numbers = append(numbers, slices.Repeat([]int{number}, max(len(found), len(inCall)))...)
	}
	// Without a skill some agents offer no tool to load one.
	if numbers == nil && !attempts && rule.Target != "Skill" {
		return nil, offered(ep, rule.Target)
	}
	return numbers, nil
}

func findActivation(f *scenario.Finding, ep episode.Episode) error {
	for i, step := range ep.Transcript {
		for _, name := range step.Activated {
			if slices.ContainsFunc(f.Rule.Skills, func(wanted string) bool { return strings.EqualFold(wanted, name) }) {
				foundAt(f, i+1, "the body of "+name+" reached the model")
				return nil
			}
		}
	}
	f.Note = "activated: " + listed(ep.Activated)
	return nil
}
