package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/reference"
	"github.com/skilltck/conformance/steps"
)

func teamSteps(sc *godog.ScenarioContext) {
	sc.Step(`^(\d+) are there$`, func(ctx context.Context, want int) error {
		loaded, err := steps.From(ctx).Skills()
		if len(loaded) != want {
			godog.T(ctx).Fail()
		}
		return err
	})
	sc.Step(`^request (\d+) has "(.*)"$`, func(ctx context.Context, n int, text string) error {
		requests, err := steps.From(ctx).Requests()
		if err == nil && !strings.Contains(requests[n-1].Body, text) {
			return fmt.Errorf("no %s", text)
		}
		return err
	})
	sc.Step(`^all is well$`, func() {})
	sc.Step(`^it panics$`, func() { panic("oh") })
	sc.Step(`^it skips$`, func() error { return godog.ErrSkip })
	sc.Step(`^it is pending$`, func() error { return godog.ErrPending })
	sc.Step(`^it cannot see$`, func() error { return fmt.Errorf("%w colours", steps.ErrUnobserved) })
	failIn := func(name string, s *godog.Scenario) error {
		if s.Name == name {
			return errors.New("the hook failed")
		}
		return nil
	}
	sc.Before(func(ctx context.Context, s *godog.Scenario) (context.Context, error) { return ctx, failIn("before", s) })
	sc.After(func(ctx context.Context, s *godog.Scenario, _ error) (context.Context, error) {
		return ctx, failIn("after", s)
	})
}

func TestATeamsStepsGetTheKitsVerdicts(t *testing.T) {
	const loaded = "Given a valid skill \"a\"\nWhen the skills are loaded\n"
	const ran = "Given the marked skills \"sorter\"\nAnd the model will activate each skill\nWhen the agent runs\n"
	text, want := "", map[string]Status{}
	for _, c := range []struct {
		tag, name, steps string
		want             Status
	}{
		{"", "true", loaded + "Then 1 are there", Passed},
		{"", "false", loaded + "Then 2 are there\nAnd all is well", Failed},
		{"", "known", loaded + "Then 2 are there", KnownFailure},
		{"@may", "optional", loaded + "Then 2 are there", Declined},
		{"", "sent", ran + `Then request 2 has "Begin at"`, Passed},
		{"", "unsent", ran + `Then request 1 has "Begin at"`, Failed},
		{"", "no-launch", `Then request 1 has "a"`, Failed},
		{"", "alone", "Then all is well", Passed},
		{"", "unseen", loaded + "Then it cannot see", Unobserved},
		{"", "panic", loaded + "Then it panics", Error},
		{"", "skip", loaded + "Then it skips\nAnd all is well", Error},
		{"", "pending", loaded + "Then it is pending", Error},
		{"", "undefined", loaded + "Then nobody wrote this", Error},
		{"", "before", "Then all is well", Error},
		{"", "after", "Then all is well", Error},
	} {
		text += fmt.Sprintf("%s\nScenario: %s\n%s\n", c.tag, c.name, c.steps)
		want["own."+c.name] = c.want
	}
	options := Options{Features: featureFile(t, text), Steps: teamSteps, KnownFailures: []string{"own.known"}}
	report := run(t, reference.Implementation{}, options)
	assert.Equal(t, want, statuses(report))
	assert.Equal(t, 1, report.ExitCode())
	assert.Contains(t, report.verdict(), "3 of 15 scenarios passed")

	_, err := Run(t.Context(), reference.Implementation{}, Options{Steps: teamSteps})
	require.ErrorContains(t, err, "no Features")
}

func TestInAPlainSuiteOnlyACheckThatWasMadeIsGreen(t *testing.T) {
	const loaded = "Given a valid skill \"a\"\nWhen the skills are loaded\n"
	for text, want := range map[string]int{
		"Then all is well":                              0,
		loaded + "Then 1 are there":                     0,
		loaded + "Then 2 are there":                     1,
		loaded + `Then the skill "a" has the body "no"`: 1, // this loader shows no bodies
	} {
		feature := godog.Feature{Name: "own", Contents: []byte("Feature: F\nScenario: S\n" + text)}
		suite := godog.TestSuite{
			Options: &godog.Options{FeatureContents: []godog.Feature{feature}, Format: "progress", Output: io.Discard},
			ScenarioInitializer: func(sc *godog.ScenarioContext) {
				steps.Use(sc, always("a"))
				teamSteps(sc)
			},
		}
		assert.Equal(t, want, suite.Run(), text)
	}
}

func TestTheVerdictNamesEachProfile(t *testing.T) {
	report := &Report{Certifies: true, Implementation: Implementation{Name: "mine"}, Profiles: []ProfileResult{
		{Name: "loading", Claimed: true, Must: Count{Total: 2, Passed: 1}}, {Name: "config"},
	}}
	assert.Equal(t, "verdict on mine: loading is not conformant (must 1/2, should 0/0, 0 unobserved)", report.verdict())
}
