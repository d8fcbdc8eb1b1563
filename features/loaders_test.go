package features_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/pkg/contract"
)

// The page on real loaders must agree with their known failures, which
// scripts/certify-loaders holds to the truth, and must give the cause of each
// one that counts against a loader.
func TestLoadersPageAgreesWithTheKnownFailures(t *testing.T) {
	const update = "run: scripts/certify-loaders --update"
	text, err := os.ReadFile("../docs/loaders.md")
	require.NoError(t, err)
	page := string(text)
	scenarios, err := conformance.List(conformance.Options{})
	require.NoError(t, err)

	rows := regexp.MustCompile(`(?m)^\| ([a-z]+) \| (\S+) \S+ \| (\S+ \| \S+) \|`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, rows)
	unlisted, err := filepath.Glob("../examples/adapters/*/known-failures.txt")
	require.NoError(t, err)
	for _, row := range rows {
		profile, loader := contract.Profile(row[1]), row[2]
		dir := filepath.Join("../examples/adapters", loader)
		unlisted = slices.DeleteFunc(unlisted, func(file string) bool { return filepath.Dir(file) == dir })
		failing := knownOf(t, dir)

		passed, total := map[conformance.Level]int{}, map[conformance.Level]int{}
		for _, s := range scenarios {
			if s.Profile != profile {
				continue
			}
			total[s.Level]++
			if !slices.Contains(failing, s.ID) {
				passed[s.Level]++
			} else if s.Level == conformance.Must || profile == contract.ProfileValidation {
				assert.True(t, givesCause(page, loader, s.ID), "the page does not say why %s fails %s", loader, s.ID)
			}
		}
		want := fmt.Sprintf("%d/%d | %d/%d", passed[conformance.Must], total[conformance.Must], passed[conformance.Should], total[conformance.Should])
		assert.Equal(t, want, row[3], "%s on %s; %s", loader, profile, update)
	}
	assert.Equal(t, []string{filepath.FromSlash("../examples/adapters/starter/known-failures.txt")}, unlisted, "only the toy is left out of the matrix")
}

// knownOf returns the scenarios that an adapter is known to fail or crash on.
func knownOf(t *testing.T, dir string) (ids []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "known-*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "%s is no adapter", dir)
	for _, file := range files {
		more, err := knownfail.Read(file)
		require.NoError(t, err)
		ids = append(ids, more...)
	}
	return ids
}

// givesCause reports whether a row names the loader, and the scenario or its outline.
func givesCause(page, loader, id string) bool {
	outline := strings.Join(strings.Split(id, ".")[:2], ".")
	for row := range strings.Lines(page) {
		names := func(s string) bool { return strings.Contains(row, "`"+s+"`") }
		if names(loader) && (names(id) || names(outline)) {
			return true
		}
	}
	return false
}
