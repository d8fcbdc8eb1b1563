package steps_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// stalling is the reference on a machine so busy that, in its first sessions, a
// cancel arrives only after the refresh that it was meant to stop.
type stalling struct {
	reference.Implementation
	stalls   int64
	sessions atomic.Int64
}

func (s *stalling) OpenRefresh(ctx context.Context) (contract.RefreshSession, error) {
	session, err := s.Implementation.OpenRefresh(ctx)
	if s.sessions.Add(1) <= s.stalls {
		session = lateCancel{session}
	}
	return session, err
}

type lateCancel struct{ contract.RefreshSession }

func (s lateCancel) CancelHook(ctx context.Context) error {
	for {
		if got, err := s.Count(ctx); err != nil || got.Count > 0 {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestAStalledScenarioIsRunAgainAndNeverFailed(t *testing.T) {
	feature := filepath.Join(t.TempDir(), "cancel.feature")
	require.NoError(t, os.WriteFile(feature, []byte(`Feature: Cancel
  Scenario: In time
    Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.1
    When the adapter dispatches "notifications/tools/list_changed" notification
    And I cancel the MCPRefreshHook immediately
    Then the skill registry refresh count should be 0
`), 0o644))
	for stalls, want := range map[int64]string{1: "passed", 100: "error"} {
		impl := &stalling{stalls: stalls}
		report, err := conformance.Run(t.Context(), impl, conformance.Options{Features: feature})
		require.NoError(t, err)
		assert.EqualValues(t, want, report.Scenarios[0].Status, report.Scenarios[0].Message)
		assert.Greater(t, impl.sessions.Load(), int64(1))
	}
}
