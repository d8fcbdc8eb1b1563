package doctor

import (
	"fmt"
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
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (error|warning) \\|").FindAllStringSubmatch(content(t, "../../docs/doctor.md"), -1) {
		got = append(got, row[1]+" "+row[2])
	}
	assert.Equal(t, want, got)
}

func TestRulesHoldsThoseOfTheYAMLParsers(t *testing.T) {
	paths, err := filepath.Glob("../skill*/*.go")
	require.NoError(t, err)
	var want []string
	got := []string{"package-link"} // only a folder has links, and doctor reads none as a package
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			for _, m := range regexp.MustCompile(`= "((?:config|package)-[a-z-]+)"`).FindAllStringSubmatch(content(t, path), -1) {
				want = append(want, m[1])
			}
		}
	}
	for _, r := range Rules() {
		if strings.HasPrefix(r.ID, "config-") || strings.HasPrefix(r.ID, "package-") {
			got = append(got, r.ID)
		}
	}
	assert.ElementsMatch(t, want, got)
}
