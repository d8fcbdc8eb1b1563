//go:build unix

package skills

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
)

func TestAFIFOOrADeviceIsSkippedWithoutAWait(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/SKILL.md": skillText("a"), "b/SKILL.md": "-> /dev/zero"})
	require.NoError(t, syscall.Mkfifo("SKILL.md", 0o644))
	inventory := ListSkills(here())
	assert.Len(t, inventory.Skills, 1)
	require.Len(t, inventory.Skipped, 2)
	for _, skip := range inventory.Skipped {
		assert.Equal(t, SkipUnreadable, skip.Reason)
		assert.Equal(t, "this is not a regular file", skip.Detail)
	}
}
