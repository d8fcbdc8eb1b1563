//go:build acceptance && linux

package acceptance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

// BenchmarkBehaviour runs the binary against a server that takes 200 ms a call.
// The floor is those waits alone, 16 at a time.
func BenchmarkBehaviour(b *testing.B) {
	const latency, concurrency = 200 * time.Millisecond, 16
	for _, scenarios := range []int{100, 1000} {
		b.Run(fmt.Sprint(scenarios, "-scenarios"), func(b *testing.B) {
			dir := writeBehaviourSuite(b, scenarios)
			var calls atomic.Int64
			args := serveModel(b, judge.ClientFunc(func(_ context.Context, req judge.Request) (judge.Response, error) {
				calls.Add(1)
				time.Sleep(latency)
				if req.Schema != nil {
					return judgetest.Literal(req)
				}
				return judge.Response{Text: strings.Repeat("Some words that fill an answer. ", 60) + req.System[:min(len(req.System), 40)]}, nil
			}), "--concurrency", strconv.Itoa(concurrency), "--json", "--judge-method", "checklist")
			peak := 0.0
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), repo(b, "build/skilltck"), args...)
				cmd.Dir, cmd.Env = dir, []string{}
				peak = max(peak, runWatchingMemory(b, cmd))
			}
			floor := time.Duration(calls.Load()/int64(b.N)) * latency / concurrency
			b.ReportMetric(float64(calls.Load())/float64(b.N*scenarios), "calls/scenario")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/floor.Seconds(), "x-floor")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// runWatchingMemory reads the peak from /proc, since a child's rusage starts at
// that of its parent.
func runWatchingMemory(b *testing.B, cmd *exec.Cmd) (megabytes float64) {
	highWater := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	require.NoError(b, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			require.NoError(b, err)
			return megabytes
		case <-time.After(5 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if m := highWater.FindSubmatch(status); m != nil {
				kilobytes, _ := strconv.ParseFloat(string(m[1]), 64)
				megabytes = kilobytes * 1024 / 1e6
			}
		}
	}
}
