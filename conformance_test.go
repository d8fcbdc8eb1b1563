package conformance

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// loader claims the loading profile, and answers as its function does.
type loader func(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error)

func (loader) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "fake", Version: "1", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

func (l loader) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return l(ctx, req)
}

func always(names ...string) loader {
	return func(context.Context, contract.LoadRequest) (result contract.LoadResult, _ error) {
		for _, name := range names {
			result.Skills = append(result.Skills, contract.Skill{Name: name})
		}
		return result, nil
	}
}

func featureFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "own.feature")
	require.NoError(t, os.WriteFile(path, []byte("Feature: Own\n"+text), 0o644))
	return path
}

func run(t *testing.T, impl contract.Implementation, options Options) *Report {
	t.Helper()
	report, err := Run(t.Context(), impl, options)
	require.NoError(t, err)
	return report
}

func statuses(r *Report) map[string]Status {
	all := map[string]Status{}
	for _, s := range r.Scenarios {
		all[s.ID] = s.Status
	}
	return all
}

// threeScenarios want the skill "a" (must), "b" (must) and "c" (should).
const threeScenarios = `
  @id:x.must
  Scenario Outline: Finds <case>
    Given a valid skill "<case>"
    When the skills are loaded
    Then the skill "<case>" is loaded
    Examples:
      | case |
      | a    |
      | b    |
  @id:x.should @should
  Scenario: Would find c
    When the skills are loaded
    Then the skill "c" is loaded
`

const expectsNothing = `
  Scenario: Nothing
    When the skills are loaded
    Then the skill "a" is not loaded
`

func TestReferenceIsConformant(t *testing.T) {
	report := run(t, reference.Implementation{}, Options{})
	for _, s := range report.Scenarios {
		assert.Equal(t, Passed, s.Status, "%s\n%s", s.ID, s.Explain())
	}
	require.Len(t, report.Profiles, len(contract.AllProfiles()))
	for _, p := range report.Profiles {
		assert.True(t, p.Conformant, p.Name)
		assert.Equal(t, p.Total, p.Passed, p.Name)
	}
	assert.Zero(t, report.ExitCode())
}

func TestExitCodes(t *testing.T) {
	features := featureFile(t, threeScenarios)
	for reason, c := range map[string]struct {
		impl  loader
		known []string
		code  int
		stale []StaleFailure
	}{
		"a failed should is only reported": {impl: always("a", "b")},
		"a failed must fails the run":      {impl: always("a"), code: 1},
		"a known failure keeps CI green":   {impl: always("a"), known: []string{"x.must.b", "x.must.b"}},
		"a known failure that passes": {
			impl: always("a", "b", "c"), known: []string{"x.should"}, code: 1, stale: []StaleFailure{{"x.should", "passes now"}},
		},
		"a known failure that names nothing": {
			impl: always("a", "b"), known: []string{"x.must"}, code: 1, stale: []StaleFailure{{"x.must", "names no scenario"}},
		},
		"an error cannot be a known failure": {impl: nil, known: []string{"x.must.a", "x.must.b", "x.should"}, code: 2},
	} {
		report := run(t, c.impl, Options{Features: features, KnownFailures: c.known})
		assert.Equal(t, c.code, report.ExitCode(), reason)
		assert.ElementsMatch(t, c.stale, report.Stale, reason)
	}
}

func TestKnownFailuresNeverCountTowardsConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	var known []string
	for _, s := range run(t, always(), Options{}).Scenarios {
		if s.Status == Failed {
			known = append(known, s.ID)
		}
	}
	report := run(t, always(), Options{KnownFailures: known})
	assert.Zero(t, report.ExitCode())
	assert.Equal(t, len(known), report.Profiles[0].Known)
	assert.Zero(t, report.Profiles[0].Must.Passed)
	assert.False(t, report.Profiles[0].Conformant)
}

func TestABreakdownIsNeverAPass(t *testing.T) {
	stuck := make(chan struct{})
	t.Cleanup(func() { close(stuck) })
	breaks := func(f func(context.Context) error) loader {
		return func(ctx context.Context, _ contract.LoadRequest) (contract.LoadResult, error) {
			return contract.LoadResult{}, f(ctx)
		}
	}
	for want, impl := range map[string]contract.Implementation{
		"disk on fire":                   breaks(func(context.Context) error { return errors.New("disk on fire") }),
		"skipped":                        breaks(func(context.Context) error { return godog.ErrSkip }),
		"panicked: oh no":                breaks(func(context.Context) error { panic("oh no") }),
		"ended its goroutine":            breaks(func(context.Context) error { runtime.Goexit(); return nil }),
		"timed out after 300ms":          breaks(func(ctx context.Context) error { <-ctx.Done(); return nil }),
		"no answer from the implementat": breaks(func(context.Context) error { <-stuck; return nil }),
		"is not a contract.Loader":       struct{ contract.Implementation }{always()},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			report := run(t, impl, Options{Features: featureFile(t, expectsNothing), Timeout: 300 * time.Millisecond})
			assert.Equal(t, Error, report.Scenarios[0].Status)
			assert.Contains(t, report.Scenarios[0].Message, want)
			assert.Equal(t, 2, report.ExitCode())
		})
	}
}

func TestAFaultyScenarioIsAnError(t *testing.T) {
	for want, steps := range map[string]string{
		"line 4: Then it rains: undefined step": "When the skills are loaded\nThen it rains",
		"asks the implementation anything":      "",
		"asked the implementation nothing":      "Given 2 valid skills",
		"no step has loaded the skills yet":     "Then the skill \"a\" is not loaded\nWhen the skills are loaded",
		"in a scenario of loading":              "When the skills are loaded\nAnd I validate the skill schema",
	} {
		report := run(t, always(), Options{Features: featureFile(t, "Scenario: Faulty\n"+steps+"\n"+expectsNothing)})
		assert.Equal(t, map[string]Status{"own.faulty": Error, "own.nothing": Passed}, statuses(report), want)
		assert.Contains(t, report.Scenarios[0].Message, want)
		assert.Equal(t, 2, report.ExitCode(), want)
	}
}

func TestAFailureExplainsItself(t *testing.T) {
	features := featureFile(t, threeScenarios)
	t.Setenv("TMPDIR", t.TempDir())
	s := run(t, always("a"), Options{Features: features, IDs: []string{"x.must.b"}, KeepFixtures: true}).Scenarios[0]
	assert.Equal(t, features+`:11: Finds b
input:
  file b/SKILL.md:
    | ---
    | name: b
    | description: Describes b.
    | ---
    |
    | The body of b.
  request {"dirs":["$ROOT"]}
line 7: Then the skill "b" is loaded
  got the skills ["a"], want one named "b"
fixture kept in:
  `+s.Fixture, s.Explain())
	assert.FileExists(t, filepath.Join(s.Fixture, "b", "SKILL.md"))
}

func TestAFailedStepIsShownOnOneLine(t *testing.T) {
	s := run(t, always(), Options{IDs: []string{"loading.body.heading-first"}}).Scenarios[0]
	assert.Contains(t, s.Step, `"# Sorter\n\nSort by month."`)
}

func TestFixturesAreRemoved(t *testing.T) {
	features, temp := featureFile(t, threeScenarios), t.TempDir()
	t.Setenv("TMPDIR", temp)
	run(t, always("a"), Options{Features: features})
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestScenariosRunSideBySide(t *testing.T) {
	var all sync.WaitGroup
	all.Add(3)
	report := run(t, loader(func(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
		all.Done()
		all.Wait()
		return always("a", "b", "c")(ctx, req)
	}), Options{Features: featureFile(t, threeScenarios)})
	assert.Equal(t, 3, report.Profiles[0].Passed)
}

func TestOnlyAWholeRunCertifies(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	loading := []contract.Profile{contract.ProfileLoading}
	whole := run(t, reference.Implementation{}, Options{Profiles: loading})
	require.Len(t, whole.Profiles, 1)
	assert.True(t, whole.Profiles[0].Conformant)
	for reason, options := range map[string]Options{
		"by id":   {Profiles: loading, IDs: []string{"loading.s*"}},
		"by name": {Profiles: loading, Name: "ROOT"},
		"custom":  {Features: filepath.Join("features", "loading")},
	} {
		report := run(t, reference.Implementation{}, options)
		assert.Zero(t, report.ExitCode(), reason)
		assert.False(t, report.Certifies, reason)
		assert.False(t, report.Profiles[0].Conformant, reason)
		assert.Equal(t, whole.Profiles[0].Total, report.Profiles[0].Total, "totals are fixed, %s", reason)
	}
}

func TestUnclaimedProfiles(t *testing.T) {
	asked := run(t, always(), Options{Profiles: []contract.Profile{contract.ProfileConfig}})
	assert.Equal(t, NotClaimed, asked.Scenarios[0].Status)
	assert.Equal(t, []string{"the profile config was asked for, but the implementation does not claim it"}, asked.Problems)
	assert.Equal(t, 2, asked.ExitCode())

	none := run(t, always(), Options{IDs: []string{"config"}, KnownFailures: []string{"loading.several"}})
	assert.Equal(t, []string{`nothing ran: the implementation claims ["loading"], and the scenarios are of config`}, none.Problems)
	assert.Equal(t, 2, none.ExitCode())
}

// claims is a loader that names its own profiles.
type claims struct {
	loader
	profiles []contract.Profile
}

func (c claims) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "fake", Profiles: c.profiles}, nil
}

func TestAMisspeltClaimDoesNotGoUntested(t *testing.T) {
	impl := claims{always(), []contract.Profile{"loading", "Invetory", "of-a-later-kit"}}
	report := run(t, impl, Options{Features: featureFile(t, expectsNothing)})
	assert.Equal(t, []string{`the implementation claims "Invetory", which is no profile; it may mean "inventory"`}, report.Problems)
	assert.Equal(t, 2, report.ExitCode())
}

func TestAStoppedRunLeavesNoFixture(t *testing.T) {
	features, temp := featureFile(t, threeScenarios), t.TempDir()
	t.Setenv("TMPDIR", temp)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Run(ctx, loader(func(context.Context, contract.LoadRequest) (contract.LoadResult, error) {
		cancel()
		return contract.LoadResult{}, nil
	}), Options{Features: features, Concurrency: 1, KeepFixtures: true})
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

type mute struct{}

func (mute) Info(context.Context) (contract.Info, error) { return contract.Info{}, errors.New("mute") }

func TestRunsWithNoResult(t *testing.T) {
	features := featureFile(t, threeScenarios)
	for want, options := range map[string]Options{
		`unknown profile "lodaing"`:            {Profiles: []contract.Profile{"lodaing"}},
		"no scenarios of the profile refresh":  {Features: features, Profiles: []contract.Profile{contract.ProfileRefresh}},
		`no scenario has the id "x.mus"`:       {Features: features, IDs: []string{"x.should", "x.mus"}},
		"did you mean x.should?":               {Features: features, IDs: []string{"x.shuold"}},
		"not a regular expression":             {Name: "("},
		"matches no scenarios":                 {Features: features, IDs: []string{"x.should"}, Name: "finds"},
		"cannot read the features":             {Features: "no-such-folder"},
		"cannot be negative":                   {Timeout: -1},
		"what the implementation claims: mute": {},
	} {
		_, err := Run(t.Context(), mute{}, options)
		assert.ErrorContains(t, err, want)
	}

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "gone"))
	_, err := Run(t.Context(), always(), Options{Features: features})
	assert.ErrorContains(t, err, "cannot make a folder for the fixtures")
}

func TestList(t *testing.T) {
	features := featureFile(t, threeScenarios)
	scenarios, err := List(Options{Features: features, Name: "would"})
	require.NoError(t, err)
	assert.Equal(t, []Scenario{{ID: "x.should", Profile: "loading", Name: "Would find c", Level: Should, File: features, Line: 13}}, scenarios)
	_, err = List(Options{Features: t.TempDir()})
	assert.ErrorContains(t, err, "holds no scenarios")
}

// recorder is a test that notes how it would have ended.
type recorder struct {
	testing.TB
	name  string
	notes *[]string
}

func (r recorder) Error(...any) { *r.notes = append(*r.notes, strings.TrimSpace("fail "+r.name)) }
func (r recorder) Skip(...any)  { *r.notes = append(*r.notes, "skip "+r.name) }
func (r recorder) Run(name string, f func(recorder)) bool {
	f(recorder{r.TB, name, r.notes})
	return true
}

func TestSubtestsFailWhereCertifyWould(t *testing.T) {
	features := featureFile(t, threeScenarios)
	for want, options := range map[string]Options{
		"fail x.must.b, skip x.should":       {Features: features},
		"fail, skip x.must.b, skip x.should": {Features: features, KnownFailures: []string{"x.must.a", "x.must.b"}},
		"fail":                               {Profiles: []contract.Profile{contract.ProfileConfig}},
		"fail ":                              {Name: "("},
	} {
		var notes []string
		subtests(recorder{t, "", &notes}, always("a"), options)
		assert.Equal(t, strings.TrimSpace(want), strings.Join(notes, ", "))
	}
}

func TestTestRunsTheClaimedProfiles(t *testing.T) {
	Test(t, loader(reference.Implementation{}.Load))
}
