//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/compare"
)

const modulePath = "github.com/skilltck/conformance"

// succeed runs a program that must exit 0, and returns its stdout.
func succeed(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	r := run(t, dir, program, args...)
	require.Zero(t, r.code, "%s %v\n%s%s", program, args, r.stdout, r.stderr)
	return r.stdout
}

// worksAnywhere uses an installed binary in an empty folder.
func worksAnywhere(t *testing.T, binary string) {
	t.Helper()
	dir := t.TempDir()
	assert.Contains(t, succeed(t, dir, binary, "--version"), "skilltck version")
	assert.Contains(t, succeed(t, dir, binary, "completion", "bash"), "__start_skilltck")
	assert.Contains(t, succeed(t, dir, binary, "__complete", "certify", "--profile", ""), "inventory\n")
	assert.Regexp(t, `(?m)^loading .* conformant$`, succeed(t, dir, binary, "certify"))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: a\ndescription: b: c\n---\n"), 0o644))
	doctor := run(t, dir, binary, "doctor", ".")
	assert.Equal(t, 1, doctor.code)
	assert.Contains(t, doctor.stdout, "SKILL.md:3:")

	example := run(t, dir, binary, "test", "--example")
	assert.Contains(t, []int{0, 1}, example.code, example.stderr)
	assert.Contains(t, example.stdout, "GREEN")

	// The facts and the presets are inside the binary.
	writeFilesIn(t, dir, map[string]string{"skills/sorter/SKILL.md": "\ufeff---\nname: sorter\ndescription: Sorts seeds.\n---\nSort.\n"})
	assert.Regexp(t, `codex \S+ drops the skill`, run(t, dir, binary, "doctor", "--target", "codex", "skills").stdout)
	out := run(t, dir, binary, "compare", "--json", "--agent", "claude,codex", "skills")
	require.Equal(t, 1, out.code, out.stderr)
	results := decodeJSON[compare.Report](t, out.stdout).Skills[0].Results
	assert.Equal(t, []compare.Status{compare.Loaded, compare.Rejected}, []compare.Status{results[0].Status, results[1].Status})

	episodes := run(t, dir, binary, "test", "--example", "--agent", "builtin", "--json")
	require.Contains(t, []int{0, 1}, episodes.code, episodes.stderr)
	assert.Contains(t, episodes.stdout, `"activated"`)
}

func TestTheBinaryOfAReleaseArchive(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	archive := succeed(t, dist, "env", "DIST="+dist, repo(t, "scripts/release"), runtime.GOOS+"/"+runtime.GOARCH)
	succeed(t, dist, "sha256sum", "--check", "SHA256SUMS")
	succeed(t, dist, "tar", "-xzf", strings.TrimSpace(archive), "--strip-components", "1")
	worksAnywhere(t, filepath.Join(dist, "skilltck"))
}

func TestTheBinaryInstalledFromAGitURL(t *testing.T) {
	t.Parallel()
	bin, checkout := t.TempDir(), repo(t, ".")
	commit := strings.TrimSpace(succeed(t, checkout, "git", "rev-parse", "HEAD"))
	succeed(t, bin, "env", "GOBIN="+bin, "GOPRIVATE="+modulePath, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+checkout+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+modulePath,
		"go", "install", modulePath+"/cmd/skilltck@"+commit)
	worksAnywhere(t, filepath.Join(bin, "skilltck"))
}

func TestAnotherModuleCertifiesItsOwnLoader(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/consumer")))
	succeed(t, dir, "cp", repo(t, "go.sum"), ".")
	succeed(t, dir, "go", "mod", "init", "example.com/consumer")
	succeed(t, dir, "go", "mod", "edit", "-require", modulePath+"@v0.0.0", "-replace", modulePath+"="+repo(t, "."))
	succeed(t, dir, "go", "mod", "tidy")
	assert.Contains(t, succeed(t, dir, "go", "test", "-count=1", "-v", "."), "--- PASS: TestConformance/loading.minimal")

	linked := succeed(t, dir, "go", "list", "-deps", "-test", ".")
	assert.Contains(t, linked, "cucumber/godog")
	assert.NotRegexp(t, `anthropic|openai|pkg/reference`, linked)
}
