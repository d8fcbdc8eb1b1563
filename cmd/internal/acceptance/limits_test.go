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

// capped runs a shell script in which no process may take more than 512 MiB of
// memory or 10 s of CPU. One that does is killed, and prints no refusal.
func capped(t *testing.T, dir, script string) result {
	t.Helper()
	return run(t, dir, "env", "PATH="+repo(t, "build")+":"+os.Getenv("PATH"), "bash", "-c", "ulimit -d 524288 -t 10; exec 2>&1; "+script)
}

func TestTheCapsHold(t *testing.T) {
	assert.Contains(t, capped(t, ".", `python3 -c 'bytearray(1 << 30)'`).stdout, "MemoryError")
}

func TestPastEachLimitComesARefusal(t *testing.T) {
	bomb, keys := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n", new(strings.Builder)
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for i := range 150_000 {
		fmt.Fprintf(keys, "k%d: v\n", i)
	}
	skill := func(yaml string) string { return "---\nname: a\ndescription: b\n" + yaml + "---\n" }
	deep := "k: " + strings.Repeat("[", 100_000) + "\n"
	const (
		scenario = "# Test: T\n## Prompt\nHi\n## MUST Contain\n- a\n"
		test     = "mkdir a; printf -- '---\\nname: a\\n---\\n' >a/SKILL.md; skilltck test --skill a test-a.md "
	)
	for name, c := range map[string]struct{ file, content, script, want string }{
		"SKILL.md size":        {"SKILL.md", "", "truncate -s 100G SKILL.md; skilltck list .", "8 MiB"},
		"frontmatter size":     {"SKILL.md", skill(keys.String()), "skilltck doctor .", "256 KiB"},
		"frontmatter depth":    {"SKILL.md", skill(deep), "skilltck list .", "100 levels"},
		"frontmatter bomb":     {"SKILL.md", skill(bomb), "skilltck doctor .", "yaml-limit|frontmatter-limit"},
		"a pipe":               {"x", "", "mkfifo SKILL.md; timeout 60 skilltck list .", "not a regular file"},
		"folder depth":         {"x", "", "mkdir -p " + strings.Repeat("d/", 500) + "; skilltck list .", "more than 64 levels"},
		"skill YAML size":      {"a.yaml", "", "truncate -s 100G a.yaml; skilltck tools a.yaml", "4 MiB"},
		"YAML keys":            {"a.yaml", keys.String(), "skilltck tools a.yaml", "200,?000"},
		"YAML aliases":         {"a.yaml", "a: &a x\nb: [" + strings.Repeat("*a, ", 20_000) + "]", "skilltck tools a.yaml", "10,?000 aliases"},
		"YAML bomb":            {"a.yaml", bomb, "skilltck package a.yaml", "yaml-limit"},
		"YAML of tiny nodes":   {"a.yaml", "k: [" + strings.Repeat("a,", 2_000_000) + "]", "skilltck tools a.yaml", "200,?000"},
		"package of the same":  {"a.yaml", "k: [" + strings.Repeat("a,", 8_000_000) + "]", "skilltck package a.yaml", "200,?000"},
		"package size":         {"SKILL.md", skill(""), "truncate -s 100G big; skilltck package .", "1 GiB|1024 MiB"},
		"adapter message":      {"x", "", `skilltck certify -- sh -c 'printf "{"; exec tr "\0" x </dev/zero'`, "more than 64 MiB"},
		"feature size":         {"a.feature", "", "truncate -s 100G a.feature; skilltck certify --features .", "4 MiB"},
		"scenario file size":   {"test-a.md", "", "truncate -s 100G test-a.md; " + test + "--dry-run", "4 MiB"},
		"Markdown nesting":     {"test-a.md", scenario + strings.Repeat("> ", 500_000), test + "--dry-run", "100"},
		"labelled set":         {"x", "", "truncate -s 100G a.jsonl; skilltck calibrate --judge command:true a.jsonl", "64 MiB"},
		"behaviour report":     {"x", "", "truncate -s 100G a.json; skilltck merge a.json", "512 MiB"},
		"certification report": {"x", "", "truncate -s 100G a.json; skilltck matrix a.json", "64 MiB"},
		"result log":           {"test-a.md", scenario, "truncate -s 100G test-results.md; " + test + "--model command:'echo a' --record", "64 MiB"},
		"recording":            {"test-a.md", scenario, test + "--model command:'echo a' --cache c >/dev/null; find c -name '*.json' -exec truncate -s 100G {} +; skilltck test --skill a test-a.md --model command:'echo a' --cache c --replay", "64 MiB"},
		"model reply":          {"test-a.md", scenario, test + "--model command:yes", "more than 8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o644))
			r := capped(t, dir, c.script)
			assert.Contains(t, []int{1, 2}, r.code)
			assert.Regexp(t, c.want, r.stdout[:min(len(r.stdout), 2000)])
			assert.False(t, strings.Contains(r.stdout, "goroutine "), "it crashed")
		})
	}
}
