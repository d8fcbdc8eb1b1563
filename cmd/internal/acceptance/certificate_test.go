//go:build acceptance

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCountsOfShapesAreThoseOfThePublishedSkills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, dir, "tar", "-xzf", shared(t, "data/skills.tar.gz"))
	out := run(t, repo(t, "."), "go", "run", "./cmd/internal/countshapes", filepath.Join(dir, "skills"))
	require.Zero(t, out.code, out.stderr)
	stored, err := os.ReadFile(repo(t, "internal/reach/counts.txt"))
	require.NoError(t, err)
	assert.Equal(t, string(stored), out.stdout, "run: scripts/measure-reach --count")
}

// BenchmarkStaleKnownFailures sets a file of 100,000 stale entries against one of
// 10,000, with every report written. A ratio of 10 or less is linear.
func BenchmarkStaleKnownFailures(b *testing.B) {
	dir := b.TempDir()
	took := map[int]time.Duration{}
	for b.Loop() {
		for _, entries := range []int{10_000, 100_000} {
			var known strings.Builder
			for i := range entries {
				fmt.Fprintf(&known, "loading.gone-%d\n", i)
			}
			require.NoError(b, os.WriteFile(filepath.Join(dir, "known.txt"), []byte(known.String()), 0o644))
			began := time.Now()
			out := skilltck(b, dir, "certify", "--id", "loading.minimal", "--known-failures", "known.txt", "--junit", "r.xml", "--html", "r.html")
			took[entries] += time.Since(began)
			require.Equal(b, 1, out.code, out.stderr)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[100_000].Seconds()/float64(b.N), "s-for-100000")
	b.ReportMetric(float64(took[100_000])/float64(took[10_000]), "x-10000")
}
