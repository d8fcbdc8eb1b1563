//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnotherModuleMixesTheKitsStepsWithItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(repo(t, "examples/godog"))))
	succeed(t, dir, "cp", repo(t, "go.sum"), ".")
	succeed(t, dir, "go", "mod", "init", "example.com/team")
	succeed(t, dir, "go", "mod", "edit", "-require", modulePath+"@v0.0.0", "-replace", modulePath+"="+repo(t, "."))
	succeed(t, dir, "go", "mod", "tidy")
	succeed(t, dir, "go", "test", "-c", "-o", "team.test", ".")
	test := filepath.Join(dir, "team.test")
	assert.Contains(t, succeed(t, dir, test, "-test.v"), "verdict on ours: 2 of 2 scenarios passed")

	feature := filepath.Join(dir, "features", "drafts.feature")
	right, err := os.ReadFile(feature)
	require.NoError(t, err)
	for want, change := range map[string][2]string{
		`got "The body of sorter."`: {"The body of sorter.", "Another body."},
		`want one named "weeder"`:   {`"sorter" is loaded`, `"weeder" is loaded`},
		"no step has loaded":        {"When the skills are loaded\n    Then the skill \"sorter\" is loaded", ""},
	} {
		require.NoError(t, os.WriteFile(feature, []byte(strings.Replace(string(right), change[0], change[1], 1)), 0o644))
		for _, name := range []string{"TestInTheKit", "TestInGodog"} {
			got := run(t, dir, test, "-test.run", name)
			assert.Equal(t, 1, got.code, "%s: %s", name, want)
			assert.Contains(t, got.stdout, want, name)
		}
	}
}
