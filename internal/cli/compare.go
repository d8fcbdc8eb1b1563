package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/compare"
)

type compareFlags struct {
	adapters []string
	timeout  time.Duration
	json     bool
}

func newCompareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare --adapter NAME=COMMAND… DIR…",
		Short: "Show which real loaders drop or change your skills",
		Long: `Compare puts the skills under each DIR through each adapter, and shows which loader
drops a skill or reads another name or description. A DIR that is itself a skill
stands for that skill installed alone. examples/adapters has adapters for real loaders.

Exit codes: 0 every loader read every skill as written, 1 one did not,
2 could not run, or an adapter broke.`,
		Example: `  skilltck compare --adapter 'pi=node examples/adapters/pi/adapter.mjs' \
    --adapter eino=build/loaders/eino .agents/skills`,
		RunE: f.run,
	}
	cmd.Flags().StringArrayVar(&f.adapters, "adapter", nil, "a loader, as `NAME=COMMAND`; quotes group words, and no shell reads them")
	cmd.Flags().DurationVar(&f.timeout, "timeout", compare.DefaultTimeout, "time for an adapter to start, and for each request")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON document")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case len(f.adapters) == 0:
		return errors.New("name a loader, as in: --adapter 'pi=node examples/adapters/pi/adapter.mjs'")
	case len(paths) == 0:
		return errors.New("name the folder that holds the skills")
	case f.timeout <= 0:
		return errors.New("--timeout must be above zero")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, err := f.compare(ctx, paths)
	if err != nil {
		return err
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		err = printComparison(cmd.OutOrStdout(), report)
	}
	if code := report.ExitCode(); err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

func (f *compareFlags) compare(ctx context.Context, paths []string) (*compare.Report, error) {
	options := compare.Options{Paths: paths, Timeout: f.timeout}
	for _, flag := range f.adapters {
		name, command, err := splitAdapterFlag(flag)
		if err != nil {
			return nil, fmt.Errorf("--adapter %q: %w", flag, err)
		}
		client, err := adapter.Start(ctx, adapter.Options{Command: command, Processes: 1, StartTimeout: f.timeout})
		if err != nil {
			return nil, fmt.Errorf("the loader %s: %w", name, err)
		}
		defer client.Close()
		options.Loaders = append(options.Loaders, compare.Loader{Name: name, Implementation: client})
	}
	return compare.Run(ctx, options)
}

func splitAdapterFlag(flag string) (name string, command []string, err error) {
	name, line, ok := strings.Cut(flag, "=")
	// With a blank before it, the = belongs to a command that was given no name.
	if words := strings.Fields(name); ok && len(words) == 1 {
		command, err = proc.Split(line)
		return words[0], command, err
	}
	return "", nil, errors.New("write a one-word name, =, and the command, as in 'mine=node adapter.js'")
}
