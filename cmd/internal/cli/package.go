package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/skillpack"
)

func newPackageCommand() *cobra.Command {
	var asJSON, canonical bool
	cmd := &cobra.Command{
		Use:   "package PATH",
		Short: "Show a skill's Package ID, safety state and classified resources",
		Long: `Validate a skill folder or a package document, and show its Package ID, its
safe_mode and the class of each resource. Nothing in the package is run.

Exit codes: 0 valid, 1 refused, 2 PATH cannot be read.`,
		Example: `  skilltck package examples/skills/hello-world
  skilltck package --canonical sorter.yaml | sha1sum`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one skill folder or package document, as in: skilltck package examples/skills/hello-world")
			}
			pack, err := skillpack.Load(args[0])
			invalid, refused := errors.AsType[*skillpack.ValidationError](err)
			switch {
			case refused && asJSON:
				return cmp.Or[error](printJSON(cmd.OutOrStdout(), struct {
					Version  int       `json:"version"`
					Findings diag.List `json:"findings"`
				}{1, invalid.Faults}), errFindings)
			case refused:
				logFaults(cmd, invalid.Faults)
				return errFindings
			case err != nil:
				return fmt.Errorf("cannot read %s: %w", args[0], textfile.Cause(err))
			}
			logFaults(cmd, pack.Warnings)
			switch out := cmd.OutOrStdout(); {
			case canonical:
				_, err = out.Write(pack.Canonical)
			case asJSON:
				err = printJSON(out, packageDocument{1, pack.ID, pack.Name, pack.SafeMode, pack.Resources})
			default:
				printPackage(out, pack)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	cmd.Flags().BoolVar(&canonical, "canonical", false, "print the exact bytes whose SHA-1 is the ID")
	cmd.MarkFlagsMutuallyExclusive("json", "canonical")
	return cmd
}

type packageDocument struct {
	Version   int                  `json:"version"`
	ID        string               `json:"id"`
	Name      string               `json:"name"`
	SafeMode  bool                 `json:"safe_mode"`
	Resources []skillpack.Resource `json:"resources"`
}

func printPackage(w io.Writer, pack *skillpack.Package) {
	style := term.For(w)
	safety := style.Good("true")
	if !pack.SafeMode {
		safety = style.Warn("false")
	}
	fmt.Fprintf(w, "name:       %s\nid:         %s\nsafe_mode:  %s\nresources:  %d\n",
		style.Bold(plain.Line(pack.Name)), pack.ID, safety, len(pack.Resources))
	for _, resource := range pack.Resources {
		fmt.Fprintf(w, "  %s  %s\n", style.Dim(fmt.Sprintf("%-12s", resource.Class)), plain.Line(resource.Path))
	}
}
