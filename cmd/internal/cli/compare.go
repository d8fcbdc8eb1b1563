package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/comparison"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/compare"
)

type compareFlags struct {
	adapters []string
	timeout  time.Duration
	json     bool
	html     string
	agents   agentFlags
}

func newCompareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare --agent NAME… DIR…",
		Short: "Show which real agents and loaders drop, cut or change your skills",
		Long: `Compare starts each agent in a sandbox with the skills under each DIR, and plays its
model. It shows which skills an agent does not offer, and whose description or body
does not reach the model whole. It needs no account and no key.

With --adapter it asks a loader library in the same way, for names and descriptions.
A DIR that is itself a skill stands for that skill installed alone.

Exit codes: 0 every skill arrived as written, 1 one did not,
2 could not run, or an agent or adapter broke.`,
		Example: `  skilltck compare --agent claude,codex skills
  skilltck compare --agent all --html grid.html .
  skilltck compare --adapter 'pi=node examples/adapters/pi/adapter.mjs' \
    --adapter eino=build/loaders/eino .agents/skills`,
		RunE: f.run,
	}
	f.agents.add(cmd, "the `NAME` of an agent, a preset file, or all that are installed; repeat it or use commas")
	cmd.Flags().StringVar(&f.html, "html", "", "also write the grid of skills and agents to this `FILE`")
	cmd.Flags().StringArrayVar(&f.adapters, "adapter", nil,
		"a loader, as `NAME=COMMAND`; quotes group words, and no shell reads them")
	cmd.Flags().DurationVar(&f.timeout, "timeout", compare.DefaultTimeout,
		"time for an agent or adapter to start, and for each request")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON document")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case len(f.adapters)+len(f.agents.names) == 0:
		return errors.New("name an agent, as in --agent claude, or name a loader, as in: " +
			"--adapter 'pi=node examples/adapters/pi/adapter.mjs'")
	case len(paths) == 0:
		return errors.New("name the folder that holds the skills")
	case f.timeout <= 0:
		return errors.New("--timeout must be above zero")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, err := f.compare(ctx, cmd.ErrOrStderr(), paths)
	if err != nil {
		return err
	}
	err = show(cmd, f.json, report, func(w io.Writer) { comparison.Text(w, report) })
	err = errors.Join(err, writeFile(f.html, func() ([]byte, error) { return comparison.HTML(report) }))
	if code := report.ExitCode(); err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

func (f *compareFlags) compare(ctx context.Context, stderr io.Writer, paths []string) (*compare.Report, error) {
	if len(f.agents.names) == 0 {
		return f.compareAdapters(ctx, paths)
	}
	agents, sb, err := f.agents.find(ctx, f.agents.names)
	if err != nil {
		return nil, err
	}
	report, err := f.compareAdapters(ctx, paths)
	if err != nil {
		return nil, err
	}
	options := survey.Options{Paths: paths, Agents: agents, Sandbox: sb, Timeout: f.timeout}
	if term.Is(stderr) {
		var left atomic.Int32
		progress := func(n int32) { fmt.Fprintf(stderr, "%swaiting for %d of %d agents", clearLine, n, len(agents)) }
		progress(left.Add(int32(len(agents))))
		options.Done = func() { progress(left.Add(-1)) }
		defer fmt.Fprint(stderr, clearLine)
	}
	return report, survey.Compare(ctx, report, options)
}

// compareAdapters returns a report with the adapters' results, if there are any.
func (f *compareFlags) compareAdapters(ctx context.Context, paths []string) (*compare.Report, error) {
	if len(f.adapters) == 0 {
		return compare.Read(paths)
	}
	options := compare.Options{Paths: paths, Timeout: f.timeout}
	for _, flag := range f.adapters {
		name, line, named := strings.Cut(flag, "=")
		command, err := proc.Split(line)
		// With a blank before it, the = belongs to a command that was given no name.
		if name = strings.TrimSpace(name); !named || len(strings.Fields(name)) != 1 {
			err = errors.New("write a one-word name, =, and the command, as in 'mine=node adapter.js'")
		}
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
