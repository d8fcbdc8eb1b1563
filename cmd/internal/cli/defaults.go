package cli

import (
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/cli/config"
)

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
