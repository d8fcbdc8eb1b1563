//go:build acceptance

package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/features"
)

// BenchmarkCertifySpec compares a run of the specification's features with its
// longest wait, 3 s, below which no run can go.
func BenchmarkCertifySpec(b *testing.B) {
	for name, adapter := range map[string][]string{"in-process": nil, "adapter": {"--", repo(b, "build/skilltck"), "adapter"}} {
		b.Run(name, func(b *testing.B) {
			args := append([]string{"certify", "--features", shared(b, "spec")}, adapter...)
			for b.Loop() {
				succeed(b, ".", repo(b, "build/skilltck"), args...)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/3, "x-floor")
		})
	}
}

// BenchmarkCertifyGrowth compares the loading profile with ten copies of it, and
// a run through the protocol with one in process.
func BenchmarkCertifyGrowth(b *testing.B) {
	binary := repo(b, "build/skilltck")
	one, ten := copiesOfLoading(b, 1), copiesOfLoading(b, 10)
	runs := [][]string{{one}, {ten}, {one, "--", binary, "adapter"}, {ten, "--", binary, "adapter"}}
	took := make([]float64, len(runs))
	for b.Loop() {
		for i, args := range runs {
			began := time.Now()
			succeed(b, ".", binary, append([]string{"certify", "--features"}, args...)...)
			took[i] += time.Since(began).Seconds()
		}
	}
	b.ReportMetric(took[0]/float64(b.N), "s/1x")
	b.ReportMetric(took[1]/took[0], "10x/1x")
	b.ReportMetric(took[2]/took[0], "adapter/in-process-1x")
	b.ReportMetric(took[3]/took[1], "adapter/in-process-10x")
}

func copiesOfLoading(b *testing.B, n int) string {
	b.Helper()
	dir := b.TempDir()
	names, err := fs.Glob(features.FS, "loading/*.feature")
	require.NoError(b, err)
	for i := range n {
		for _, name := range names {
			data, err := features.FS.ReadFile(name)
			require.NoError(b, err)
			text := strings.ReplaceAll(string(data), "@id:", fmt.Sprintf("@id:%d.", i))
			require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, "-", filepath.Base(name))), []byte(text), 0o644))
		}
	}
	return dir
}
