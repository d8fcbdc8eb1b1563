//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// installAgnix returns the linter agnix from its makers' wheel, which holds the
// program. Their npm package holds only a script that downloads it.
func installAgnix(b *testing.B) string {
	b.Helper()
	const version = "0.59.3"
	dir := filepath.Join(repo(b, "build"), "agnix-"+version)
	program := filepath.Join(dir, "bin", "agnix")
	if _, err := os.Stat(program); err != nil {
		succeed(b, ".", "python3", "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary", ":all:", "--target", dir, "agnix=="+version)
	}
	return program
}

// BenchmarkDoctorTargetsBesideAgnix times doctor with every agent as a target on
// the real skills, and agnix on the same folder.
func BenchmarkDoctorTargetsBesideAgnix(b *testing.B) {
	binary, agnix, dir := repo(b, "build/skilltck"), installAgnix(b), copiesOfRealSkills(b, 1, 1)
	for b.Loop() {
		seconds := medianSeconds(b, dir, catFloor, []string{binary, "doctor", "--target", "all", "."})
		// agnix takes seconds, so one run is precise enough.
		start := time.Now()
		require.Contains(b, run(b, dir, agnix, ".").stdout, "SKILL.md", "agnix has read the skills")
		agnixSeconds := time.Since(start).Seconds()
		b.ReportMetric(agnixSeconds/seconds[0], "agnix-x-cat")
		b.ReportMetric(seconds[1]/agnixSeconds, "target-all-x-agnix")
		b.ReportMetric(seconds[1]*1000, "target-all-ms")
		b.ReportMetric(seconds[1]/seconds[0], "target-all-x-cat")
	}
	b.ReportMetric(0, "ns/op")
}
