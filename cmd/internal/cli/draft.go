package cli

import (
	"bufio"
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
}

func newDraftCommand() *cobra.Command {
	var c draftCommand
	cmd := &cobra.Command{
		Use:   "draft [SKILL | PATH…]",
		Short: "Propose scenarios for a skill that has none, MUST NOT items, or trigger queries",
		Long: `For a SKILL folder with no tests, the model proposes a scenario for each section.
Each is tried, and kept only if it fails without the skill and passes with it. With
--agent, scenarios check what the agent does, and have the world that they need.

For each test that exists, runs the baseline, and has the judge list what the answer
recommends against the skill, with a verified quote. No file changes unless you accept
a proposal.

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
	paths, err := c.scenarios.parse(paths)
	if err != nil {
		return err
	}
	from := c.scenarios.options
	var suite *judge.Suite // nil for a skill that has no tests
	if !c.triggers {
		if suite, err = c.load(cmd, paths); err != nil {
			return err
		}
	}
	if c.models.model == "" {
		return errors.New("give --model (" + modelForms + ")")
	}
	drafts, err := callModels(cmd, &c.models, func(ctx context.Context, opts judge.Options) (*judge.Drafts, error) {
		switch {
		case c.triggers:
			return judge.DraftTriggers(ctx, paths, from, opts)
		case suite == nil:
			return judge.DraftScenarios(ctx, paths[0], from, opts)
		}
		return judge.Draft(ctx, suite, opts)
	})
	if err == nil {
		err = c.offer(cmd, drafts, paths[0])
	}
	faulty := func(d judge.Drafted) bool {
		return len(d.Errors) > 0 || !d.Proposed && d.NotRun != nil && d.NotRun.Reason.Fault()
	}
	switch {
	case err != nil:
		return err
	case drafts.Stopped != "" || slices.ContainsFunc(drafts.Scenarios, faulty):
		return errNoResult
	case drafts.Calls == 0:
		return errors.New("no scenario could be run")
	}
	return nil
}

// load reads the tests. It returns none for a skill that has only forms and trigger queries.
func (c *draftCommand) load(cmd *cobra.Command, paths []string) (*judge.Suite, error) {
	isWritten := func(s scenario.Scenario) bool {
		return s.Trigger == nil && (s.NotRun == nil || s.NotRun.Reason != scenario.ToDo)
	}
	for _, path := range paths {
		if !isSkill(path) {
			continue
		}
		suite, err := judge.Load([]string{path}, judge.LoadOptions{})
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(suite.Scenarios, isWritten):
		case len(paths) > 1:
			return nil, fmt.Errorf("%s has no tests, and scenarios are drafted for one whole skill: name it alone", path)
		default:
			logFaults(cmd, suite.Warnings)
			return nil, nil
		}
	}
	suite, err := c.scenarios.load(paths)
	if err == nil {
		logFaults(cmd, suite.Warnings)
	}
	return suite, err
}

func isSkill(path string) bool {
	_, err := os.Stat(filepath.Join(path, skillmd.FileName))
	return err == nil || filepath.Base(path) == skillmd.FileName
}

// offer shows the proposals, and adds those that are accepted.
func (c *draftCommand) offer(cmd *cobra.Command, drafts *judge.Drafts, path string) (err error) {
	out, log, answers := cmd.OutOrStdout(), cmd.ErrOrStderr(), bufio.NewScanner(cmd.InOrStdin())
	if c.json {
		err, out = printJSON(out, drafts), io.Discard
	}
	proposed, whole, added := 0, 0, 0
	behaviour.Drafts(out, drafts, func(d *judge.Drafted, p scenario.Proposal) {
		proposed++
		if p.Whole {
			whole++
		}
		if !c.interactive {
			return
		}
		fmt.Fprint(log, "    Add it? [y/N] ")
		if answers.Scan() && strings.HasPrefix(strings.ToLower(strings.TrimSpace(answers.Text())), "y") {
			failure := d.Accept(p)
			if err = errors.Join(err, failure); failure == nil {
				added++
			}
		}
	})
	if c.write {
		n, failure := drafts.AcceptAll()
		added, err = n, errors.Join(err, failure)
	}
	switch {
	case added > 0 && whole == proposed:
		run := []string{"skilltck", "test", "--model", c.models.model, path}
		if agent := c.models.options.Agent; agent != "" {
			run = append(run, "--agent", agent)
		}
		fmt.Fprintf(log, "Wrote %s. Read them, then run: %s\n", plain.Count(added, "scenario"), plain.Line(proc.Join(run...)))
	case c.write || c.interactive:
		fmt.Fprintf(log, "Added %d of %s.\n", added, plain.Count(proposed, "proposal"))
	case proposed > 0:
		fmt.Fprintln(out, "Nothing was written: paste what you agree with, or use --interactive or --write.")
	}
	return err
}
