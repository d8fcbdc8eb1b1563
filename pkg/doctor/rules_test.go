package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDocsListEveryRule(t *testing.T) {
	var want, got []string
	for _, r := range Rules() {
		want = append(want, fmt.Sprint(r.ID, " ", r.Severity))
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (error|warning) \\|").FindAllStringSubmatch(content(t, "../../docs/rules.md"), -1) {
		got = append(got, row[1]+" "+row[2])
	}
	assert.Equal(t, want, got)
}

func TestRulesHoldsThoseOfTheSkillYAMLParser(t *testing.T) {
	const dir = "../skillconfig"
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	var want, got []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			for _, m := range regexp.MustCompile(`= "(config-[a-z-]+)"`).FindAllStringSubmatch(content(t, filepath.Join(dir, name)), -1) {
				want = append(want, m[1])
			}
		}
	}
	for _, r := range Rules() {
		if strings.HasPrefix(r.ID, "config-") {
			got = append(got, r.ID)
		}
	}
	assert.ElementsMatch(t, want, got)
}
