//go:build acceptance

package acceptance

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/compare"
)

// comparedAgents are fast, and differ: one activates by name and has a listing budget,
// one reads by path. SKILLTCK_TEST_AGENTS names others, or all.
func comparedAgents() []string {
	names := agent.Expand([]string{cmp.Or(os.Getenv("SKILLTCK_TEST_AGENTS"), "claude,crush")})
	return slices.DeleteFunc(names, func(name string) bool { return name == agent.BuiltinName })
}

// pinned finds the installed copy of an agent, and never one that is on PATH.
func pinned(t testing.TB, name string) *survey.Surveyor {
	t.Helper()
	if os.Getenv(sandbox.InstallVariable) == "" {
		t.Setenv(sandbox.InstallVariable, repo(t, "build/agents"))
	}
	succeed(t, ".", repo(t, "build/skilltck"), "agents", "install", name)
	a, err := agent.Find(t.Context(), name)
	require.NoError(t, err)
	require.True(t, a.Pinned)
	sb, err := sandbox.New(t.Context(), sandbox.Options{})
	require.NoError(t, err)
	return &survey.Surveyor{Agent: a, Sandbox: sb, Timeout: 5 * time.Minute}
}

func compareInCrowds(t testing.TB, dir, name string) (report compare.Report) {
	t.Helper()
	got := skilltck(t, dir, "compare", "--agent", name, "--timeout", "5m", "--json", "skills")
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	require.Empty(t, report.Loaders[0].Error)
	return report
}

// arrival is as much of a result as a plain search can tell.
type arrival struct{ Offered, Description, Body bool }

var readLineNumber = regexp.MustCompile(`(?m)^ *\d+\|`)

// launchAlone starts the agent with one skill and nothing else. It uses none of the
// survey's controls, rounds or matching, so it checks those too.
func launchAlone(t testing.TB, s *survey.Surveyor, dir string, skill compare.Skill) (arrival, error) {
	data, err := os.ReadFile(filepath.Join(dir, skill.Location))
	if err != nil {
		return arrival{}, err
	}
	folder := filepath.Base(filepath.Dir(skill.Location))
	meant := survey.NewSample(folder+"/SKILL.md", data)
	// Copilot lists "My Skill" as my-skill.
	name := cmp.Or(meant.Name, folder)
	names := slices.Compact([]string{name, strings.ToLower(strings.Join(strings.Fields(name), "-")), folder})
	seen, err := s.Observe(t.Context(), func(box *sandbox.Box) error {
		return os.CopyFS(filepath.Join(s.Agent.SkillDir(box), folder), os.DirFS(filepath.Join(dir, "skills", folder)))
	}, func(box *sandbox.Box, _ string) (turns [][]survey.Target) {
		for _, name := range names {
			turns = append(turns, []survey.Target{{Name: name, Location: filepath.Join(s.Agent.SkillDir(box), meant.Path)}})
		}
		return turns
	})
	replies := strings.Join(slices.Concat(seen.Replies...), "\n")
	listing, reply := textsearch.New(seen.Listing), textsearch.New(replies, readLineNumber.ReplaceAllString(replies, ""))
	start := strings.TrimSpace(meant.Body)
	offered := reply.Has(start[:min(len(start), 40)]) && slices.ContainsFunc(names, listing.Has)
	if s.Agent.Activate.Uses("location") {
		offered = listing.Has(meant.Path)
	}
	offered = offered || meant.Description != "" && listing.Has(meant.Description)
	return arrival{offered, offered && listing.Has(meant.Description), offered && reply.Has(meant.Body)}, err
}

// checkAlone launches the agent once for each skill, as many at a time as compare does.
func checkAlone(t testing.TB, s *survey.Surveyor, dir string, skills []compare.Skill) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(max(runtime.GOMAXPROCS(0), 2))
	for _, skill := range skills {
		group.Go(func() error {
			alone, err := launchAlone(t, s, dir, skill)
			r := skill.Results[0]
			crowd := arrival{r.Status == compare.Loaded || r.Status == compare.Changed, r.Delivered.Description == compare.Whole, r.Delivered.Body == compare.Whole}
			assert.Equal(t, alone, crowd, "%s: %+v", skill.Location, r)
			return err
		})
	}
	require.NoError(t, group.Wait())
}

// Half of the sample is skills that lose something, if there are so many, since those are the ones accused.
func TestCompareAgreesWithOneLaunchForEachSkill(t *testing.T) {
	dir := drawRealSkills(t, 300, 13)
	for _, name := range comparedAgents() {
		t.Run(name, func(t *testing.T) {
			s := pinned(t, name)
			report := compareInCrowds(t, dir, name)
			var accused, others []compare.Skill
			for _, i := range rand.New(rand.NewPCG(13, 0)).Perm(len(report.Skills)) {
				why := report.Skills[i].Results[0].Why
				if len(accused) < 15 && (why.Status != compare.Cause{} || why.Body != compare.Cause{} || why.Description.Summary != "" && !why.Description.Everywhere) {
					accused = append(accused, report.Skills[i])
				} else {
					others = append(others, report.Skills[i])
				}
			}
			t.Logf("%v; %d of the sample lose something", report.Loaders[0].Counts, len(accused))
			checkAlone(t, s, dir, append(accused, others...)[:30])
		})
	}
}

// BenchmarkCompareAgents compares one run on 300 real skills with one launch for
// each of them, which is timed on every fifteenth.
func BenchmarkCompareAgents(b *testing.B) {
	dir := drawRealSkills(b, 300, 13)
	for _, name := range comparedAgents() {
		b.Run(name, func(b *testing.B) {
			s := pinned(b, name)
			var crowds, alone time.Duration
			for b.Loop() {
				start := time.Now()
				report := compareInCrowds(b, dir, name)
				crowds += time.Since(start)
				var sample []compare.Skill
				for chunk := range slices.Chunk(report.Skills, 15) {
					sample = append(sample, chunk[0])
				}
				start = time.Now()
				checkAlone(b, s, dir, sample)
				alone += 15 * time.Since(start)
			}
			b.ReportMetric(float64(crowds)/float64(alone), "x-one-launch-each")
			b.ReportMetric(crowds.Seconds()/float64(b.N), "s-compare")
		})
	}
}
