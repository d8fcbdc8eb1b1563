package suite

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/cucumber/godog"
	messages "github.com/cucumber/messages/go/v34"
	"github.com/stretchr/testify/require"
)

func TestGodogNumbersScenariosAsWeExpect(t *testing.T) {
	kit, err := Load("", false)
	require.NoError(t, err)
	// A selection leaves out whole files, and scenarios within a file.
	chosen := slices.DeleteFunc(slices.Clone(kit.Scenarios), func(s Scenario) bool { return s.Profile == "config" || s.Line%2 == 0 })
	files, ids := ForGodog(chosen)
	pickles := map[string]*godog.Scenario{}
	godog.TestSuite{
		Options: &godog.Options{FeatureContents: files, Format: "progress", Output: io.Discard},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			sc.Before(func(ctx context.Context, pickle *godog.Scenario) (context.Context, error) {
				pickles[pickle.Id] = pickle
				return ctx, godog.ErrSkip
			})
		},
	}.Run()

	require.Greater(t, len(files), 1)
	for i, s := range chosen {
		pickle := pickles[ids[i]]
		require.NotNil(t, pickle, s.ID)
		require.Equal(t, s.File, pickle.Uri, s.ID)
		require.Contains(t, s.Name, pickle.Name, s.ID)
		require.True(t, slices.EqualFunc(s.Steps, pickle.Steps, func(ours Step, theirs *messages.PickleStep) bool { return ours.Text == theirs.Text }), s.ID)
	}
}
