package cli

import (
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/reference"
)

func newAdapterCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "adapter",
		Short: "Serve the reference implementation over the adapter protocol",
		Long: `Answer adapter requests on stdin with the reference implementation, one JSON-RPC
message a line. Use it to see what a correct reply looks like.`,
		Example: "  skilltck certify --trace --profile inventory -- skilltck adapter",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if schema {
				_, err := cmd.OutOrStdout().Write(adapter.Schema())
				return err
			}
			return adapter.Serve(cmd.Context(), reference.Implementation{}, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the protocol's JSON Schema, and serve nothing")
	return cmd
}
