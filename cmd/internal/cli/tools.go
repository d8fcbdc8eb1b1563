package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

type toolsFlags struct {
	connect, watch, json bool
	known                []string
	timeout, debounce    time.Duration
}

func newToolsCommand() *cobra.Command {
	var flags toolsFlags
	cmd := &cobra.Command{
		Use:   "tools YAML...",
		Short: "Show the tools that each skill has",
		Long: `Work out each skill's tools from its references, inline tools, includes, skill
folders and MCP servers. A folder stands for the YAML files directly in it.

A skill file may name any command, so servers are started or contacted only
with --connect. Without it, a skill that needs one is skipped.

Exit codes: 0 no skill failed, 1 a skill failed or a file is invalid, 2 a file
cannot be read.`,
		Example: `  skilltck tools examples/skills
  skilltck tools --connect --watch my-skill.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0:
				return errors.New("name skill YAML files or their folder, as in: skilltck tools examples/skills")
			case flags.watch && !flags.connect:
				return errors.New("--watch follows live servers, so it needs --connect too")
			case flags.timeout <= 0 || flags.debounce < 0:
				return errors.New("--timeout must be above zero, and --debounce not below it")
			}
			return runTools(cmd, paths, flags)
		},
	}
	set := cmd.Flags()
	set.BoolVar(&flags.connect, "connect", false, "start or contact the skills' MCP servers")
	set.BoolVar(&flags.watch, "watch", false, "print each change of a server or a file until Ctrl-C, and restart dead servers")
	set.StringSliceVar(&flags.known, "known", nil, "check references against these `tools`, such as builtin/read_file,builtin/grep")
	set.DurationVar(&flags.timeout, "timeout", mcp.DefaultTimeout, "how long a server may take to answer")
	set.DurationVar(&flags.debounce, "debounce", 250*time.Millisecond, "how long --watch waits for a burst of changes to end")
	set.BoolVar(&flags.json, "json", false, "print one JSON document; with --watch, one line for each refresh")
	return cmd
}

// skillFiles is what the paths held at one time.
type skillFiles struct {
	skills []*skillconfig.Config
	faults diag.List
}

func loadSkillFiles(paths []string) skillFiles {
	skills, faults := skillconfig.LoadAll(paths, skillconfig.Environ(os.Environ()))
	for i := range faults {
		faults[i].Source = "" // a line that is not even YAML may still hold a token
	}
	return skillFiles{skills, faults}
}

func runTools(cmd *cobra.Command, paths []string, flags toolsFlags) error {
	files := loadSkillFiles(paths)
	configs := files.skills
	logFaults(cmd, files.faults)
	if flags.watch && !slices.ContainsFunc(configs, func(c *skillconfig.Config) bool { return len(c.MCPServers) > 0 }) {
		return errors.New("nothing to watch: no skill that loaded has mcp_servers")
	}

	tools := new(registry.Tools)
	adapter := mcp.NewAdapter(mcp.Options{Tools: tools, Timeout: flags.timeout})
	defer adapter.Close()
	skills := registry.NewSkills(registry.Options{Servers: adapter})
	skills.Register(configs...)
	if cmd.Flags().Changed("known") {
		for _, name := range flags.known {
			tools.Register(registry.Tool{Name: strings.TrimSpace(name)})
		}
		skills.SetTools(tools)
	}

	ctx := cmd.Context()
	if flags.connect {
		var stop context.CancelFunc
		ctx, stop = interruptible(cmd)
		defer stop()
		if term.Is(cmd.ErrOrStderr()) {
			fmt.Fprintf(cmd.ErrOrStderr(), "connecting; each server has %s to answer\n", flags.timeout)
		}
		_ = adapter.Connect(ctx, configs...) // the refresh reports each failure, under its skill
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	printer := newToolsPrinter(cmd.OutOrStdout(), configs, flags)
	result := skills.RefreshAll()
	printer.sets(result, files.faults)
	if flags.watch {
		w := toolsWatch{cmd: cmd, paths: paths, adapter: adapter, skills: skills, printer: printer, files: files, active: configs, result: result}
		w.run(ctx)
		result, files = w.result, w.files
	}
	return toolsOutcome(result, files.faults)
}

func toolsOutcome(result registry.Result, faults diag.List) error {
	switch {
	case slices.ContainsFunc(faults, func(d diag.Diagnostic) bool { return d.Rule == skillconfig.RuleFile }):
		return errNoResult
	case result.Failed > 0 || slices.ContainsFunc(faults, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }):
		return errFindings
	}
	return nil
}
