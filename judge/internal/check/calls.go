package check

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Calls asks whether the tool in the rule's Target, as Claude Code names it, was
// called with JSON that has its Pattern.
const Calls = "calls"

func init() {
	register(kind{name: Calls, decide: findCalls})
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
	runs := started(ep, attempts)
	// A skill that did not load was not used.
	for number, action := range actions(ep, attempts || rule.Attempts && rule.Target != "Skill") {
		if !strings.EqualFold(action.As, rule.Target) {
			continue
		}
		found, err := find(rule, action.With, 1)
		if err != nil {
			return nil, err
		}
		times := len(found)
		if rule.Commands {
			times = max(times, commandsWith(rule, runs, number))
		}
		numbers = append(numbers, slices.Repeat([]int{number}, times)...)
	}
	// Without a skill some agents offer no tool to load one.
	if numbers == nil && !attempts && rule.Target != "Skill" {
		return nil, offered(ep, rule.Target)
	}
	return numbers, nil
}

// commandsWith counts the commands of one call that have Pattern. One that only
// hands the text on, as a shell or sudo does, is not another.
func commandsWith(rule *scenario.Rule, runs []run, step int) (count int) {
	for _, r := range runs {
		if r.step != step || r.Inline() != "" || len(r.Wrapped()) > 0 {
			continue
		}
		if found, _ := find(rule, line(r.Command), 1); found != nil { // the pattern has ended on the whole call
			count++
		}
	}
	return count
}
