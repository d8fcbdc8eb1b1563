package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/sandbox"
)

func newAgentsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "List the real agents that skilltck can drive, and install them",
		Long: `Agents lists the built-in presets, and which of them are installed at what version.
A copy from "skilltck agents install" is used first, and then one on PATH.
Neither an account nor a key is needed: skilltck plays the model.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := listAgents(cmd.Context())
			if err != nil {
				return err
			}
			return show(cmd, asJSON, list, list.print)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	cmd.AddCommand(newMeasureCommand(), newShowCommand(), &cobra.Command{
		Use:   "install NAME…|all",
		Short: "Install the pinned versions of agents from their makers' packages",
		Long: `Install fetches agents with npm, pip or a conda client into $SKILLTCK_AGENTS, which
by default is in your cache folder. It leaves your own copies and their settings alone.
A NAME can also be the path of a preset file. Where bubblewrap, the sandbox, is missing
and there is a conda client, it fetches that too.`,
		Example: "  skilltck agents install claude codex",
		RunE:    installAgents,
	})
	return cmd
}

// agentList is the JSON of "skilltck agents".
type agentList struct {
	Version int           `json:"version"`
	Agents  []listedAgent `json:"agents"`
	Folder  string        `json:"folder"`
	// Problems are what would keep an installed agent from running.
	Problems []string `json:"problems"`
}

type listedAgent struct {
	Name      string `json:"name"`
	Wire      string `json:"wire"`
	Package   string `json:"package"`
	Pinned    string `json:"pinned"`
	Installed bool   `json:"installed"`
	Version   string `json:"version,omitempty"`
	Program   string `json:"program,omitempty"`
	OnPath    bool   `json:"on_path,omitempty"`
}

func listAgents(ctx context.Context) (*agentList, error) {
	folder, err := sandbox.InstallDir()
	if err != nil {
		return nil, err
	}
	list := &agentList{Version: 1, Folder: folder}
	var installed []*agent.Agent
	for _, name := range agent.Names() {
		preset, err := agent.Load(name)
		if err != nil {
			return nil, err
		}
		p := preset.Package
		row := listedAgent{Name: name, Wire: preset.Wire, Package: p.Registry + " " + p.Name, Pinned: p.Version}
		if a, err := preset.Find(ctx); err == nil {
			row.Installed, row.Version, row.Program, row.OnPath = true, a.Version, a.Program, !a.Pinned
			installed = append(installed, a)
		}
		list.Agents = append(list.Agents, row)
	}
	_, noSandbox := sandbox.New(ctx, sandbox.Options{})
	list.Problems = obstacles(ctx, installed, noSandbox)
	return list, nil
}

// obstacles returns what would stop a run of these agents.
func obstacles(ctx context.Context, agents []*agent.Agent, noSandbox error) []string {
	found := []string{}
	for _, problem := range []error{agent.Check(ctx, agents...), noSandbox} {
		if problem != nil {
			found = append(found, problem.Error())
		}
	}
	return found
}

func (l *agentList) print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "agent\twire\tpackage\tpinned\tinstalled")
	for _, a := range l.Agents {
		state := "no"
		switch {
		case a.OnPath:
			state = cmp.Or(a.Version, "an unknown version") + ", at " + a.Program
		case a.Installed:
			state = a.Version
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", a.Name, a.Wire, a.Package, a.Pinned, plain.Line(state))
	}
	table.Flush()
	fmt.Fprintf(w, "\n\"skilltck agents install NAME…\" puts a pinned version in %s.\n", plain.Line(l.Folder))
	for _, problem := range l.Problems {
		fmt.Fprintf(w, "\nwarning: %s\n", plain.Block(problem))
	}
}

// installAgents goes on after a failure, so that one missing tool does not cost the other agents.
func installAgents(cmd *cobra.Command, args []string) error {
	names := agent.Expand(args)
	if len(names) == 0 {
		return errors.New("name the agents to install, or all; skilltck agents lists them")
	}
	var presets []*agent.Preset
	for _, name := range names {
		preset, err := agent.Load(name)
		if err != nil {
			return err
		}
		presets = append(presets, preset)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	stdout, stderr := log.New(cmd.OutOrStdout(), "", 0), log.New(cmd.ErrOrStderr(), "", 0) // these keep lines whole
	var group errgroup.Group
	group.SetLimit(4)
	errs, ready := make([]error, len(names)), make([]*agent.Agent, len(names))
	for i, p := range presets {
		group.Go(func() error {
			fetching := func() { stderr.Println(p.Name, p.Package.Version, "is being fetched from", p.Package.Registry) }
			if errs[i] = agent.Install(ctx, p, fetching); errs[i] == nil {
				stdout.Println(p.Name, p.Package.Version, "is installed")
				ready[i], errs[i] = p.Find(ctx)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	if ready = slices.DeleteFunc(ready, func(a *agent.Agent) bool { return a == nil }); len(ready) > 0 {
		fetching := func() { stderr.Println("bubblewrap, the sandbox, is being fetched from conda") }
		for _, problem := range obstacles(ctx, ready, agent.InstallSandbox(ctx, fetching)) {
			stderr.Println("warning:", plain.Block(problem))
		}
	}
	return errors.Join(errs...)
}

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

// find returns the agents that are named, and the sandbox that the flags ask for.
func (f *agentFlags) find(ctx context.Context, names []string) ([]*agent.Agent, *sandbox.Sandbox, error) {
	agents, err := agent.Select(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	sb, err := sandbox.New(ctx, f.options)
	return agents, sb, err
}
