package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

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

// parse fills in the options' patterns, and returns the paths or else the working folder.
func (f *scenarioFlags) parse(paths []string) ([]string, error) {
	var runErr, excludeErr error
	f.options.Run, runErr = anyPattern("--run", f.run)
	f.options.Exclude, excludeErr = anyPattern("--exclude", f.exclude)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return paths, cmp.Or(runErr, excludeErr)
}

func (f *scenarioFlags) load(paths []string) (*judge.Suite, error) {
	paths, err := f.parse(paths)
	if err != nil {
		return nil, err
	}
	suite, err := judge.Load(paths, f.options)
	if err == nil && len(suite.Scenarios)+len(suite.Warnings) == 0 && suite.Changed == "" {
		if suite.Filtered {
			return nil, errors.New("--run and --exclude leave no scenario; --dry-run without them lists the ids")
		}
		return nil, fmt.Errorf("there is no test-*.md or evals.json in %s; skilltck draft SKILL writes some",
			strings.Join(paths, ", "))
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

// keepFailed leaves in a suite the scenarios that kept a saved report from passing, and reports whether it had any.
func keepFailed(suite *judge.Suite, path string) (bool, error) {
	report, err := judge.ReadReport(path)
	if err != nil {
		return false, err
	}
	failed := map[string]bool{}
	for _, result := range report.Results() {
		standing := judge.Gate{}.Standing(result)
		if standing != judge.StandingPassed && standing != judge.StandingSkipped {
			failed[result.ID] = true
		}
	}
	suite.Filtered = true
	suite.Scenarios = slices.DeleteFunc(suite.Scenarios, func(sc scenario.Scenario) bool { return !failed[sc.ID] })
	if len(failed) > 0 && len(suite.Scenarios) == 0 {
		err = fmt.Errorf("none of the scenarios that failed in %s is here; give the paths of that run", path)
	}
	return len(failed) > 0, err
}

// episodeFlags choose the agent that test and draft run scenarios in.
type episodeFlags struct {
	agentFlags
	maxTurns int
	activate bool
	keep     string
}

func (f *episodeFlags) register(cmd *cobra.Command) {
	f.add(cmd, "run each arm with tools, in this `AGENT`: builtin, a preset's name, or a preset file")
	cmd.Flags().IntVar(&f.maxTurns, "max-turns", 30, "end an agent's episode after `N` replies of the model")
	cmd.Flags().BoolVar(&f.activate, "activate", false, "load the skill before the agent's first turn")
	cmd.Flags().StringVar(&f.keep, "keep", "", "write the workspace of each of the agent's runs below `DIR`")
}

// apply checks the flags, and sets the options that they stand for.
func (f *episodeFlags) apply(cmd *cobra.Command, load *judge.LoadOptions, opts *judge.Options) error {
	names := agent.SplitNames(f.names)
	switch {
	case len(names) > 1 || slices.Contains(names, agent.All):
		return errors.New("--agent takes one agent here: save each run with --json, and set them side by side with skilltck matrix")
	case f.maxTurns < 1:
		return errors.New("--max-turns must be above 0")
	case len(names) == 0 && f.names != nil:
		return errors.New("--agent needs a name, such as builtin; skilltck agents lists the others")
	case len(names) == 0 && (f.activate || f.keep != ""):
		return errors.New("--activate and --keep need --agent, such as --agent builtin")
	case len(names) == 0:
		return nil
	}
	load.Agent, opts.Agent, opts.Keep = true, names[0], f.keep
	opts.Activate, opts.Sandbox, opts.AllowNetwork = f.activate, f.options.Mode, f.options.AllowNetwork
	if cmd.Flags().Changed("max-turns") {
		opts.MaxTurns = f.maxTurns
	}
	return nil
}
