package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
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
	flags := cmd.Flags()
	flags.StringVar(&c.scenarios.options.BaselineSkill, "baseline-skill", "", "put this earlier version of the skill in the baseline arm (`PATH`)")
	flags.StringVar(&c.scenarios.options.BaselineRef, "baseline-ref", "", "put each skill's folder as it is at this git `REF` in the baseline arm")
	flags.StringVar(&c.scenarios.options.Changed, "changed", "", "run only the scenarios whose skill, file or inputs differ from this git `REF`")
	flags.StringVar(&c.scenarios.options.Against, "against", "", "run what changed since the merge base with this git `REF`, and fail only on what that broke")
	flags.StringVar(&c.failed, "failed", "", "run only what failed in this `REPORT`, saved with --json")
	flags.Lookup("trials").Usage = "run each arm `N` times (default: as often as each verdict needs)"
	flags.StringVar(&c.arm, "arm", "", "run only this `ARM`: baseline or green")
	flags.StringVar(&c.shard, "shard", "", "run part `i/n` of the scenarios, for skilltck merge")
	flags.BoolVar(&c.models.options.Ablate, "ablate", false, "also run GREEN without each section of SKILL.md, to see which the scenarios need")
	flags.BoolVar(&c.dryRun, "dry-run", false, "list the scenarios, estimate the calls and tokens, and warn of common mistakes")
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
	c.models.options.Shard, err = parseShard(c.shard)
	if err != nil {
		return err
	}
	var suite *judge.Suite
	if c.example {
		var remove func()
		suite, remove, err = c.loadExample(cmd, paths)
		defer remove()
	} else {
		suite, err = c.scenarios.load(paths)
	}
	if err != nil {
		return err
	}
	defer suite.Close()
	if c.failed != "" {
		err = keepFailed(suite, c.failed)
	}
	if errors.Is(err, errNothingFailed) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing to run: nothing failed in", plain.Line(c.failed))
		return nil
	}
	if err != nil {
		return err
	}
	return c.runSuite(cmd, suite)
}

func (c *testCommand) runSuite(cmd *cobra.Command, suite *judge.Suite) error {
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
	opts, done, err := c.models.connected(cmd)
	if err != nil {
		return err
	}
	// These are told before anything is paid for.
	for _, planned := range plan.Scenarios {
		if planned.NotRun != nil && planned.NotRun.Reason.Fault() && plan.Calls > 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(fmt.Sprintf("%s:%d: will not run: %s", planned.File, planned.Line, planned.NotRun.Detail)))
		}
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, stopped := judge.Run(ctx, suite, opts)
	done()
	if report == nil {
		return stopped
	}
	warnStopped(cmd, stopped, report.Stopped)
	return c.verdicts.report(cmd, report)
}

// planned gives the options of the plan. For a dry run it has the recordings,
// which need no key.
func (c *testCommand) planned(cmd *cobra.Command) (judge.Options, error) {
	if _, err := os.Stat(c.models.cache); !c.dryRun || err != nil || c.models.model == "" {
		return c.models.named(cmd)
	}
	opts, _, err := c.models.connected(cmd)
	if err != nil {
		c.models.replay = true
		opts, _, err = c.models.connected(cmd)
	}
	return opts, err
}

// warnStopped tells why a run ended early, on stderr, where --json does not hide it.
func warnStopped(cmd *cobra.Command, cause error, why string) {
	if errors.Is(cause, judge.ErrBudget) {
		flag := "--max-calls"
		if errors.Is(cause, judge.ErrCost) {
			flag = "--max-cost"
		}
		why += " (" + flag + "); with --cache, another run goes on from here"
	}
	if cause != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "skilltck: stopped:", plain.Line(why))
	}
}

func parseShard(text string) (judge.Shard, error) {
	if text == "" {
		return judge.Shard{}, nil
	}
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return judge.Shard{}, fmt.Errorf("--shard %q is not i/n with i from 1 to n, such as 2/3", text)
	}
	return judge.Shard{Index: index, Count: count}, nil
}

// scenarioFlags choose scenarios and their skills.
type scenarioFlags struct {
	options      judge.LoadOptions
	run, exclude []string
}

func (f *scenarioFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.options.Skill, "skill", "", "test the skill at this `PATH` in every scenario")
	flags.StringSliceVar(&f.options.Include, "include", nil, "send these files, folders or `PATTERNS` of the skill's folder with it")
	flags.StringArrayVar(&f.run, "run", nil, "only scenarios whose id, title or file matches this `REGEXP`")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out scenarios whose id, title or file matches this `REGEXP`")
}

func (f *scenarioFlags) load(paths []string) (*judge.Suite, error) {
	var runErr, excludeErr error
	f.options.Run, runErr = anyPattern("--run", f.run)
	f.options.Exclude, excludeErr = anyPattern("--exclude", f.exclude)
	if err := cmp.Or(runErr, excludeErr); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	suite, err := judge.Load(paths, f.options)
	if err == nil && len(suite.Scenarios)+len(suite.Warnings) == 0 && suite.Changed == "" {
		if suite.Filtered {
			return nil, errors.New("--run and --exclude leave no scenario; --dry-run without them lists the ids")
		}
		return nil, fmt.Errorf("there is no test-*.md or evals.json in %s; skilltck draft SKILL writes some", strings.Join(paths, ", "))
	}
	return suite, err
}

// anyPattern joins a flag's patterns into one that ignores letter case.
func anyPattern(flag string, patterns []string) (*regexp.Regexp, error) {
	if patterns == nil {
		return nil, nil
	}
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return regexp.Compile("(?i:" + strings.Join(patterns, ")|(?i:") + ")")
}
