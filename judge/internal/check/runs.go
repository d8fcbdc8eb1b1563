package check

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
)

// Runs asks whether the command in the rule's Target, or one of those in Or, was run.
const Runs = "runs"

// Passes asks whether the shell command in the rule's Target exits 0 afterwards.
const Passes = "passes"

func init() {
	register(kind{
		name: Runs, verb: "run", alternatives: true, decide: findCommand,
		validate: func(r *scenario.Rule) error {
			_, err := wanted(r)
			return err
		},
	})
	register(kind{
		name: Passes, verb: "pass", decide: findChecker,
		validate: func(r *scenario.Rule) error {
			_, err := shell.Parse(r.Target)
			return err
		},
		needs: func(r *scenario.Rule, needs *episode.Needs) { needs.Checkers = append(needs.Checkers, r.Target) },
	})
}

func wanted(r *scenario.Rule) (commands []shell.Command, err error) {
	for _, text := range append([]string{r.Target}, r.Or...) {
		command, err := shell.Pattern(text)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// A run is one command of an episode.
type run struct {
	shell.Command
	step     int // from 1
	evidence string
}

// typed returns the commands that stand in the calls.
func typed(ep episode.Episode, attempts bool) (runs []run) {
	for number, action := range actions(ep, attempts) {
		for _, c := range shell.Commands(action.Command) {
			runs = append(runs, run{c, number, action.Command})
		}
	}
	return runs
}

// started returns the commands that ran, or without a witness those that were typed.
func started(ep episode.Episode, attempts bool) (runs []run) {
	if ep.Inferred {
		return typed(ep, attempts)
	}
	for _, e := range ep.Events {
		if e.Kind == episode.Started || e.Kind == episode.Tried && attempts {
			runs = append(runs, run{e.Args, e.Step + 1, line(e.Args) + ", started by " + e.Program})
		}
	}
	return runs
}

// line gives a command as one would type it.
func line(c shell.Command) string {
	if strings.HasSuffix(path.Dir(c[0]), "bin") {
		c = append(shell.Command{c.Program()}, c[1:]...)
	}
	return plain.Cut(proc.Join(c...), 500)
}

func findCommand(f *scenario.Finding, ep episode.Episode) error {
	want, err := wanted(f.Rule)
	if err != nil {
		return err
	}
	fits := func(r run) bool { return slices.ContainsFunc(want, r.Has) }
	all := started(ep, f.Forbidden())
	found := slice.Filter(all, fits)
	if len(found) == 0 && f.Forbidden() {
		found = slice.Filter(typed(ep, true), fits)
	}
	// A script's first line starts an interpreter on it, which is no second run.
	found = slices.CompactFunc(found, func(later, earlier run) bool {
		return later.Script() > 0 && slices.Equal(later.Command[later.Script():], earlier.Command)
	})
	switch {
	case len(found) > 0 && f.Rule.Allows(len(found)):
		foundAt(f, found[0].step, found[0].evidence)
	case f.Rule.Allows(len(found)):
		f.Present, f.Quote = true, "it never ran"
	case len(found) > 0:
		f.Step, f.Note = found[0].step, "it ran "+plain.Count(len(found), "time")
	default:
		var lines []string
		for _, r := range all {
			// A hidden call only loaded a skill.
			if action := ep.Transcript[r.step-1].Action; action == nil || !action.HideCall {
				lines = append(lines, line(r.Command))
			}
		}
		f.Note = "ran: " + listed(slices.Compact(lines))
		if ep.Inferred {
			return offered(ep, "Bash")
		}
	}
	return nil
}

func findChecker(f *scenario.Finding, ep episode.Episode) error {
	checked, ok := ep.Checked[f.Rule.Target]
	if !ok {
		return errors.New("its command was not run")
	}
	conclude(f, checked.Passed, checked.Said)
	return nil
}
