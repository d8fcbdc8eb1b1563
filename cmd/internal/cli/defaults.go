package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/cli/config"
)

type skipKey struct{}

// applyDefaults is the PreRunE of each command that searches for skills or their
// tests. It reads skilltck.yaml, and sets the flags that were not given.
func applyDefaults(cmd *cobra.Command, _ []string) error {
	// The example is the same everywhere, and must not start to call a paid model.
	if example, _ := cmd.Flags().GetBool("example"); example {
		return nil
	}
	file, err := config.Find()
	if err != nil {
		return err
	}
	cmd.SetContext(context.WithValue(cmd.Context(), skipKey{}, file.Skip()))
	return file.Apply(cmd.Name(), cmd.Flags())
}

// excluded returns the test for the paths that skilltck.yaml excludes, or nil.
func excluded(cmd *cobra.Command) func(path string) bool {
	skip, _ := cmd.Context().Value(skipKey{}).(func(string) bool)
	return skip
}
