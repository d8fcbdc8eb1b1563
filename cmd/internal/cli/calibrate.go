package cli

import (
	"errors"
	"fmt"
	"strings"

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

// registerMethod adds the flag that says how the judge is asked.
func (f *modelFlags) registerMethod(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar((*string)(&f.options.JudgeMethod), "judge-method", "",
		"the `METHOD` of asking: checklist (one call an answer) or per-item (one call an item, for small judges) (default: "+byDefault+")")
}

// judgeMayBeSmall reports whether the judge is whatever model some server has. A
// replay needs no address, so there any openai: judge may be.
func (f *modelFlags) judgeMayBeSmall() bool {
	_, server := f.servers()
	return f.scriptedJudge == nil && strings.HasPrefix(f.judgeSpec.Model.Label, "openai:") && (server.BaseURL != "" || f.replay)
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
	opts, done, err := c.models.connected(cmd)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if c.models.baseURL == "" && c.models.judgeBaseURL == "" {
		opts.SmallJudge = false // a replay gives first the figures that the live run did
	}
	calibrate := judge.Calibrate
	if opts.JudgeMethod == "" {
		calibrate = judge.CompareMethods
	}
	calibration, stopped := calibrate(ctx, set, opts)
	done()
	if calibration == nil {
		return stopped
	}
	warnStopped(cmd, stopped, calibration.Stopped)
	if c.json {
		err = printJSON(cmd.OutOrStdout(), calibration)
	} else {
		behaviour.Calibration(cmd.OutOrStdout(), calibration, name, 8)
	}
	if err == nil && (stopped != nil || calibration.Agreement.Items == 0 && calibration.Best == "") {
		return errNoResult
	}
	return err
}
