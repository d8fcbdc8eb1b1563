package judge

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
)

func TestAGivenTimeoutWinsOverACasesOwnEvenIfItIsTheDefault(t *testing.T) {
	for given, want := range map[time.Duration]time.Duration{0: time.Second, defaultTimeout: defaultTimeout} {
		s, err := newSession(Options{Timeout: given})
		require.NoError(t, err)
		assert.Equal(t, want, s.limits(episode.Limits{Time: time.Second}).Time)
	}
}
