//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The adapters and known failures of release 0.1.0 must give the exit codes that
// they gave then. That of skills-ref is 2, since its validator crashes on one file.
func TestAdaptersOfTheFirstReleaseKeepTheirExitCodes(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	succeed(t, repo(t, "."), "sh", "-c", `git archive e9cd492 examples/adapters | tar -x -C "$0"`, temp)
	old := filepath.Join(temp, "examples/adapters")
	require.NoError(t, os.Symlink(repo(t, "examples/adapters/deepagents/node_modules"), filepath.Join(old, "deepagents/node_modules")))
	for name, c := range map[string]struct {
		command []string
		code    int
	}{
		"deepagents": {[]string{"node", "adapter.mjs"}, 0},
		"eino":       {[]string{repo(t, "build/loaders/eino")}, 0},
		"skills-ref": {[]string{repo(t, "examples/adapters/skills-ref/.venv/bin/python"), "adapter.py"}, 2},
		"starter":    {[]string{"python3", "adapter.py"}, 0},
	} {
		// Rows that 0.2.0 added to loading.neighbour have since become a must, so they have to be listed.
		const list = `grep '^loading.neighbour' "$0" >>known-failures.txt || true`
		succeed(t, filepath.Join(old, name), "sh", "-c", list, repo(t, "examples/adapters/"+name+"/known-failures.txt"))
		args := append([]string{"certify", "--timeout", "1m", "--known-failures", "known-failures.txt", "--"}, c.command...)
		out := skilltck(t, filepath.Join(old, name), args...)
		assert.Equal(t, c.code, out.code, "%s\n%s%s", name, out.stdout, out.stderr)
	}
}
