//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCountsOfShapesAreThoseOfThePublishedSkills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, dir, "tar", "-xzf", shared(t, "data/skills.tar.gz"))
	out := run(t, repo(t, "."), "go", "run", "./internal/kit/reach/survey", filepath.Join(dir, "skills"))
	require.Zero(t, out.code, out.stderr)
	stored, err := os.ReadFile(repo(t, "internal/kit/reach/counts.txt"))
	require.NoError(t, err)
	assert.Equal(t, string(stored), out.stdout, "run: scripts/measure-reach --count")
}
