package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/judge"
)

// episodeFlags choose the agent that test and draft run scenarios in.
type episodeFlags struct {
	agentFlags
	maxTurns int
	activate bool
	keep     string
}

func (f *episodeFlags) register(cmd *cobra.Command) {
	f.add(cmd, "run each arm with tools, in this `AGENT`: builtin, a preset's name, or a preset file")
	cmd.Flags().IntVar(&f.maxTurns, "max-turns", 30, "end an agent's episode after `N` replies of the model")
	cmd.Flags().BoolVar(&f.activate, "activate", false, "load the skill before the agent's first turn")
	cmd.Flags().StringVar(&f.keep, "keep", "", "write the workspace of each of the agent's runs below `DIR`")
}

// apply checks the flags, and sets the options that they stand for.
func (f *episodeFlags) apply(cmd *cobra.Command, load *judge.LoadOptions, opts *judge.Options) error {
	names := agent.SplitNames(f.names)
	switch {
	case len(names) > 1 || slices.Contains(names, agent.All):
		return errors.New("--agent takes one agent here: save each run with --json, and set them side by side with skilltck matrix")
	case f.maxTurns < 1:
		return errors.New("--max-turns must be above 0")
	case len(names) == 0 && f.names != nil:
		return errors.New("--agent needs a name, such as builtin; skilltck agents lists the others")
	case len(names) == 0 && f.activate:
		return errors.New("--activate needs --agent, such as --agent builtin")
	case len(names) == 0 && f.keep != "":
		return errors.New("--keep needs --agent, such as --agent builtin")
	case len(names) == 0:
		return nil
	}
	load.Agent, opts.Agent, opts.Keep = true, names[0], f.keep
	opts.Activate, opts.Sandbox, opts.AllowNetwork = f.activate, f.options.Mode, f.options.AllowNetwork
	if cmd.Flags().Changed("max-turns") {
		opts.MaxTurns = f.maxTurns
	}
	return nil
}
