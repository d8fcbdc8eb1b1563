package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
)

// agentFlags are the flags of every command that starts agents.
type agentFlags struct {
	names   []string // the values of --agent, as typed
	options sandbox.Options
}

// add defines --agent, with the command's own help for it, and the sandbox's flags.
func (f *agentFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar(&f.names, "agent", nil, usage)
	f.addSandbox(cmd)
}

func (f *agentFlags) addSandbox(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.Mode, "sandbox", sandbox.Auto,
		"what confines an agent: auto (bubblewrap or Seatbelt), none, or a wrapper `COMMAND`")
	cmd.Flags().BoolVar(&f.options.AllowNetwork, "allow-network", false, "let an agent and its commands use the network")
}

// agents finds the agents that --agent names.
func (f *agentFlags) agents(ctx context.Context) ([]*agent.Agent, error) {
	return agent.Select(ctx, f.names)
}

// sandbox returns the sandbox that the flags ask for, and never a weaker one.
func (f *agentFlags) sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	return sandbox.New(ctx, f.options)
}
