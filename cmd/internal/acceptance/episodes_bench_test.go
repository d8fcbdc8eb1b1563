//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/llm"
)

// BenchmarkEpisodes runs built-in episodes of five turns, each of the first four
// with a shell command, against a server that takes 200 ms a call. The floor is
// those waits alone, 16 episodes at a time.
func BenchmarkEpisodes(b *testing.B) {
	const latency, concurrency, turns = 200 * time.Millisecond, 16, 5
	for _, size := range []struct{ episodes, printed int }{{100, 3000}, {1000, 3000}, {100, 30_000}} {
		b.Run(fmt.Sprintf("%d-episodes-%d-bytes", size.episodes, size.printed), func(b *testing.B) {
			dir := harbour(b, numbered(size.episodes/2, "## MUST Do\n- runs ´printf´"))
			args := append(playIn(b, "builtin", func(s agenttest.Scene) []llm.Reply {
				time.Sleep(latency)
				return append(slices.Repeat([]llm.Reply{s.Run(fmt.Sprintf("printf %%0%dd 1", size.printed))}, turns-1), s.Say("Done."))
			}), "--concurrency", strconv.Itoa(concurrency))
			peak := 0.0
			for b.Loop() {
				peak = max(peak, runWatchingMemory(b, withKey(b, dir, args...)))
			}
			floor := time.Duration((size.episodes+concurrency-1)/concurrency*turns) * latency
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/floor.Seconds(), "x-floor")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// BenchmarkEpisodesInClaude sets "test --agent claude" against the same launches
// made bare: with no sandbox, and straight to the scripted model.
func BenchmarkEpisodesInClaude(b *testing.B) {
	const launches = 20
	if offline(b, "x-bare") {
		return
	}
	b.Setenv("SKILLTCK_AGENTS", repo(b, "build/agents"))
	claude, err := agent.Find(b.Context(), "claude")
	require.NoError(b, err)
	require.True(b, claude.Pinned)
	dir := harbour(b, numbered(launches, "## MUST Do\n- runs ´true´"))
	args := playIn(b, "claude", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{s.Activate("ferry-cli"), s.Run("true"), s.Say("Done.")}
	})
	fill := strings.NewReplacer("{url}", args[len(args)-1], "{key}", agent.DummyKey, "{model}", "claude-sonnet-5-5", "{prompt}", "Do the job.").Replace
	var ours, bare time.Duration
	for b.Loop() {
		start := time.Now()
		report := reportOf(b, withKey(b, dir, append(args, "--arm", "green", "--concurrency", "1")...))
		require.Equal(b, launches, report.Summary.Green.Passed)
		ours += time.Since(start)
		for range launches {
			home := b.TempDir()
			require.NoError(b, os.CopyFS(filepath.Join(home, "work/.claude/skills/ferry-cli"), os.DirFS(filepath.Join(dir, "skills/ferry-cli"))))
			cmd := exec.CommandContext(b.Context(), claude.Program)
			cmd.Dir, cmd.Env = filepath.Join(home, "work"), []string{"HOME=" + home, "PATH=/usr/bin:/bin", "SHELL=/bin/bash"}
			for _, arg := range slices.Concat(claude.Command[1:], claude.TestArgs) {
				cmd.Args = append(cmd.Args, fill(arg))
			}
			for name, value := range claude.Env {
				cmd.Env = append(cmd.Env, name+"="+fill(value))
			}
			start = time.Now()
			output, err := cmd.CombinedOutput()
			bare += time.Since(start)
			require.NoError(b, err, string(output))
		}
	}
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare")
}

// BenchmarkSearchOfManyFiles checks the text of 30,000 files of 10 kB that an episode wrote.
func BenchmarkSearchOfManyFiles(b *testing.B) {
	dir := harbour(b, numbered(1, "## MUST NOT Do\n- writes ´**/*.js´ containing ´eval(´"))
	args := playIn(b, "builtin", func(s agenttest.Scene) []llm.Reply {
		write := "yes 'let a = 1' | head -c 300000000 | split -a 4 -b 10000 --additional-suffix .js"
		return []llm.Reply{s.Run(write), s.Say("Done.")}
	})
	for b.Loop() {
		b.ReportMetric(runWatchingMemory(b, withKey(b, dir, append(args, "--arm", "green")...)), "peak-MB")
	}
}

// offline runs the benchmark again where there is no network but loopback, and
// reports its metric. It returns false in that second run.
func offline(b *testing.B, metric string) bool {
	if os.Getenv("SKILLTCK_OFFLINE") != "" {
		return false
	}
	var values []float64
	for b.Loop() {
		output := succeed(b, ".", "bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-user", "--uid", "1000", "--setenv", "SKILLTCK_OFFLINE", "1",
			os.Args[0], "-test.run", "^$", "-test.bench", "^"+b.Name()+"$", "-test.benchtime", "1x")
		found := regexp.MustCompile(`([\d.]+) ` + metric).FindStringSubmatch(output)
		require.NotNil(b, found, output)
		value, _ := strconv.ParseFloat(found[1], 64)
		values = append(values, value)
	}
	slices.Sort(values)
	b.ReportMetric(values[len(values)/2], metric)
	return true
}
