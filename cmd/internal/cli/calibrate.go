package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/judge"
)

type calibrateCommand struct {
	models modelFlags
	sample int
	json   bool
}

func newCalibrateCommand() *cobra.Command {
	var c calibrateCommand
	cmd := &cobra.Command{
		Use:   "calibrate [FILE]",
		Short: "Measure a judge against labelled items",
		Long: `Has a judge grade responses whose items are already labelled, exactly as in
"skilltck test", and gives its balanced accuracy, kappa, false-PASS rate and
error rate beside those of plain word overlap. It tries each --judge-method and
names the better one, unless you give one.

Without FILE it uses a small built-in, model-labelled set of hard cases. FILE has
one response a line:
  {"response":"…","items":[{"kind":"must","text":"…","present":true}]}

` + modelsHelp + `

Exit 2 if the run stopped early or the judge graded nothing.`,
		Example: "  skilltck calibrate --judge claude:haiku",
		Args:    cobra.MaximumNArgs(1),
		RunE:    c.run,
	}
	c.models.registerJudge(cmd)
	c.models.registerMethod(cmd, "try both")
	cmd.Flags().IntVar(&c.sample, "sample", 0, "use only `N` responses, always the same ones")
	cmd.Flags().BoolVar(&c.json, "json", false, "print the figures and every miss as JSON")
	return cmd
}

func (c *calibrateCommand) run(cmd *cobra.Command, args []string) (err error) {
	set, name := judge.HardCases(), "the built-in hard cases (model-labelled)"
	if len(args) > 0 {
		name = args[0]
		if set, err = judge.ReadLabelled(name); err != nil {
			return err
		}
	}
	switch {
	case c.models.judge == "":
		return errors.New("give --judge (" + modelForms + ")")
	case c.sample < 0:
		return errors.New("--sample cannot be negative")
	case c.sample > 0 && c.sample < len(set):
		name = fmt.Sprintf("%d of the %d responses in %s", c.sample, len(set), name)
		set = judge.Sample(set, c.sample)
	}
	result, err := callModels(cmd, &c.models, func(ctx context.Context, opts judge.Options) (*judge.Calibration, error) {
		if c.models.baseURL == "" && c.models.judgeBaseURL == "" {
			opts.SmallJudge = false // a replay gives first the figures that the live run did
		}
		if opts.JudgeMethod == "" {
			return judge.CompareMethods(ctx, set, opts)
		}
		return judge.Calibrate(ctx, set, opts)
	})
	switch {
	case err != nil:
	case c.json:
		err = printJSON(cmd.OutOrStdout(), result)
	default:
		behaviour.Calibration(cmd.OutOrStdout(), result, name)
	}
	if err == nil && (result.Stopped != "" || result.Agreement.Items == 0 && result.Best == "") {
		return errNoResult
	}
	return err
}
