//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunKeepsOutputAndStatus(t *testing.T) {
	cmd := exec.Command("sh", "-c", "cat; echo oh >&2; exit 3")
	cmd.Stdin = strings.NewReader("hello")
	result, err := Run(t.Context(), cmd, len("hello"))
	require.NoError(t, err)
	assert.Equal(t, "hello", string(result.Stdout))
	assert.Equal(t, "oh\n", result.Stderr)
	assert.Equal(t, 3, result.State.ExitCode())
}

func TestRunEndsAFlood(t *testing.T) {
	result, err := Run(t.Context(), exec.Command("yes"), 4)
	require.ErrorIs(t, err, ErrTooMuch)
	assert.Equal(t, "y\ny\n", string(result.Stdout))
}

func TestRunGivesTheCause(t *testing.T) {
	late := errors.New("too late")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 20*time.Millisecond, late)
	defer cancel()
	_, err := Run(ctx, exec.Command("sleep", "600"), 1)
	require.ErrorIs(t, err, late)

	result, err := Run(t.Context(), exec.Command("skilltck-no-such-thing"), 1)
	require.ErrorIs(t, err, exec.ErrNotFound)
	assert.Nil(t, result.State)
}

// The grandchild holds a pipe, which therefore ends only when it does.
func TestStopEndsTheDescendants(t *testing.T) {
	held, holder, err := os.Pipe()
	require.NoError(t, err)
	defer held.Close()
	cmd := exec.Command("sh", "-c", "sleep 600 & echo; sleep 600")
	cmd.ExtraFiles = []*os.File{holder}
	child, err := Start(t.Context(), cmd)
	require.NoError(t, err)
	holder.Close()
	_, err = child.Stdout.Read(make([]byte, 1))
	require.NoError(t, err)
	assert.Nil(t, child.State(0))

	child.Stop(0)
	require.NoError(t, held.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(held)
	assert.NoError(t, err)
}
