//go:build acceptance

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeMany writes n files, making their folders.
func writeMany(t *testing.T, dir string, n int, file func(i int) (name, content string)) {
	t.Helper()
	for i := range n {
		name, content := file(i)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
}

func TestAChainOfIncludesFitsTheCaps(t *testing.T) {
	dir := t.TempDir()
	const chain = 5000
	writeMany(t, dir, chain, func(i int) (string, string) {
		text := fmt.Sprintf("name: a/s%d\ntools: [{name: t/x%[1]d}]\n", i)
		if i > 0 {
			text += fmt.Sprintf("includes: [{name: a/s%d}]\n", i-1)
		}
		return fmt.Sprintf("%d.yaml", i), text
	})
	for _, flags := range []string{"", "--json"} {
		r := capped(t, dir, "skilltck tools . "+flags+" | grep -oE 'refreshed: [0-9]+, failed: [0-9]+|more than 1000000 tools|^fatal error.*' | sort -u")
		assert.Equal(t, "more than 1000000 tools\nrefreshed: 1414, failed: 3586\n", r.stdout, flags)
	}
}

func TestManyIncludedFilesFitTheCaps(t *testing.T) {
	dir := t.TempDir()
	writeMany(t, dir, 16_000, func(i int) (string, string) {
		return fmt.Sprintf("a/references/%d.md", i), strings.Repeat("word ", 30)
	})
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a/SKILL.md"), []byte("---\nname: a\ndescription: b\n---\nText.\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test-a.md"), []byte("# Test: T\n## Prompt\nHi\n## MUST Contain\n- a\n"), 0o644))
	r := capped(t, dir, "ulimit -t 4; skilltck test --dry-run --json --skill a --include references test-a.md")
	assert.Zero(t, r.code, "%.500s", r.stdout)
	assert.True(t, strings.Contains(r.stdout, `"references/15999.md"`), "the last file is included")
}

func TestManyStaleKnownFailuresFitTheCaps(t *testing.T) {
	r := capped(t, t.TempDir(), `{ echo '# skilltck known failures, version 1'; seq -f 'harbour/ferry-cli/gone-%g' 100000; } >a; cp a b
		skilltck test --example --known-failures a --update-known-failures | tail -n 1
		skilltck certify --profile inventory --known-failures b --write-known-failures b | tail -n 1
		grep -c gone a b`)
	assert.True(t, strings.HasSuffix(r.stdout, "a:0\nb:0\n"), "%.500s", r.stdout)
}

// largeAdapter answers each request with its first argument, then 60 MB of its
// second, then its third.
const largeAdapter = `read -r line
echo '{"jsonrpc":"2.0","id":1,"result":{"protocol":1,"name":"large","version":"1","profiles":["loading"]}}'
id=1
while read -r line; do
  id=$((id + 1))
  printf '{"jsonrpc":"2.0","id":%d,%s' "$id" "$1"
  yes "$2" | head -n $((60000000 / ${#2})) | tr -d '\n'
  printf '%s\n' "$3"
done
`

func TestLargeAdapterRepliesFitTheCaps(t *testing.T) {
	dir, words := t.TempDir(), strings.Repeat("word ", 80)
	feature := "Feature: F\n  Scenario Outline: Row <case>\n    Given the folder \"a\"\n    When the skills are loaded\n" +
		"    Then the skill \"a\" has the description \"b\"\n    Examples:\n      | case |\n      | 1 |\n      | 2 |\n      | 3 |\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.feature"), []byte(feature), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "adapter"), []byte(largeAdapter), 0o644))
	const skills = `"result":{"skills":[`
	for name, c := range map[string]struct{ start, unit, end, want string }{
		"a long body":        {skills + `{"name":"a","description":"b","content":"`, words + `\n`, `"}]}}`, "3 of 3 scenarios passed"},
		"a long wrong value": {skills + `{"name":"a","description":"`, words, `"}]}}`, "3 failed"},
		"many skills":        {skills, `{"name":"c","description":"` + words + `"},`, `{"name":"c","description":""}]}}`, "3 failed"},
		"too many values":    {skills, strings.Repeat("{},", 100), `{}]}}`, "more than 500000 values"},
	} {
		t.Run(name, func(t *testing.T) {
			r := capped(t, dir, fmt.Sprintf("skilltck certify --timeout 5m --features a.feature -- sh adapter '%s' '%s' '%s'", c.start, c.unit, c.end))
			assert.Contains(t, r.stdout[:min(len(r.stdout), 20_000)], c.want)
		})
	}
}
