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

func TestTheJUnitFitsItsSchema(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	validate := func(file string) result {
		return run(t, dir, repo(t, "build/junit/venv/bin/xmlschema-validate"), "-vv", "--schema", repo(t, "build/junit/junit-10.xsd"), file)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "known.txt"), []byte("no-such-scenario\n"), 0o644))
	for file, args := range map[string][]string{
		"certify.xml": {"certify", "--junit", "certify.xml", "--known-failures", "known.txt", "--", "python3", repo(t, "examples/adapters/starter/adapter.py")},
		"test.xml":    {"test", "--junit", "test.xml", "--example"},
	} {
		skilltck(t, dir, args...)
		r := validate(file)
		assert.Zero(t, r.code, "%s: %.2000s%s", file, r.stdout, r.stderr)
	}

	data, err := os.ReadFile(filepath.Join(dir, "certify.xml"))
	require.NoError(t, err)
	assert.Contains(t, string(data), "<failure ")
	assert.Contains(t, string(data), "<skipped ")
	assert.Regexp(t, `<testsuites [^>]*time="[0.]*[1-9]`, string(data[:200]))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "bad.xml"), []byte(strings.Replace(string(data), "<testcase ", `<testcase line="1" `, 1)), 0o644))
	assert.NotZero(t, validate("bad.xml").code, "the schema refuses nothing")
}
