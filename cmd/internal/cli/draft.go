package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

type draftCommand struct {
	scenarios                          scenarioFlags
	models                             modelFlags
	episodes                           episodeFlags
	json, write, interactive, triggers bool
	skill                              string // the one for which whole scenarios are drafted, if any
}

func newDraftCommand() *cobra.Command {
	var c draftCommand
	cmd := &cobra.Command{
		Use:   "draft [SKILL | PATH…]",
		Short: "Propose scenarios for a skill, MUST NOT items for its tests, or trigger queries",
		Long: `For a SKILL folder with no tests, the model proposes a scenario for each section.
Each is tried, and kept only if it fails without the skill and passes with it. With
--agent, scenarios check what the agent does, and have the world that they need.

For tests, runs each baseline, and has the judge list what the answer recommends
against the skill, with a verified quote. No file changes unless you accept a proposal.

With --triggers, the model instead proposes queries for each skill under PATH:
requests that should trigger it, and near misses from the skills beside it.

` + modelsHelp,
		Example: `  skilltck draft --model claude:sonnet --max-cost 1 --write skills/deploy
  skilltck draft --model claude:sonnet --trials 3 --interactive tests/test-deploy.md
  skilltck draft --model claude:sonnet --triggers --write skills/deploy`,
		RunE: c.run,
	}
	c.scenarios.register(cmd)
	c.models.register(cmd)
	c.episodes.register(cmd)
	cmd.Flags().BoolVar(&c.triggers, "triggers", false, "propose trigger queries for each skill, from its description and its neighbours")
	cmd.MarkFlagsMutuallyExclusive("triggers", "agent")
	cmd.Flags().BoolVar(&c.json, "json", false, "print the proposals and the answers as JSON")
	cmd.Flags().BoolVarP(&c.interactive, "interactive", "i", false, "ask of each proposal whether to add it to its file")
	cmd.Flags().BoolVar(&c.write, "write", false, "add every proposal to its file")
	cmd.MarkFlagsMutuallyExclusive("interactive", "write")
	cmd.MarkFlagsMutuallyExclusive("interactive", "json")
	return cmd
}

func (c *draftCommand) run(cmd *cobra.Command, paths []string) error {
	if err := c.episodes.apply(cmd, &c.scenarios.options, &c.models.options); err != nil {
		return err
	}
	propose, err := c.prepare(cmd, paths)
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
	ctx, stop := interruptible(cmd)
	drafts, stopped := propose(ctx, opts)
	stop() // from here on, Ctrl-C at a question ends the program
	if done(); drafts == nil {
		return stopped
	}
	warnStopped(cmd, stopped, drafts.Stopped)
	if err := c.offer(cmd, drafts); err != nil {
		return err
	}
	if stopped != nil {
		return errNoResult
	}
	answered := c.skill != ""
	for _, d := range drafts.Scenarios {
		if len(d.Errors) > 0 || d.NotRun != nil && d.NotRun.Reason.Fault() && c.skill == "" {
			return errNoResult
		}
		answered = answered || len(d.Responses) > 0 || c.triggers
	}
	if !answered {
		return errors.New("no scenario could be run")
	}
	return nil
}

// prepare reads what is to be drafted for, and returns the call that does it.
func (c *draftCommand) prepare(cmd *cobra.Command, paths []string) (func(context.Context, judge.Options) (*judge.Drafts, error), error) {
	if c.triggers {
		from := c.scenarios.options
		var runErr, excludeErr error
		from.Run, runErr = anyPattern("--run", c.scenarios.run)
		from.Exclude, excludeErr = anyPattern("--exclude", c.scenarios.exclude)
		if len(paths) == 0 {
			paths = []string{"."}
		}
		return func(ctx context.Context, opts judge.Options) (*judge.Drafts, error) {
			return judge.DraftTriggers(ctx, paths, from, opts)
		}, cmp.Or(runErr, excludeErr)
	}
	if c.skill = c.untestedSkill(paths); c.skill != "" {
		if len(paths) > 1 {
			return nil, fmt.Errorf("%s has no tests, and scenarios are drafted for one skill at a time: name it alone", c.skill)
		}
		return func(ctx context.Context, opts judge.Options) (*judge.Drafts, error) {
			return judge.DraftScenarios(ctx, c.skill, c.scenarios.options, opts)
		}, nil
	}
	suite, err := c.scenarios.load(paths)
	if err != nil {
		return nil, err
	}
	logFaults(cmd, suite.Warnings)
	return func(ctx context.Context, opts judge.Options) (*judge.Drafts, error) {
		return judge.Draft(ctx, suite, opts)
	}, nil
}

// untestedSkill returns the first path that is a skill with no more than forms and trigger queries, or "".
func (c *draftCommand) untestedSkill(paths []string) string {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	isWritten := func(s scenario.Scenario) bool {
		return s.Trigger == nil && (s.NotRun == nil || s.NotRun.Reason != scenario.ToDo)
	}
	for _, path := range paths {
		if !isSkill(path) {
			continue
		}
		suite, err := judge.Load([]string{path}, judge.LoadOptions{Skip: c.scenarios.options.Skip})
		if err == nil && !slices.ContainsFunc(suite.Scenarios, isWritten) {
			return path
		}
	}
	return ""
}

func isSkill(path string) bool {
	_, err := os.Stat(filepath.Join(path, skillmd.FileName))
	return err == nil || filepath.Base(path) == skillmd.FileName
}

// offer shows the proposals, and adds those that are accepted.
func (c *draftCommand) offer(cmd *cobra.Command, drafts *judge.Drafts) error {
	var errs []error
	out, log, answers := cmd.OutOrStdout(), cmd.ErrOrStderr(), bufio.NewScanner(cmd.InOrStdin())
	if c.json {
		errs, out = append(errs, printJSON(out, drafts)), io.Discard
	}
	proposed, added := 0, 0
	show, lists := behaviour.Drafts, `"## MUST NOT Contain"`
	if c.triggers {
		show, lists = behaviour.TriggerDrafts, "those headings in a test"
	}
	if c.skill != "" {
		show = behaviour.ScenarioDrafts
	}
	show(out, drafts, func(d *judge.Drafted, p scenario.Proposal) {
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
	switch asked := c.write || c.interactive; {
	case c.skill != "" && added > 0:
		run := []string{"skilltck", "test", "--model", c.models.model, c.skill}
		if agent := c.models.options.Agent; agent != "" {
			run = append(run, "--agent", agent)
		}
		fmt.Fprintf(log, "Wrote %s. Read them, then run: %s\n", plain.Count(added, "scenario"), plain.Line(proc.Join(run...)))
	case c.skill != "" && proposed > 0 && !asked:
		fmt.Fprintln(out, "Nothing was written: use --interactive or --write.")
	case asked:
		fmt.Fprintf(log, "Added %d of %s.\n", added, plain.Count(proposed, "proposal"))
	case proposed > 0:
		fmt.Fprintf(out, "Paste those that you agree with under %s, or use --interactive or --write.\n", lists)
	}
	return errors.Join(errs...)
}
