package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

type testCommand struct {
	scenarios          scenarioFlags
	models             modelFlags
	verdicts           verdictFlags
	episodes           episodeFlags
	arm, shard, failed string
	dryRun, example    bool
}

func newTestCommand() *cobra.Command {
	var c testCommand
	cmd := &cobra.Command{
		Use:   "test [PATH…]",
		Short: "Answer prompts without and with a skill, and have a judge check both",
		Long: `Runs the scenarios in test-*.md and evals.json files (by default all under the
current folder). Each prompt is answered without the skill (baseline) and with
it (GREEN). A separate judge checks each answer against the scenario's MUST and
MUST NOT items, and its quotes are verified. Models vary, so GREEN runs again
until its passes or its failures lead clearly.

In a pull request, --against runs only what changed, and fails only for what the
edit is shown to have broken, or a new scenario that fails.

With --agent, each arm is an episode with tools and files in a sandbox, and what
the agent did is checked too. That also runs trigger queries, and the case
folders of "claude plugin eval".

` + modelsHelp + `

Exit 1 if a GREEN is FAIL or PARTIAL. Otherwise exit 2 on an ERROR, a scenario
that needs mending (such as a skill not found), or a run that graded nothing.`,
		Example: `  skilltck test --example
  skilltck test --example --agent builtin
  skilltck test --dry-run tests
  skilltck test --model anthropic:claude-sonnet-5-5 --trials 5 --cache recordings tests
  skilltck test --model anthropic:claude-sonnet-5-5 --against origin/main --markdown summary.md
  skilltck test --agent claude --model anthropic:claude-sonnet-5-5 skills/deploy
  skilltck test --model openai:qwen3 --base-url http://localhost:11434/v1 skills/deploy/evals`,
		PreRunE: applyDefaults(&c.scenarios.options.Skip),
		RunE:    c.run,
	}
	c.scenarios.register(cmd)
	c.models.register(cmd)
	c.models.registerMethod(cmd, "per-item for openai: behind --base-url, otherwise checklist")
	c.verdicts.register(cmd)
	c.episodes.register(cmd)
	flags, load := cmd.Flags(), &c.scenarios.options
	flags.StringVar(&load.BaselineSkill, "baseline-skill", "",
		"put this earlier version of the skill in the baseline arm (`PATH`)")
	flags.StringVar(&load.BaselineRef, "baseline-ref", "",
		"put each skill's folder as it is at this git `REF` in the baseline arm")
	flags.StringVar(&load.Changed, "changed", "",
		"run only the scenarios whose skill, file or inputs differ from this git `REF`")
	flags.StringVar(&load.Against, "against", "",
		"run what changed since the merge base with this git `REF`, and fail only on what that broke")
	flags.StringVar(&c.failed, "failed", "", "run only what failed in this `REPORT`, saved with --json")
	flags.Lookup("trials").Usage = "run each arm `N` times (default: as often as each verdict needs)"
	flags.StringVar(&c.arm, "arm", "", "run only this `ARM`: baseline or green")
	flags.StringVar(&c.shard, "shard", "", "run part `i/n` of the scenarios, for skilltck merge")
	flags.BoolVar(&c.models.options.Ablate, "ablate", false,
		"also run GREEN without each section of SKILL.md, to see which the scenarios need")
	flags.BoolVar(&c.dryRun, "dry-run", false,
		"list the scenarios, estimate the calls and tokens, and warn of common mistakes")
	flags.BoolVar(&c.example, "example", false, "run the built-in example; without --model, from its recordings")
	for _, name := range []string{"record", "junit", "html", "markdown", "update-known-failures"} {
		cmd.MarkFlagsMutuallyExclusive("dry-run", name)
	}
	for _, name := range []string{"record", "changed", "baseline-ref", "against"} {
		cmd.MarkFlagsMutuallyExclusive("example", name)
	}
	for _, name := range []string{"changed", "baseline-ref", "baseline-skill", "arm"} {
		cmd.MarkFlagsMutuallyExclusive("against", name)
	}
	cmd.MarkFlagsMutuallyExclusive("baseline-skill", "baseline-ref")
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, paths []string) error {
	err := cmp.Or(c.verdicts.prepare(cmd), c.episodes.apply(cmd, &c.scenarios.options, &c.models.options))
	if err != nil {
		return err
	}
	file, err := settings(cmd)
	if err != nil {
		return err
	}
	for _, name := range []string{"changed", "baseline-ref", "against"} {
		// An empty ref is most often a variable that is not set, unless it switches off the file's.
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" && !file.Sets(cmd.Name(), name) {
			return fmt.Errorf("--%s needs a git ref, such as origin/main", name)
		}
	}
	c.models.options.KnownFailures = c.verdicts.gate.KnownFailures
	c.models.options.Arm = scenario.Arm(strings.ToLower(c.arm))
	if shard := &c.models.options.Shard; c.shard != "" {
		i, n, _ := strings.Cut(c.shard, "/")
		shard.Index, _ = strconv.Atoi(i) // what is no number reads as 0
		shard.Count, _ = strconv.Atoi(n)
		if shard.Index < 1 || shard.Index > shard.Count {
			return fmt.Errorf("--shard %q is not i/n with i from 1 to n, such as 2/3", c.shard)
		}
	}
	if c.example {
		return c.runExample(cmd, paths)
	}
	suite, err := c.scenarios.load(paths)
	if err != nil {
		return err
	}
	defer suite.Close()
	return c.runSuite(cmd, suite)
}

func (c *testCommand) runSuite(cmd *cobra.Command, suite *judge.Suite) error {
	if c.failed != "" {
		if some, err := keepFailed(suite, c.failed); err != nil {
			return fmt.Errorf("--failed: %w", err)
		} else if !some {
			fmt.Fprintln(cmd.ErrOrStderr(), "Nothing to run: nothing failed in", plain.Line(c.failed))
			return nil
		}
	}
	opts, err := c.planned(cmd)
	if err != nil {
		return err
	}
	plan, err := judge.Plan(suite, opts)
	switch {
	case err != nil:
		return err
	case c.dryRun:
		return c.verdicts.report(cmd, plan)
	case plan.Changed != "" && plan.Calls == 0: // nothing needs a model, or a key
		plan.DryRun, plan.Forecast = false, nil
		return c.verdicts.report(cmd, plan)
	case c.models.model == "":
		return errors.New("give --model (" + modelForms + "), or try --dry-run or --example")
	}
	report, err := callModels(cmd, &c.models, func(ctx context.Context, opts judge.Options) (*judge.Report, error) {
		// These are told before anything is paid for.
		for _, s := range plan.Scenarios {
			if s.NotRun != nil && s.NotRun.Reason.Fault() && plan.Calls > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(fmt.Sprintf("%s:%d: will not run: %s", s.File, s.Line, s.NotRun.Detail)))
			}
		}
		return judge.Run(ctx, suite, opts)
	})
	if err != nil {
		return err
	}
	return c.verdicts.report(cmd, report)
}

// planned gives the options of the plan. For a dry run it has the recordings,
// which need no key.
func (c *testCommand) planned(cmd *cobra.Command) (judge.Options, error) {
	if _, err := os.Stat(c.models.cache); !c.dryRun || err != nil || c.models.model == "" {
		return c.models.named(cmd)
	}
	if opts, err := c.models.connected(cmd); err == nil {
		return opts, nil
	}
	c.models.replay = true
	return c.models.connected(cmd)
}

// runExample unpacks and runs the built-in example. Its files are named as in the checkout.
func (c *testCommand) runExample(cmd *cobra.Command, paths []string) error {
	if len(paths) > 0 {
		return errors.New("--example takes no PATH")
	}
	example := examples.Behaviour
	if c.scenarios.options.Agent {
		example = examples.Agent
	}
	dir, remove, err := scratch.Dir("skilltck-example-")
	if err != nil {
		return err
	}
	defer remove()
	if err := example.CopyTo(dir); err != nil {
		return err
	}
	suite, err := c.scenarios.load([]string{dir})
	if err != nil {
		return err
	}
	for i := range suite.Scenarios {
		for _, path := range []*string{&suite.Scenarios[i].File, &suite.Scenarios[i].Path} {
			*path = filepath.ToSlash(strings.Replace(*path, dir, "examples/"+example.Folder, 1))
		}
	}
	if m := &c.models; m.model == "" {
		m.model, m.cache, m.replay = example.Model, filepath.Join(dir, "recordings"), true
		m.options.MaxTokens, m.options.MaxTurns = example.MaxTokens, cmp.Or(m.options.MaxTurns, example.MaxTurns)
		if !cmd.Flags().Changed("trials") {
			m.options.Trials = example.Trials
		}
		// The recorded judge makes mistakes that would mislead a newcomer: see docs/evidence.md.
		if m.judge == "" {
			const label = "scripted (no model: it looks for each item's code span)"
			m.scriptedJudge = &judge.Model{Client: &judgetest.Client{}, Label: label}
		}
	}
	return c.runSuite(cmd, suite)
}
