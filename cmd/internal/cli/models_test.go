package cli

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHeaderGoesOnlyToTheServerThatItIsFor(t *testing.T) {
	for _, tc := range []struct {
		why, want string // the judge's headers
		args      []string
	}{
		{"the same server", "A: 1, 2\nB: 3", []string{"--model", "openai:m"}},
		{"only a judge", "A: 1, 2\nB: 3", []string{"--judge", "openai:j", "--judge-base-url", "http://localhost:2"}},
		{"another provider", "", []string{"--model", "openai:m", "--judge", "anthropic:j"}},
		{"another server", "", []string{"--model", "openai:m", "--judge-base-url", "http://localhost:2"}},
		{"its own", "C: 4", []string{"--model", "openai:m", "--judge-header", "C: 4"}},
	} {
		var f modelFlags
		cmd := new(cobra.Command)
		f.register(cmd)
		require.NoError(t, cmd.ParseFlags(append(tc.args, "--header", "A: 1, 2", "--header", "B: 3")))
		_, err := f.named(cmd)
		require.NoError(t, err)
		model, judge := f.servers()
		assert.Equal(t, "A: 1, 2\nB: 3", model.Headers, tc.why)
		assert.Equal(t, tc.want, judge.Headers, tc.why)
	}
}
