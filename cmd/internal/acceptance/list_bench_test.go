//go:build acceptance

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
)

// copiesOfRealSkills returns a folder with n copies of the real skills. Each
// copy has names of its own, so that it adds skills and not clashes. Every body
// is repeated to the given multiple of its size.
func copiesOfRealSkills(b *testing.B, n, bodyTimes int) string {
	b.Helper()
	from, files := unpackRealSkills(b)
	dir, name := b.TempDir(), regexp.MustCompile(`(?m)^name: *["']?`)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(from, file.Path))
		require.NoError(b, err)
		text := string(data) + strings.Repeat("Filler without a link.\n", (bodyTimes-1)*len(data)/23)
		for i := range n {
			path, renamed := filepath.Join(dir, strconv.Itoa(i), file.Path), text
			if at := name.FindStringIndex(text); at != nil && i > 0 {
				prefix := fmt.Sprintf("c%d-", i)
				renamed = text[:at[1]] + prefix + text[at[1]:]
				parts := strings.Split(file.Path, "/")
				path = filepath.Join(dir, strconv.Itoa(i), prefix+strings.Join(parts[:len(parts)-1], "/"+prefix), "SKILL.md")
			}
			require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(b, os.WriteFile(path, []byte(renamed), 0o644))
		}
	}
	succeed(b, dir, "sync") // or the writing-out would be timed too
	return dir
}

// medianSeconds runs the commands in turns, with their output discarded, and
// returns the median wall time of each.
func medianSeconds(b *testing.B, dir string, commands ...[]string) []float64 {
	b.Helper()
	const rounds = 7
	times := make([][]float64, len(commands))
	for range rounds {
		for i, command := range commands {
			cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
			cmd.Dir = dir
			start := time.Now()
			err := cmd.Run()
			times[i] = append(times[i], time.Since(start).Seconds())
			require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode(), "%v: %v", command, err)
		}
	}
	medians := make([]float64, len(commands))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
	}
	return medians
}

var catFloor = []string{"find", ".", "-name", "SKILL.md", "-exec", "cat", "{}", "+"}

// benchmarkAgainstCat times a command on the real skills and on ten times as
// many. The ratios include the start-up time, which is also given apart.
func benchmarkAgainstCat(b *testing.B, command string) {
	binary, one, ten := repo(b, "build/skilltck"), copiesOfRealSkills(b, 1, 1), copiesOfRealSkills(b, 10, 1)
	commands := [][]string{catFloor, {binary, command, "."}, {binary, command, "--json", "."}, {binary, "--version"}}
	for b.Loop() {
		small, large := medianSeconds(b, one, commands...), medianSeconds(b, ten, commands...)
		b.ReportMetric(small[1]*1000, "ms@1x")
		b.ReportMetric(small[1]/small[0], "x-cat@1x")
		b.ReportMetric(small[2]/small[0], "json-x-cat@1x")
		b.ReportMetric(large[1]/large[0], "x-cat@10x")
		b.ReportMetric(large[2]/large[0], "json-x-cat@10x")
		b.ReportMetric((large[1]-large[3])/(small[1]-small[3]), "10x/1x")
		b.ReportMetric(small[3]*1000, "start-up-ms")
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkList(b *testing.B) { benchmarkAgainstCat(b, "list") }

func BenchmarkDoctor(b *testing.B) { benchmarkAgainstCat(b, "doctor") }

// skills-ref's command takes one skill, so its library is called in one process,
// which is the fastest way to use it.
func BenchmarkDoctorBesideSkillsRef(b *testing.B) {
	const validateAll = `
import pathlib, skills_ref
for file in pathlib.Path(".").rglob("SKILL.md"):
    try:
        skills_ref.validate(file.parent)
    except Exception:
        pass
`
	python, dir := repo(b, "examples/adapters/skills-ref/.venv/bin/python"), copiesOfRealSkills(b, 1, 1)
	succeed(b, dir, python, "-c", "import skills_ref")
	for b.Loop() {
		seconds := medianSeconds(b, dir, catFloor, []string{repo(b, "build/skilltck"), "doctor", "."}, []string{python, "-c", validateAll})
		b.ReportMetric(seconds[1]/seconds[0], "doctor-x-cat")
		b.ReportMetric(seconds[2]/seconds[0], "skills-ref-x-cat")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkListAndDoctorMemory compares the peak resident memory on the real
// skills with that on the same skills with bodies ten times as large.
func BenchmarkListAndDoctorMemory(b *testing.B) {
	// A child's peak starts from its parent's, so the parent must be small.
	const measure = `
import resource, subprocess, sys
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode == 1
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
`
	usual, large := copiesOfRealSkills(b, 1, 1), copiesOfRealSkills(b, 1, 10)
	peakMiB := func(dir, command string) float64 {
		return decodeJSON[float64](b, succeed(b, dir, "python3", "-c", measure, repo(b, "build/skilltck"), command, "."))
	}
	for b.Loop() {
		for _, command := range []string{"list", "doctor"} {
			peak := peakMiB(usual, command)
			b.ReportMetric(peak, command+"-MiB")
			b.ReportMetric(peakMiB(large, command)/peak, command+"-10x-bodies/1x")
		}
	}
	b.ReportMetric(0, "ns/op")
}
