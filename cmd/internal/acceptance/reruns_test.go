//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/llm"
)

// Each job learns about the skill's files in another way, and repeats what it saw.
var jobs = map[string]func(s agenttest.Scene, skill string) llm.Reply{
	"none":   func(s agenttest.Scene, _ string) llm.Reply { return s.Run("cat input.txt") },
	"tool":   func(s agenttest.Scene, skill string) llm.Reply { return s.Read(skill + "/references/one.md") },
	"script": func(s agenttest.Scene, skill string) llm.Reply { return s.Run(skill + "/scripts/show") },
	"search": func(s agenttest.Scene, skill string) llm.Reply { return s.Run("grep -rh MARK " + skill + "/notes") },
	"sizes": func(s agenttest.Scene, skill string) llm.Reply {
		return s.Run("find " + skill + "/assets -type f -printf 'MARK%s '")
	},
	"shared": func(s agenttest.Scene, skill string) llm.Reply {
		return s.Run("cat " + skill + "/../../docs/shared.md")
	},
}

// A rerun is a repository whose scenarios are those jobs, with a model that notes which it was asked for.
type rerun struct {
	t    *testing.T
	dir  string
	args []string

	mu     sync.Mutex
	played []string
}

const ferry = "skills/ferry-cli/"

func newRerun(t *testing.T, agentName string, names ...string) *rerun {
	var tests strings.Builder
	for _, name := range names {
		fmt.Fprintf(&tests, "# Test: %s\nFiles: input.txt\nCheck files: check.sh\n## Prompt\nDo job-%[1]s.\n", name)
		tests.WriteString("## MUST Do\n- passes ´sh check.sh´\n- writes ´out.txt´ containing ´MARK1´\n")
	}
	r := &rerun{t: t, dir: writeTree(t, map[string]string{
		".git/HEAD":      "",
		"docs/shared.md": "MARK1\n", "tests/input.txt": "MARK1\n", "tests/check.sh": "grep -c MARK1 out.txt\n",
		"tests/test-ferry-cli.md": tests.String(),
		ferry + "SKILL.md": "---\nname: ferry-cli\ndescription: Sails.\n---\nSee references/one.md, " +
			"references/unread.md and [this](../../docs/shared.md).\n",
		ferry + "references/one.md": "MARK1\n", ferry + "references/two.md": "MARK1\n",
		ferry + "references/unread.md": "MARK1\n", ferry + "notes/three.md": "MARK1\n", ferry + "assets/logo": "1",
		ferry + "scripts/show": "#!/bin/sh\ncat \"$(dirname \"$0\")/../references/tw\"o.md\n",
	})}
	require.NoError(t, os.Chmod(filepath.Join(r.dir, ferry, "scripts/show"), 0o755))
	r.args = append(playIn(t, agentName, func(s agenttest.Scene) []llm.Reply {
		job := regexp.MustCompile(`job-(\w+)`).FindStringSubmatch(s.Opening)[1]
		r.mu.Lock()
		defer r.mu.Unlock()
		r.played = append(r.played, job)
		seen := strings.Join(regexp.MustCompile(`MARK\d+`).FindAllString(s.Later, -1), " ")
		look := jobs[job](s, s.InSkill("ferry-cli", ""))
		return []llm.Reply{s.Activate("ferry-cli"), look, s.Write("out.txt", seen), s.Say("I saw " + seen)}
	}), "tests", "--arm", "green")
	return r
}

// run returns each scenario's verdict with its answer and findings, and the jobs that the model was asked for.
func (r *rerun) run(args ...string) (results []string, played string) {
	r.played = nil
	for _, result := range reportOf(r.t, withKey(r.t, r.dir, slices.Concat(r.args, args)...)).Scenarios {
		require.Len(r.t, result.Runs, 1, "%+v", result.NotRun)
		run := result.Runs[0]
		require.Empty(r.t, run.Error)
		met := []bool{run.Items[0].Met(), run.Items[1].Met()}
		results = append(results, fmt.Sprint(result.Title, run.Verdict, run.Response, met))
	}
	slices.Sort(r.played)
	return results, strings.Join(slices.Compact(r.played), " ")
}

func (r *rerun) write(name, text string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o644))
}

func (r *rerun) after(name, text string) (played string) {
	r.write(name, text)
	_, played = r.run("--cache", "cache")
	return played
}

var allJobs = []string{"none", "script", "search", "shared", "sizes", "tool"}

func TestAnEditRerunsTheEpisodesThatSawIt(t *testing.T) {
	t.Parallel()
	r := newRerun(t, "builtin", allJobs...)
	all := strings.Join(allJobs, " ")
	for _, edit := range [][3]string{
		{ferry + "references/unread.md", "MARK1\n", all},
		{ferry + "references/unread.md", "Something longer.\n", ""},
		{"tests/check.sh", "grep -c MARK2 out.txt\n", ""},
		{ferry + "references/one.md", "MARK2\n", "tool"},
		{ferry + "references/one.md", "MARK1\n", ""}, // the old and the new stand side by side
		{ferry + "references/one.md", "MARK2\n", ""},
		{ferry + "references/two.md", "MARK2\n", "script"},
		{ferry + "notes/three.md", "Nothing to find.\n", "search"},
		{ferry + "assets/logo", "2", ""},
		{ferry + "assets/logo", "22", "sizes"},
		{"docs/shared.md", "MARK2\n", "shared"},
		{ferry + "references/new.md", "", all},
	} {
		assert.Equal(t, edit[2], r.after(edit[0], edit[1]), edit)
	}
	r.write(ferry+"references/unread.md", "Again.\n")
	replayed, _ := r.run("--cache", "cache", "--replay")
	fresh, _ := r.run()
	assert.Equal(t, fresh, replayed)
	_, played := r.run("--cache", "cache", "--sandbox", "none")
	assert.Equal(t, all, played)
}

func TestARealAgentIsRerunByWhatItRead(t *testing.T) {
	t.Parallel()
	r := newRerun(t, "claude", "tool")
	assert.Equal(t, "tool", r.after(ferry+"references/unread.md", "First.\n"))
	r.write("tests/check.sh", "test -s out.txt\n")
	assert.Empty(t, r.after(ferry+"references/unread.md", "Something longer.\n"))
	assert.Equal(t, "tool", r.after(ferry+"references/one.md", "MARK2\n"))
}

// SKILLTCK_TEST_EDITS=200 makes a longer run of it.
func TestACachedVerdictEqualsAFreshOneAfterRandomEdits(t *testing.T) {
	t.Parallel()
	edits := 8
	_, _ = fmt.Sscan(os.Getenv("SKILLTCK_TEST_EDITS"), &edits) // it need not be set
	r, random := newRerun(t, "builtin", allJobs...), rand.New(rand.NewPCG(23, 4))
	files := []string{
		"docs/shared.md", "tests/input.txt", ferry + "references/one.md", ferry + "references/two.md",
		ferry + "references/unread.md", ferry + "notes/three.md", ferry + "assets/logo", ferry + "notes/four.md",
	}
	outcomes, spared := map[string]bool{}, 0
	for range edits + 1 {
		cached, played := r.run("--cache", "cache")
		fresh, _ := r.run()
		require.Equal(t, fresh, cached)
		outcomes[fmt.Sprint(fresh)], spared = true, spared+len(allJobs)-len(strings.Fields(played))

		mark := []string{"MARK1", "MARK2", "MARK33"}[random.IntN(3)]
		switch at := random.IntN(len(files) + 2); at - len(files) {
		case 0:
			r.write("tests/check.sh", "grep -q "+mark+" out.txt\n")
		case 1:
			script := filepath.Join(r.dir, ferry, "scripts/show")
			info, err := os.Stat(script)
			require.NoError(t, err)
			require.NoError(t, os.Chmod(script, info.Mode()^0o111))
		default:
			r.write(files[at], mark+"\n")
		}
	}
	t.Logf("%d edits, %d outcomes, %d of %d episodes spared", edits, len(outcomes), spared, edits*len(allJobs))
	assert.Greater(t, len(outcomes), 2)
	assert.Positive(t, spared)
}
