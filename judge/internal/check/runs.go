package check

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
)

// Runs asks whether a command had the program of the rule's Target, and then its arguments.
const Runs = "runs"

func init() {
	register(kind{
		name: Runs, verb: "run", decide: findCommand,
		validate: func(r *scenario.Rule) error {
			_, err := command(r)
			return err
		},
	})
}

// command returns the one simple command that Target is.
func command(r *scenario.Rule) (shell.Command, error) {
	commands, err := shell.Parse(r.Target)
	if err != nil {
		return nil, fmt.Errorf("%q is not a shell command: %w", r.Target, err)
	}
	if len(commands) == 0 || !shell.Simple(r.Target) {
		return nil, fmt.Errorf("%q is not one program with its arguments: give each command an item of its own", r.Target)
	}
	return commands[0], nil
}

func findCommand(f *scenario.Finding, ep episode.Episode) error {
	want, err := command(f.Rule)
	if err != nil {
		return err
	}
	var all []string
	for number, action := range actions(ep, f.Forbidden()) {
		commands, _ := shell.Parse(action.Command) // a shell runs the commands before an error
		if slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Has(want) }) {
			foundAt(f, number, action.Command)
			return nil
		}
		if action.Command != "" && !action.HideCall {
			all = append(all, action.Command)
		}
	}
	f.Note = "ran: " + listed(all)
	return offered(ep, "Bash")
}
