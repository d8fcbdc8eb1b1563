//go:build unix

package loop

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommandCannotLeadTheFileToolsOut(t *testing.T) {
	o, skill := garden(t)
	outside := t.TempDir()
	canary := filepath.Join(outside, "canary")
	put(t, canary, "Secret.")
	o.Shell = func(context.Context, string) (string, int, error) {
		return "", 0, errors.Join(
			os.Symlink(outside, filepath.Join(o.Workspace, "link")), syscall.Mkfifo(filepath.Join(o.Workspace, "pipe"), 0o600),
			os.Rename(skill, skill+"-moved"), os.Symlink(outside, skill))
	}
	got, _ := results(t, o, call("bash", "command", "prepare"),
		call("read", "path", "link/canary"), call("write", "path", "link/canary", "content", "Changed."),
		call("read", "path", filepath.Join(skill, "canary")), call("read", "path", "pipe"), call("write", "path", "pipe", "content", ""))
	for _, result := range got[1:] {
		assert.True(t, result.Failed, result.Text)
		assert.NotContains(t, result.Text, "Secret.")
	}
	text, err := os.ReadFile(canary)
	require.NoError(t, err)
	assert.Equal(t, "Secret.", string(text))
}
