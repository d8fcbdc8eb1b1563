// Package cli parses the command line and prints. The logic lives in packages
// that Go programs can call too.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/plain"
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
// exitCode is printed and gives 2.
func Main(args []string) int {
	root := newRoot()
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(root.ErrOrStderr(), "skilltck:", plain.Block(err.Error()))
	return int(errNoResult)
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
	addGroup(root, "Check skill files:", newListCommand(), newDoctorCommand(), newCompareCommand(), newPackageCommand(), newToolsCommand())
	addGroup(root, "Test what a skill does:", newTestCommand(), newInitCommand(), newDraftCommand(), newMergeCommand(), newCalibrateCommand())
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

// interruptible returns a context that the first Ctrl-C ends, for a command
// with children to stop or results to keep. A second Ctrl-C kills the process.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
