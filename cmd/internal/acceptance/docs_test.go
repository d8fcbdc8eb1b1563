//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestTheCommandsInTheDocs runs each "$ " line of a console block, and compares
// what it prints with the lines below it. There "…" stands for any text, and on
// a line of its own for any lines. A page's commands share one copy of examples/.
func TestTheCommandsInTheDocs(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(filepath.Join(repo(t, "docs"), "*.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	for _, page := range append(pages, repo(t, "README.md")) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		found := blocks.FindAllStringSubmatch(string(text), -1)
		if len(found) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			succeed(t, repo(t, "."), "sh", "-c", `git ls-files -z examples | xargs -0 cp -P --parents -t "$0"`, dir)
			for _, block := range found {
				for _, exchange := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					command, want, _ := strings.Cut(exchange, "\n")
					got := run(t, dir, "env", "PATH="+repo(t, "build")+":"+os.Getenv("PATH"), "sh", "-c", "exec 2>&1; "+command).stdout
					assert.True(t, transcript(want).MatchString(strings.TrimSpace(got)+"\n"), "$ %s\nthe page has:\n%s\nit printed:\n%s", command, want, got)
				}
			}
		})
	}
}

func transcript(text string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if strings.TrimSpace(line) == "…" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(` *` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "…", ".*") + ` *\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`)
}
