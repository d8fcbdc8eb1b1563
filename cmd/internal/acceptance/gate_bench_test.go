//go:build acceptance

package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

const gateScenarios = 20

// A noisyModel passes each scenario at a set rate: one with the edited skill, and
// one with the old skill or none.
type noisyModel struct {
	sync.Mutex
	random        *rand.Rand
	before, after [gateScenarios]float64
}

func (m *noisyModel) Complete(_ context.Context, req judge.Request) (judge.Response, error) {
	m.Lock()
	defer m.Unlock()
	i, err := strconv.Atoi(strings.TrimSpace(req.Prompt))
	rate := m.before[i]
	if strings.Contains(req.System, "edited") {
		rate = m.after[i]
	}
	return judge.Response{Text: strconv.FormatBool(m.random.Float64() < rate)}, err
}

// terminalBench draws from Beta(3.19, 0.26), by Jöhnk's method.
func (m *noisyModel) terminalBench() float64 {
	for {
		x, y := math.Pow(m.random.Float64(), 1/3.19), math.Pow(m.random.Float64(), 1/0.26)
		if x+y <= 1 {
			return x / (x + y)
		}
	}
}

// BenchmarkGate runs the binary on 20 scenarios whose pass rates are known, to
// compare with the exact sums in judge/internal/stats. Give -benchtime 200x.
func BenchmarkGate(b *testing.B) {
	model := &noisyModel{random: rand.New(rand.NewPCG(1, 2))}
	server := judgetest.NewServer(model)
	defer server.Close()
	dir := writeEditedSkill(b)
	// Nights passed of 26, without and with skills, in Supabase's seven evals.
	supabase := [][2]float64{{25, 24}, {26, 26}, {26, 26}, {24, 25}, {26, 26}, {15, 25}, {26, 26}}
	const trueLift = 10.0 / 26 / 7
	for _, name := range []string{"default", "default-fall", "against", "against-fall"} {
		b.Run(name, func(b *testing.B) {
			against, fall := strings.HasPrefix(name, "against"), strings.HasSuffix(name, "fall")
			args := []string{"test", "--model", "openai:m", "--base-url", server.URL + "/v1", "--json"}
			if against {
				args = append(args, "--against", "main")
			}
			red, caught, held, episodes := 0, 0, 0, 0
			for b.Loop() {
				for i := range gateScenarios {
					nights := supabase[model.random.IntN(len(supabase))]
					model.before[i], model.after[i] = nights[0]/26, nights[1]/26
					if against {
						model.before[i] = model.terminalBench()
						model.after[i] = model.before[i]
					}
				}
				if fall {
					model.after[0] = 0.1
				}
				out := skilltck(b, dir, args...)
				require.Less(b, out.code, 2, out.stderr)
				var report judge.Report
				require.NoError(b, json.Unmarshal([]byte(out.stdout), &report))
				red, episodes = red+out.code, episodes+report.Calls
				if first := report.Scenarios[0]; first.Change == judge.ChangeBroke || !against && first.Failed() {
					caught++
				}
				if lift := report.Summary.Lift; lift != nil && lift.Low <= trueLift && trueLift <= lift.High {
					held++
				}
			}
			percent := func(count int) float64 { return 100 * float64(count) / float64(b.N) }
			if fall {
				b.ReportMetric(percent(b.N-caught), "%missed")
				return
			}
			b.ReportMetric(percent(red), "%red")
			b.ReportMetric(float64(episodes)/float64(b.N*gateScenarios), "episodes/scenario")
			if !against {
				b.ReportMetric(percent(held), "%lift-held")
			}
		})
	}
}

// writeEditedSkill makes a repository whose one skill has an edit that is not committed.
func writeEditedSkill(b *testing.B) (dir string) {
	dir = b.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, "skills/noisy", name)
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(b, os.WriteFile(path, []byte(text), 0o644))
	}
	var tests strings.Builder
	for i := range gateScenarios {
		fmt.Fprintf(&tests, "# Test: Number %d\n## Prompt\n%[1]d\n## MUST Contain\n- contains 'true'\n", i)
	}
	const skill = "---\nname: noisy\ndescription: Noise.\n---\nSay true.\n"
	write("tests/test-noisy.md", tests.String())
	write("SKILL.md", skill)
	for _, command := range []string{"init -q -b main", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm first"} {
		require.Zero(b, run(b, dir, "git", strings.Fields(command)...).code)
	}
	write("SKILL.md", skill+"It was edited.\n")
	return dir
}
