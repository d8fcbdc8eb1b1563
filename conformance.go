// Package conformance certifies an implementation of agent skills against the
// kit's Gherkin features.
//
// An implementation offers the interfaces of package contract, one for each
// profile that it claims. In a Go test, that is all it takes:
//
//	func TestConformance(t *testing.T) { conformance.Test(t, myLoader{}) }
//
// [Run] gives the same results as a [Report]. For an implementation in another
// process, pass it an adapter.Client, and for a whole agent, a [Preset].
//
// Scenarios run side by side, each in a fresh temporary folder. A scenario
// passes only if every one of its steps ran and passed. A wrong answer is
// [Failed]; a returned error, a panic, a timeout or an undefined step is
// [Error]; and a check of something that the implementation does not show, such
// as a body, is [Unobserved]. A profile is conformant when each of its must
// scenarios passed or is unobserved, none of its scenarios ended in an error, and
// the run was neither filtered nor custom.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/blackbox"
	"github.com/skilltck/conformance/steps/suite"
)

// DefaultTimeout is the time that one scenario may take.
const DefaultTimeout = 10 * time.Second

// Options configure a run. The zero value runs the whole kit.
type Options struct {
	// Features is a feature file, or a folder of them, to run in place of the
	// kit's own. Such a run certifies nothing.
	Features string

	// Steps adds steps and hooks of your own for Features to use beside the kit's, as
	// a godog suite's ScenarioInitializer does. steps.From gives them what was loaded
	// and sent. An error of such a step is a wrong answer, and a panic is an Error.
	Steps func(*godog.ScenarioContext)

	// Profiles limits the run to these profiles, which must be claimed.
	Profiles []contract.Profile

	// IDs limits the run to the scenarios that match one of these: an id, an
	// outline's id, or a pattern with * and ?. Such a run certifies nothing.
	IDs []string

	// Name limits the run to the scenarios whose name matches this regular
	// expression, in any letter case. Such a run certifies nothing.
	Name string

	// KnownFailures are the ids of scenarios that are expected to fail. They
	// still run. One that passes, or names no scenario, fails the run. An id
	// also excuses the scenarios that a later kit split from it.
	KnownFailures []string

	// Strict makes a failed should scenario fail the run, unless it is a known
	// failure. It does not change which profiles are conformant.
	Strict bool

	// Timeout bounds each scenario. The default is DefaultTimeout. For a Preset it
	// bounds each launch, and the default is two minutes.
	Timeout time.Duration

	// Concurrency is how many scenarios run at once. The default is 32, and
	// with Steps, whose state may be shared, 1.
	Concurrency int

	// KeepFixtures leaves the folder of each scenario that did not pass, and
	// names it in the scenario's result.
	KeepFixtures bool

	// Timed, if not nil, is told how long each scenario took, one call at a time.
	// Times are kept out of the Report, so that two runs give equal reports.
	Timed func(id string, took time.Duration)
}

// Run runs the kit against impl. An error means that there are no results: the
// features or options are faulty, impl did not say what it claims, or ctx ended.
func Run(ctx context.Context, impl contract.Implementation, options Options) (*Report, error) {
	if options.Timeout < 0 || options.Concurrency < 0 {
		return nil, fmt.Errorf("the timeout (%v) and the concurrency (%d) cannot be negative",
			options.Timeout, options.Concurrency)
	}
	if options.Steps != nil {
		options.Concurrency = cmp.Or(options.Concurrency, 1)
	}
	launcher, err := launcherOf(ctx, impl, options)
	if err != nil {
		return nil, err
	}
	if launcher != nil {
		impl, options = launcher.Start(), options.forLaunches()
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Concurrency = cmp.Or(options.Concurrency, 32)
	all, selected, err := options.load()
	if err != nil {
		return nil, err
	}
	info, err := guard.Within(ctx, options.Timeout, impl.Info)
	if err != nil {
		return nil, fmt.Errorf("cannot learn what the implementation claims: %w", err)
	}

	report := &Report{
		Version:        reportVersion,
		Kit:            Kit{Version: version.Number, Digest: all.Digest},
		Implementation: Implementation{Name: info.Name, Version: info.Version},
		Selection:      Selection{options.Features, options.Profiles, options.IDs, options.Name},
		Certifies:      options.Features == "" && len(options.IDs) == 0 && options.Name == "",
		Strict:         options.Strict,
		Scenarios:      make([]ScenarioResult, len(selected)),
	}
	var runnable []suite.Scenario
	results := map[string]*ScenarioResult{}
	for i, s := range selected {
		result := &report.Scenarios[i]
		*result = ScenarioResult{Scenario: describe(s), Status: Error, Message: "the scenario did not run to its end"}
		results[s.ID] = result
		switch {
		case s.Fault != "":
			result.Message = s.Fault
		case s.Profile != "" && !slices.Contains(info.Profiles, s.Profile):
			result.Status, result.Message = NotClaimed, ""
		default:
			runnable = append(runnable, s)
		}
	}
	if err := execute(ctx, impl, options, runnable, results); err != nil {
		return nil, err
	}
	report.applyKnownFailures(options.KnownFailures, all.Scenarios, results)
	report.nameCauses()
	report.tally(all.Scenarios, info.Profiles)
	troubled := func(s ScenarioResult) bool { return s.Status == Failed || s.Status == Error }
	if launcher != nil && slices.ContainsFunc(report.Scenarios, troubled) {
		report.Notice = launcher.Unpinned()
	}
	return report, nil
}

// Preset is a whole agent to give to [Run] or [Test]: a built-in one by its name, or
// any other by the path of its preset file. It is started as by "skilltck certify
// --agent NAME --sandbox auto", and claims the agent profile.
func Preset(nameOrPath string) contract.Implementation { return preset{nameOrPath, sandbox.Auto} }

// UnconfinedPreset is [Preset] with no sandbox, for a machine that has none.
func UnconfinedPreset(nameOrPath string) contract.Implementation {
	return preset{nameOrPath, sandbox.None}
}

type preset struct{ name, sandbox string }

func (p preset) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: p.name, Profiles: []contract.Profile{contract.ProfileAgent}}, nil
}

// launcherOf returns nil unless impl is a program that has to be launched.
func launcherOf(ctx context.Context, impl contract.Implementation, options Options) (*blackbox.Launcher, error) {
	switch impl := impl.(type) {
	case blackbox.Launcher:
		return &impl, nil
	case preset:
		a, err := agent.Find(ctx, impl.name)
		if err != nil {
			return nil, err
		}
		sb, err := sandbox.New(ctx, sandbox.Options{Mode: impl.sandbox})
		return &blackbox.Launcher{Agent: a, Sandbox: sb, Timeout: options.Timeout}, cmp.Or(agent.Check(ctx, a), err)
	}
	return nil, nil
}

// forLaunches leaves the limits to the launcher, since a scenario may wait long for its launch.
func (o Options) forLaunches() Options {
	o.Timeout = 24 * time.Hour
	if o.Steps == nil {
		o.Concurrency = 256
	}
	if len(o.Profiles) == 0 {
		o.Profiles = []contract.Profile{contract.ProfileAgent}
	}
	return o
}

// load returns the features, and those of their scenarios that the options select.
func (o Options) load() (*suite.Suite, []suite.Scenario, error) {
	if o.Steps != nil && o.Features == "" {
		return nil, nil, errors.New("the options have Steps, but no Features that use them")
	}
	all, err := suite.Load(o.Features, o.Steps != nil)
	if err != nil {
		return nil, nil, err
	}
	selected, err := o.choose(all.Scenarios)
	return all, selected, err
}

// choose wants each part of a selection to match something, so that a typing error never passes.
func (o Options) choose(all []suite.Scenario) ([]suite.Scenario, error) {
	profiles := contract.AllProfiles()
	for _, profile := range o.Profiles {
		if !slices.Contains(profiles, profile) {
			return nil, fmt.Errorf("unknown profile %q; the profiles are %s",
				profile, strings.Join(names(profiles), ", "))
		}
		if !slices.ContainsFunc(all, func(s suite.Scenario) bool { return s.Profile == profile }) {
			return nil, fmt.Errorf("the features have no scenarios of the profile %s", profile)
		}
	}
	ids := slice.Map(all, func(s suite.Scenario) string { return s.ID })
	for _, pattern := range o.IDs {
		if slices.ContainsFunc(ids, func(id string) bool { return suite.MatchID(id, pattern) }) {
			continue
		}
		if nearest, likely := suggest.Nearest(pattern, ids); likely {
			return nil, fmt.Errorf("no scenario has the id %q; did you mean %s?", pattern, nearest)
		}
		return nil, fmt.Errorf("no scenario has the id %q; certify --list shows the ids", pattern)
	}
	name, err := regexp.Compile("(?i)" + o.Name)
	if err != nil {
		return nil, fmt.Errorf("the name %q is not a regular expression: %w", o.Name, err)
	}
	selected := slices.DeleteFunc(slices.Clone(all), func(s suite.Scenario) bool {
		// A scenario with no profile is faulty, and must not vanish with a filter.
		return len(o.Profiles) > 0 && s.Profile != "" && !slices.Contains(o.Profiles, s.Profile) ||
			len(o.IDs) > 0 && !suite.MatchID(s.ID, o.IDs...) ||
			!name.MatchString(s.Name)
	})
	if len(selected) == 0 {
		return nil, errors.New("the selection matches no scenarios; certify --list shows them")
	}
	rank := func(s suite.Scenario) int { return slices.Index(profiles, s.Profile) }
	slices.SortStableFunc(selected, func(a, b suite.Scenario) int { return rank(a) - rank(b) })
	return selected, nil
}

func names(profiles []contract.Profile) []string {
	return slice.Map(profiles, func(profile contract.Profile) string { return string(profile) })
}

// List returns the scenarios that Run would report on, without running them.
func List(options Options) ([]Scenario, error) {
	_, selected, err := options.load()
	return slice.Map(selected, describe), err
}

func describe(s suite.Scenario) Scenario {
	return Scenario{s.ID, s.Profile, s.Name, Level(s.Level), s.Requirement, s.File, s.Line}
}
