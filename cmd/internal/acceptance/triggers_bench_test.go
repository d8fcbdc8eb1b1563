//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkTriggerDryRun plans ten queries for each of 50 skills, and then of 500.
// Every skill competes for every query, and yet the time should grow about tenfold.
func BenchmarkTriggerDryRun(b *testing.B) {
	dirs := []string{writeTriggerSuite(b, 50), writeTriggerSuite(b, 500)}
	var took [2]time.Duration
	for b.Loop() {
		for i, dir := range dirs {
			cmd := exec.CommandContext(b.Context(), repo(b, "build/skilltck"), "test", "--dry-run", "--agent", "builtin")
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
			start := time.Now()
			require.NoError(b, cmd.Run())
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-50-skills")
}

func writeTriggerSuite(b *testing.B, skills int) string {
	b.Helper()
	dir := b.TempDir()
	require.NoError(b, exec.CommandContext(b.Context(), "git", "init", "-q", dir).Run())
	for i := range skills {
		var queries []string
		for q := range 10 {
			queries = append(queries, fmt.Sprintf(`{"query": "Do task %d in way %d", "should_trigger": %t}`, i, q, q%2 == 0))
		}
		folder := filepath.Join(dir, "skills", fmt.Sprint("skill-", i))
		text := fmt.Sprintf("---\nname: skill-%d\ndescription: Does task %[1]d.\n---\n", i) + strings.Repeat("A step of the task.\n", 50)
		require.NoError(b, os.MkdirAll(filepath.Join(folder, "evals"), 0o755))
		require.NoError(b, os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(text), 0o644))
		require.NoError(b, os.WriteFile(filepath.Join(folder, "evals", "triggers.json"), []byte("["+strings.Join(queries, ",\n")+"]"), 0o644))
	}
	return dir
}
