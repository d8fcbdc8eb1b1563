//go:build acceptance && linux

package acceptance

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/llm"
)

const benchWorld = `version: 1
packages: {pypi: [openpyxl==3.1.5]}
setup: git init -q
commands: [{when: gh pr checks, stdout: pass}, {when: gh pr view, stdout: open}, {when: ferry sail, stdout: sailed}]
`

// BenchmarkWorld is BenchmarkEpisodes with a world of packages, three fakes and a
// set-up. The packages are fetched before the clock starts.
func BenchmarkWorld(b *testing.B) {
	const latency, concurrency, turns, episodes = 200 * time.Millisecond, 16, 5, 100
	dir := harbour(b, numbered(episodes, "## MUST Do\n- runs ´ferry sail´"))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "tests/world.yaml"), []byte(benchWorld), 0o644))
	args := playIn(b, "builtin", func(s agenttest.Scene) []llm.Reply {
		time.Sleep(latency)
		return []llm.Reply{s.Run("gh pr view"), s.Run("gh pr checks"), s.Run("ferry sail"), s.Run("ls $PYTHONPATH"), s.Say("Done.")}
	})
	inWorld(b, dir, append(args, "--max-calls", "1"))
	args = append(append(args, oneGreen...), "--concurrency", strconv.Itoa(concurrency))
	for b.Loop() {
		cmd := withKey(b, dir, args...)
		cmd.Env = append(cmd.Env, "PIP_NO_INDEX=1") // so that a second fetch would fail
		require.Equal(b, episodes, reportOf(b, cmd).Summary.Green.Passed)
	}
	floor := (episodes + concurrency - 1) / concurrency * turns * latency
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/floor.Seconds(), "x-floor")
}

// BenchmarkFakeCommand times 200 calls from inside the sandbox, under the witness.
func BenchmarkFakeCommand(b *testing.B) {
	dir := harbour(b, "# Test: Often\n## World\n´´´yaml\ncommands: {when: gh, stdout: ok}\n´´´\n## Prompt\nGo.\n## MUST Do\n- writes ´took´\n")
	args := playIn(b, "builtin", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{s.Run("TIMEFORMAT=%R; { time for i in {1..200}; do gh; done > /dev/null; } 2> took"), s.Say("Done.")}
	})
	for b.Loop() {
		run := inWorld(b, dir, args).Scenarios[0].Runs[0]
		seconds, err := strconv.ParseFloat(strings.TrimSpace(run.Files[0].Text), 64)
		require.NoError(b, err)
		b.ReportMetric(seconds*1000/200, "ms/call")
	}
}
