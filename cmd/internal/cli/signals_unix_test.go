//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The command is held up by a report that nobody reads, so only a repeated signal
// ends it, and none of its own cleaning up runs.
func TestNoSignalLeavesTemporaryFiles(t *testing.T) {
	for _, ending := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(ending) {
			continue // as in a shell's background job, whose children ignore it too
		}
		temp, report := t.TempDir(), filepath.Join(t.TempDir(), "report")
		require.NoError(t, syscall.Mkfifo(report, 0o600))
		cmd := exec.CommandContext(t.Context(), "skilltck", "test", "--example", "--junit", report)
		cmd.Env = []string{"TMPDIR=" + temp, "GOCOVERDIR=" + t.TempDir()}
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		for lines := bufio.NewScanner(stdout); lines.Scan() && !strings.HasPrefix(lines.Text(), "Model "); {
			continue
		}
		left, err := os.ReadDir(temp)
		require.NoError(t, err)
		require.NotEmpty(t, left, "the example is unpacked there")

		go func() {
			for cmd.Process.Signal(ending) == nil {
				time.Sleep(50 * time.Millisecond)
			}
		}()
		_, _ = io.Copy(io.Discard, stdout)
		require.ErrorContains(t, cmd.Wait(), "signal: "+ending.String())
		left, err = os.ReadDir(temp)
		require.NoError(t, err)
		assert.Empty(t, left, ending)
	}
}
