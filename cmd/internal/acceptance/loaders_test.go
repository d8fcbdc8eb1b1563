//go:build acceptance

package acceptance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/pkg/compare"
)

// realLoaders returns the command of each loader that .ci/checks/adapters.sh installs.
func realLoaders(t testing.TB) map[string][]string {
	t.Helper()
	repo(t, "examples/adapters/deepagents/node_modules")
	return map[string][]string{
		"deepagents": {"node", repo(t, "examples/adapters/deepagents/adapter.mjs")},
		"eino":       {repo(t, "build/loaders/eino")},
		"skills-ref": {repo(t, "examples/adapters/skills-ref/.venv/bin/python"), repo(t, "examples/adapters/skills-ref/adapter.py")},
	}
}

// compareRealLoaders returns each loader's statuses for these skills, by folder name.
func compareRealLoaders(t *testing.T, skills map[string]string) map[string][]compare.Status {
	t.Helper()
	dir := t.TempDir()
	for folder, text := range skills {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, folder), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, folder, "SKILL.md"), []byte(text), 0o644))
	}
	args := []string{"compare", "--json", "."}
	for name, command := range realLoaders(t) {
		args = append(args, "--adapter", name+"="+proc.Join(command...))
	}
	out := skilltck(t, dir, args...)
	require.Equal(t, 1, out.code, out.stderr)

	var report compare.Report
	require.NoError(t, json.Unmarshal([]byte(out.stdout), &report))
	statuses := map[string][]compare.Status{}
	for _, skill := range report.Skills {
		for _, result := range skill.Results {
			statuses[result.Loader] = append(statuses[result.Loader], result.Status)
			assert.Equal(t, result.Status == compare.NotFound, result.TooDeep)
		}
	}
	return statuses
}

func TestCompareThroughRealLoaders(t *testing.T) {
	assert.Equal(t, map[string][]compare.Status{
		"deepagents": {compare.Loaded, compare.Loaded, compare.NotFound},
		"eino":       {compare.Rejected, compare.Blocked, compare.Blocked},
		"skills-ref": {compare.Rejected, compare.Changed, compare.NotFound},
	}, compareRealLoaders(t, map[string]string{
		"bom":         "\ufeff---\nname: bom\ndescription: Sorts seeds.\n---\n",
		"dashes":      "---\nname: dashes\ndescription: Sorts seeds --- then bulbs.\n---\n",
		"garden/deep": "---\nname: deep\ndescription: Sorts seeds.\n---\n",
	}))
}

func TestCompareAClashThroughRealLoaders(t *testing.T) {
	assert.Equal(t, map[string][]compare.Status{
		"deepagents": {compare.Shadowed, compare.Loaded},
		"eino":       {compare.Loaded, compare.Shadowed},
		"skills-ref": {compare.Loaded, compare.Loaded},
	}, compareRealLoaders(t, map[string]string{
		"a": "---\nname: twin\ndescription: First.\n---\n",
		"b": "---\nname: twin\ndescription: Second.\n---\n",
	}))
}

// The loops that implementers copy must keep a loader's prints off stdout, and
// turn its exceptions into refusals.
func TestProtocolLoopsKeepStdoutClean(t *testing.T) {
	for program, source := range map[string][]string{
		"python3": {"-B", "-c", `import os, serve
def load(params):
    print("noise"); os.system("echo noise")
    return {"skills": params["dirs"]}
serve.serve("toy", "1", ["loading"], {"skills/load": load})`},
		"node": {"--input-type=module", "-e", `import { serve } from "./serve.mjs";
const load = ({ dirs }) => { console.log("noise"); return { skills: [...dirs] }; };
await serve({ name: "toy", version: "1", profiles: ["loading"] }, { "skills/load": load });`},
	} {
		t.Run(program, func(t *testing.T) {
			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), program, source...)
			cmd.Dir, cmd.Stderr = repo(t, "examples/adapters"), &stderr
			cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"skills/load","params":{}}
{"jsonrpc":"2.0","id":2,"method":"toString","params":{}}
{"jsonrpc":"2.0","id":3,"method":"skills/load","params":{"dirs":["é"]}}
`)
			stdout, err := cmd.Output()
			require.NoError(t, err, stderr.String())
			replies := strings.Split(strings.TrimSpace(string(stdout)), "\n")
			require.Len(t, replies, 3)
			assert.Regexp(t, `"result": ?\{"skills": ?\[\], ?"error": ?"\w+Error`, replies[0], "what a loader throws is its refusal")
			assert.Contains(t, replies[1], "-32601")
			assert.JSONEq(t, `{"jsonrpc":"2.0","id":3,"result":{"skills":["é"]}}`, replies[2])
			assert.Contains(t, stderr.String(), "noise")
		})
	}
}

// BenchmarkCertifyNodeAdapter runs the whole loading profile against a real
// Node loader. Its floor is the adapter's start-up: the same command, with
// nothing to answer.
func BenchmarkCertifyNodeAdapter(b *testing.B) {
	command := realLoaders(b)["deepagents"]
	args := append([]string{"certify", "--profile", "loading", "--known-failures", "known-failures.txt", "--"}, command...)
	dir := filepath.Dir(command[1])
	var startUp, whole time.Duration
	for b.Loop() {
		began := time.Now()
		require.Zero(b, run(b, dir, command[0], command[1:]...).code)
		started := time.Now()
		out := skilltck(b, dir, args...)
		startUp, whole = startUp+started.Sub(began), whole+time.Since(started)
		require.Zero(b, out.code, out.stdout+out.stderr)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(startUp.Seconds()/float64(b.N), "s-start-up")
	b.ReportMetric((whole-startUp).Seconds()/float64(b.N), "s-beyond-start-up")
	b.ReportMetric(float64(whole)/float64(startUp), "x-start-up")
}
