package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/reach"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
	"github.com/skilltck/conformance/steps/suite"
)

var onlyLoading = Options{Profiles: []contract.Profile{contract.ProfileLoading}}

// altered is the reference's loader with a change to each skill, which is
// dropped if the change returns false.
func altered(change func(*contract.Skill) bool) loader {
	return func(ctx context.Context, req contract.LoadRequest) (result contract.LoadResult, err error) {
		all, err := reference.Implementation{}.Load(ctx, req)
		for _, s := range all.Skills {
			if change(&s) {
				result.Skills = append(result.Skills, s)
			}
		}
		return result, err
	}
}

func withContent(content *string) loader {
	return altered(func(s *contract.Skill) bool {
		s.Content, s.OptionalFields = content, nil
		return true
	})
}

func TestHidingBodiesIsMarkedAndWinsNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	t.Parallel()
	hidden, wrong := run(t, withContent(nil), onlyLoading), run(t, withContent(new("Wrong.")), onlyLoading)
	p := hidden.Profiles[0]
	assert.True(t, p.Conformant)
	assert.Zero(t, hidden.ExitCode())
	assert.Positive(t, p.Must.Unobserved)
	assert.Equal(t, p.Total, p.Passed+p.Unobserved)
	for _, id := range []string{"loading.body.rules", "loading.value.license", "loading.resource-binary.image"} {
		assert.Equal(t, Unobserved, statuses(hidden)[id], id)
	}
	for i, s := range hidden.Scenarios {
		assert.Equal(t, s.Status == Passed, wrong.Scenarios[i].Status == Passed, "%s checks a body and something else", s.ID)
	}
	assert.False(t, wrong.Profiles[0].Conformant)
	assert.Equal(t, p.Reach, wrong.Profiles[0].Reach)
}

func TestAStepAfterAnUnobservedOneStillFails(t *testing.T) {
	features := featureFile(t, `Scenario: Both
		Given a valid skill "a"
		When the skills are loaded
		Then the skill "a" has the body "The body of a."
		And the skill "b" is loaded`)
	assert.Equal(t, Failed, run(t, withContent(nil), Options{Features: features}).Scenarios[0].Status)
}

func TestAKnownFailureCoversWhatWasSplitFromIt(t *testing.T) {
	const whole, part = "loading.crlf.plain", "loading.body-in.crlf-plain"
	right := altered(func(*contract.Skill) bool { return true })
	for reason, c := range map[string]struct {
		impl       loader
		ids, known []string
		stale      []StaleFailure
	}{
		"only the part fails":    {impl: withContent(new("Wrong.")), known: []string{whole}},
		"both fail":              {impl: always(), known: []string{whole}},
		"the part did not run":   {impl: right, ids: []string{whole}, known: []string{whole}},
		"both pass":              {impl: right, known: []string{whole}, stale: []StaleFailure{{whole, "passes now"}}},
		"the part has an entry":  {impl: withContent(new("Wrong.")), known: []string{whole, part}, stale: []StaleFailure{{whole, "passes now"}}},
		"the body is now hidden": {impl: withContent(nil), known: []string{part}, stale: []StaleFailure{{part, "is not checked, since the implementation does not show bodies"}}},
	} {
		if c.ids == nil {
			c.ids = []string{whole, part}
		}
		report := run(t, c.impl, Options{IDs: c.ids, KnownFailures: c.known})
		assert.ElementsMatch(t, c.stale, report.Stale, reason)
		assert.Equal(t, len(c.stale), report.ExitCode(), reason)
	}
}

func TestEverySplitScenarioHasItsOrigin(t *testing.T) {
	kit, err := suite.Load("", false)
	require.NoError(t, err)
	exists, claimed := map[string]bool{}, map[string]bool{}
	for _, s := range kit.Scenarios {
		exists[s.ID] = true
	}
	for whole, parts := range splits(kit.Scenarios, exists) {
		for _, part := range parts {
			assert.True(t, exists[whole] && exists[part], "%s and %s", whole, part)
			claimed[part] = true
		}
	}
	for id := range exists {
		assert.True(t, claimed[id] || !strings.Contains(id, ".body-in."), "%s is named after no scenario", id)
	}
}

func TestStrictMakesAShouldCount(t *testing.T) {
	options := Options{Features: featureFile(t, threeScenarios), Strict: true}
	assert.Equal(t, 1, run(t, always("a", "b"), options).ExitCode())
	var notes []string
	subtests(recorder{t, "", &notes}, always("a", "b"), options)
	assert.Equal(t, []string{"fail x.should"}, notes)

	options.KnownFailures = []string{"x.should"}
	assert.Zero(t, run(t, always("a", "b"), options).ExitCode())
}

func TestReach(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	t.Parallel()
	dated := func(s contract.Skill) bool {
		text, _ := os.ReadFile(s.Location)
		return strings.Contains(string(text), "2024-03-01")
	}
	alone := run(t, altered(func(s *contract.Skill) bool { return !dated(*s) }), onlyLoading).Profiles[0].Reach
	assert.False(t, alone.Contagious)
	require.NotEmpty(t, alone.Gains)
	assert.Contains(t, alone.Gains[0].ID, "date")
	assert.Less(t, alone.Share, 1.0)
	assert.Greater(t, alone.Share, 0.9)

	together := run(t, loader(func(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
		result, err := reference.Implementation{}.Load(ctx, req)
		if slices.ContainsFunc(result.Skills, dated) {
			result = contract.LoadResult{Error: "a date is no JSON"}
		}
		return result, err
	}), onlyLoading).Profiles[0].Reach
	assert.True(t, together.Contagious)
	assert.Equal(t, alone.Share, together.Share)

	nothing := run(t, always(), onlyLoading).Profiles[0].Reach
	assert.Zero(t, nothing.Share)
	assert.False(t, nothing.Contagious)
	assert.Nil(t, run(t, always(), Options{IDs: []string{reach.Plain}}).Profiles[0].Reach, "a filtered run predicts nothing")
}

func TestEveryCountedShapeIsAScenario(t *testing.T) {
	scenarios, err := List(onlyLoading)
	require.NoError(t, err)
	passed := map[string]bool{}
	for _, s := range scenarios {
		passed[s.ID] = !strings.Contains(s.ID, ".body")
	}
	total, _, gains := reach.Published().Predict(passed)
	assert.Empty(t, gains)
	assert.Greater(t, total, 2000)
}

func TestFailuresThatLookAlikeShareACause(t *testing.T) {
	shouting := altered(func(s *contract.Skill) bool {
		s.Content = new(strings.ToUpper(*s.Content))
		s.Description = strings.ReplaceAll(s.Description, "\n", " ")
		return true
	})
	causes := map[string]string{}
	for _, s := range run(t, shouting, Options{IDs: []string{"loading.body*", "loading.block"}}).Scenarios {
		causes[s.ID] = s.Cause
	}
	assert.Equal(t, "even the simplest skill: the body", causes["loading.body.rules"])
	assert.Equal(t, "frontmatter-is-yaml: the description", causes["loading.block.literal"])
	assert.Empty(t, causes["loading.block.folded"])
}

// byPointer is a loader only through a pointer.
type byPointer struct{ contract.Implementation }

func (*byPointer) Load(context.Context, contract.LoadRequest) (contract.LoadResult, error) {
	return contract.LoadResult{}, nil
}

// transcript is a test that keeps what it would print.
type transcript struct {
	testing.TB
	errors *[]string
}

func (r transcript) Error(args ...any) { *r.errors = append(*r.errors, fmt.Sprint(args...)) }
func (r transcript) Skip(...any)       {}
func (r transcript) Run(_ string, f func(transcript)) bool {
	f(r)
	return true
}

func TestAnAdapterThatIsWiredWronglyGetsOneMessage(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	t.Parallel()
	for want, impl := range map[string]contract.Implementation{
		"conformance.byPointer claims the profile": byPointer{always()},
		"is not a contract.Loader; give it":        struct{ contract.Implementation }{always()},
		`got [], want`:                             always(),
		"not written yet": loader(func(context.Context, contract.LoadRequest) (contract.LoadResult, error) {
			return contract.LoadResult{}, errors.New("not written yet")
		}),
	} {
		var printed []string
		subtests(transcript{t, &printed}, impl, Options{})
		require.Len(t, printed, 1, want)
		assert.Contains(t, printed[0], want)
		assert.Less(t, strings.Count(printed[0], "\n"), 25)
	}
}

func TestEachScenarioIsTimed(t *testing.T) {
	times := map[string]time.Duration{}
	slow := loader(func(context.Context, contract.LoadRequest) (contract.LoadResult, error) {
		time.Sleep(time.Millisecond)
		return contract.LoadResult{}, nil
	})
	run(t, slow, Options{Features: featureFile(t, threeScenarios), Timed: func(id string, took time.Duration) { times[id] = took }})
	require.Len(t, times, 3)
	assert.GreaterOrEqual(t, times["x.should"], time.Millisecond)
}
