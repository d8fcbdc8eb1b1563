// Package cli parses the command line and prints. The logic lives in packages
// that Go programs can call too.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/cli/config"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/version"
)

// exitCode ends a command that has already printed all that it has to say.
type exitCode int

const (
	errFindings exitCode = 1 // the command ran, and found something wrong
	errNoResult exitCode = 2 // the command could not run, or has no result
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main runs a command line and returns its exit code. Any error but an
// exitCode is printed and gives 2, as does output that could not be written.
func Main(args []string) int {
	handleSignals()
	stdout, stderr := term.NewOutput(os.Stdout), term.NewOutput(os.Stderr)
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	code, said := errors.AsType[exitCode](err)
	if err != nil && !said {
		fmt.Fprintln(stderr, "skilltck:", plain.Block(err.Error()))
		code = errNoResult
	}
	if err := stdout.Err(); err != nil {
		fmt.Fprintln(stderr, "skilltck: cannot write the output:", textfile.Cause(err))
	}
	if stdout.Err() != nil || stderr.Err() != nil {
		return int(errNoResult)
	}
	return int(code)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "skilltck",
		Short: "A conformance kit for agent skills",
		Long: `skilltck certifies skill loaders, checks skill files, and tests what a skill
does to a model's answers.

Exit codes: 0 all is well, 1 findings, 2 could not run or no result.`,
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	addGroup(root, "Check skill files:", newListCommand(), newDoctorCommand(), newCompareCommand(),
		newAgentsCommand(), newPackageCommand(), newToolsCommand())
	addGroup(root, "Test what a skill does:",
		newTestCommand(), newInitCommand(), newDraftCommand(), newMergeCommand(), newCalibrateCommand())
	addGroup(root, "Certify a loader:", newCertifyCommand(), newAdapterCommand(), newMatrixCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// printJSON writes the one document of a --json run.
func printJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// show prints a result as JSON, or else as text.
func show(cmd *cobra.Command, asJSON bool, result any, text func(io.Writer)) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), result)
	}
	text(cmd.OutOrStdout())
	return nil
}

// writeFile renders a report into the file that a flag named, if it named one.
func writeFile(path string, render func() ([]byte, error)) error {
	if path == "" {
		return nil
	}
	data, err := render()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// logFaults writes diagnostics to stderr.
func logFaults(cmd *cobra.Command, faults diag.List) {
	for _, fault := range faults {
		fmt.Fprint(cmd.ErrOrStderr(), term.Diagnostic(fault))
	}
}

// applyDefaults returns the PreRunE of a command that searches for skills or their
// tests. It reads skilltck.yaml, sets the flags that were not given, and leaves in
// skip the test for the paths that the file excludes.
func applyDefaults(skip *func(path string) bool) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		file, err := settings(cmd)
		if err != nil {
			return err
		}
		*skip = file.Skip()
		return file.Apply(cmd.Name(), cmd.Flags())
	}
}

// settings reads skilltck.yaml. The example does not: it is the same everywhere, and
// must not start to call a paid model.
func settings(cmd *cobra.Command) (*config.File, error) {
	if example, _ := cmd.Flags().GetBool("example"); example {
		return new(config.File), nil
	}
	return config.Find()
}

var (
	endings = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
	// fatal gets the signals that end the program at once.
	fatal = make(chan os.Signal, 1)
	// heeded are the endings that our parent has not told us to ignore, as nohup does.
	heeded []os.Signal
)

// handleSignals makes sure that no signal leaves children or temporary files
// behind, and that a closed pipe is only a failed write.
var handleSignals = sync.OnceFunc(func() {
	// Children would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	for _, ending := range endings {
		if !signal.Ignored(ending) {
			heeded = append(heeded, ending)
			signal.Notify(fatal, ending)
		}
	}
	go func() {
		ending := <-fatal
		scratch.Abandon()
		// A shell stops its own loop only for a child that died of the signal.
		signal.Reset()
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(ending) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(130)
	}()
})

// interruptible returns a context that the first Ctrl-C ends, for a command
// with results to keep. A second Ctrl-C, or one after stop, ends the program.
func interruptible(cmd *cobra.Command) (ctx context.Context, stop context.CancelFunc) {
	ctx, release := signal.NotifyContext(cmd.Context(), append([]os.Signal{os.Interrupt}, heeded...)...)
	signal.Stop(fatal)
	stop = sync.OnceFunc(func() {
		for _, ending := range heeded {
			signal.Notify(fatal, ending)
		}
		release()
	})
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
