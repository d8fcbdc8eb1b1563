package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/render/behaviour"
	"github.com/skilltck/conformance/judge"
)

type draftCommand struct {
	scenarios                scenarioFlags
	models                   modelFlags
	json, write, interactive bool
}

func newDraftCommand() *cobra.Command {
	var c draftCommand
	cmd := &cobra.Command{
		Use:   "draft [PATH…]",
		Short: "Propose MUST NOT items from what a model says without the skill",
		Long: `Runs each scenario's baseline, and has the judge list what the answer recommends
against the skill. Each proposal rests on a verified quote. A scenario needs only
its prompt. No file changes unless you accept a proposal.

` + modelsHelp,
		Example: "  skilltck draft --model claude:sonnet --trials 3 --interactive tests/test-deploy.md",
		RunE:    c.run,
	}
	c.scenarios.register(cmd)
	c.models.register(cmd)
	cmd.Flags().BoolVar(&c.json, "json", false, "print the proposals and the answers as JSON")
	cmd.Flags().BoolVarP(&c.interactive, "interactive", "i", false, "ask of each proposal whether to add it to its file")
	cmd.Flags().BoolVar(&c.write, "write", false, "add every proposal to its file")
	cmd.MarkFlagsMutuallyExclusive("interactive", "write")
	cmd.MarkFlagsMutuallyExclusive("interactive", "json")
	return cmd
}

func (c *draftCommand) run(cmd *cobra.Command, paths []string) error {
	suite, err := c.scenarios.load(paths)
	if err != nil {
		return err
	}
	if c.models.model == "" {
		return errors.New("give --model (" + modelForms + ")")
	}
	opts, done, err := c.models.connected(cmd)
	if err != nil {
		return err
	}
	logFaults(cmd, suite.Warnings)
	ctx, stop := interruptible(cmd)
	drafts, stopped := judge.Draft(ctx, suite, opts)
	stop() // from here on, Ctrl-C at a question ends the program
	if done(); drafts == nil {
		return stopped
	}
	warnStopped(cmd, stopped, drafts.Stopped)
	if err := c.offer(cmd, drafts); err != nil {
		return err
	}
	answered := false
	for _, d := range drafts.Scenarios {
		if len(d.Errors) > 0 || d.NotRun != nil && d.NotRun.Reason.Fault() {
			return errNoResult
		}
		answered = answered || len(d.Responses) > 0
	}
	if !answered {
		return errors.New("no scenario could be run")
	}
	return nil
}

// offer shows the proposals, and adds those that are accepted.
func (c *draftCommand) offer(cmd *cobra.Command, drafts *judge.Drafts) error {
	var errs []error
	out, log, answers := cmd.OutOrStdout(), cmd.ErrOrStderr(), bufio.NewScanner(cmd.InOrStdin())
	if c.json {
		errs, out = append(errs, printJSON(out, drafts)), io.Discard
	}
	proposed, added := 0, 0
	behaviour.Drafts(out, drafts, func(d *judge.Drafted, p judge.Proposal) {
		proposed++
		if c.interactive {
			fmt.Fprint(log, "    Add it? [y/N] ")
		}
		if c.interactive && answers.Scan() && strings.HasPrefix(strings.ToLower(strings.TrimSpace(answers.Text())), "y") {
			if err := d.Accept(p); err != nil {
				errs = append(errs, err)
			} else {
				added++
			}
		}
	})
	if c.write {
		var err error
		added, err = drafts.AcceptAll()
		errs = append(errs, err)
	}
	if c.write || c.interactive {
		fmt.Fprintf(log, "Added %d of %s.\n", added, plain.Count(proposed, "proposal"))
	} else if proposed > 0 {
		fmt.Fprintln(out, `Paste those that you agree with under "## MUST NOT Contain", or use --interactive or --write.`)
	}
	return errors.Join(errs...)
}
