// Package cli parses the command line and prints. The logic lives in packages
// that Go programs can call too.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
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
