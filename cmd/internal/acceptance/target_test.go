//go:build acceptance

package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/cmd/internal/probe"
	"github.com/skilltck/conformance/cmd/internal/survey"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/doctor"
)

// claim is a skill that trips a rule in some agents, and how to see for oneself.
// None of these is among the samples from which the facts were measured.
type claim struct {
	rule, head, body string
	category         string // a folder to put the skill in
	// holds reports whether the agent does what the rule says, given whether it lists
	// the skill, its listing, and its reply to the activation.
	holds func(listed bool, listing, reply string) bool
}

func claims() map[string]claim {
	const described = "description: Waters the beds.\n"
	unlisted := func(listed bool, _, _ string) bool { return !listed }
	sends := func(text string, want bool) func(bool, string, string) bool {
		return func(_ bool, _, reply string) bool { return strings.Contains(reply, text) == want }
	}
	var long strings.Builder
	for i := range 700 {
		fmt.Fprintf(&long, "## Bed-%03d\n%s\n", i, strings.Repeat("Water well. ", 8))
	}
	return map[string]claim{
		"hinted":  {rule: "agent-drops", head: described + "argument-hint: [bed, day]\n", holds: unlisted},
		"colon":   {rule: "frontmatter-yaml", head: "description: Waters beds: roses first.\n", holds: unlisted},
		"grouped": {rule: "agent-folder", head: described, category: "garden", holds: unlisted},
		"manual":  {rule: "agent-ignores-key", head: described + "disable-model-invocation: true\n", holds: func(listed bool, _, _ string) bool { return listed }},
		"tagged": {rule: "agent-listing-markup", head: "description: Waters </description> the roses.\n", holds: func(_ bool, listing, _ string) bool {
			return strings.Contains(listing, "<description>Waters </description>")
		}},
		"wordy": {rule: "agent-cuts-description", head: "description: Hoes " + strings.Repeat("and hoes ", 200) + "till dusk.\n", holds: func(_ bool, listing, _ string) bool {
			return strings.Contains(listing, "Hoes and") && !strings.Contains(listing, "till dusk")
		}},
		"long": {rule: "agent-cuts-body", head: described, body: long.String(), holds: func(_ bool, _, reply string) bool {
			return strings.Count(reply, "## Bed-") < 700
		}},
		"wide":     {rule: "agent-cuts-body", head: described, body: strings.Repeat("Weed. ", 400) + "Rest.", holds: sends("Rest.", false)},
		"dollar":   {rule: "agent-replaces-text", head: described, body: "Run `awk '{ s += $1 }'`.", holds: sends("s += lilies", true)},
		"variable": {rule: "agent-keeps-variable", head: described, body: "Look in ${CLAUDE_SKILL_DIR}.", holds: sends("${CLAUDE_SKILL_DIR}", true)},
		"bang":     {rule: "agent-runs-command", head: described, body: "Never write !`echo ro''ses` here.", holds: sends("write roses here", true)},
	}
}

// observeFolder gives an agent the skills in dir, and activates some by their folders.
func observeFolder(t *testing.T, name, dir string, activate []string) survey.Observation {
	t.Helper()
	a, err := agent.Find(t.Context(), name)
	require.NoError(t, err)
	sb, err := sandbox.New(t.Context(), sandbox.Options{})
	require.NoError(t, err)
	if slices.Contains(facts.Of(name).Body.Replaces, "$1") {
		a.Activate.Input["args"] = "tulips lilies"
	}
	surveyor := survey.Surveyor{Agent: a, Sandbox: sb, Timeout: 5 * time.Minute}
	install := func(box *sandbox.Box) error { return os.CopyFS(a.SkillDir(box), os.DirFS(dir)) }
	seen, err := surveyor.Observe(t.Context(), install, func(box *sandbox.Box, _ string) (turns [][]survey.Target) {
		for _, skill := range activate {
			turns = append(turns, []survey.Target{{Name: skill, Location: filepath.Join(a.SkillDir(box), skill, "SKILL.md")}})
		}
		return turns
	})
	require.NoError(t, err)
	return seen
}

// Doctor must name an agent for a skill exactly if the real agent does what the rule says.
func TestEachRuleAboutAnAgentShowsInTheRealAgent(t *testing.T) {
	t.Parallel()
	dir, all, tree := t.TempDir(), claims(), map[string]string{}
	var active []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		c, name := all[key], key+"-claim"
		tree[filepath.Join(c.category, name, "SKILL.md")] = "---\nname: " + name + "\n" + c.head + "---\n\n" + c.body + "\nDone.\n"
		if c.body != "" {
			active = append(active, name)
		}
	}
	writeFilesIn(t, dir, tree)
	shown := map[string]bool{}
	// These are the agents that CI installs. AGENTS names others, or all.
	const usual = "claude,cline,codex,copilot,crush,gemini,opencode,pi,qwen,vibe"
	for _, name := range agent.Expand([]string{cmp.Or(os.Getenv("AGENTS"), usual)}) {
		a := facts.Of(name)
		seen := observeFolder(t, a.Name, dir, active)
		findings, _ := doctorFindings(t, dir, "--target", a.Name, ".")
		for key, c := range all {
			name, reply := key+"-claim", ""
			if i := slices.Index(active, name); i >= 0 {
				reply = seen.Replies[i][0]
			}
			here := findings[filepath.Join(c.category, name, "SKILL.md")]
			i := slices.IndexFunc(here, func(f doctor.Finding) bool { return f.Rule == c.rule && strings.Contains(f.Message, a.String()) })
			assert.Equal(t, c.holds(strings.Contains(probe.WithoutFileTree(seen.Listing), name), seen.Listing, reply), i >= 0, "%s, %s: %v", a, key, here)
			shown[c.rule] = shown[c.rule] || i >= 0
			if i >= 0 && key == "long" {
				cutFallsWhereDoctorSays(t, here[i].Message, reply)
			}
		}
		if a.Listing.Budget > 0 {
			shown["agent-listing-full"] = listingIsAsFullAsDoctorSays(t, a) || shown["agent-listing-full"]
		}
	}
	for _, rule := range doctor.Rules() {
		assert.True(t, shown[rule.ID] || !strings.HasPrefix(rule.ID, "agent-"), "no real agent was seen to do what %s says", rule.ID)
	}
}

// numberIn returns the number that the group of a pattern finds in a message.
func numberIn(t *testing.T, message, pattern string) int {
	t.Helper()
	m := regexp.MustCompile(pattern).FindStringSubmatch(message)
	require.NotNil(t, m, message)
	n, err := strconv.Atoi(m[1])
	require.NoError(t, err)
	return n
}

func cutFallsWhereDoctorSays(t *testing.T, message, reply string) {
	t.Helper()
	arrived := 0
	for strings.Contains(reply, fmt.Sprintf("## Bed-%03d", arrived)) {
		arrived++
	}
	assert.InDelta(t, arrived-1, numberIn(t, message, `the cut falls in "Bed-(\d+)"`), 1, message)
}

// listingIsAsFullAsDoctorSays reports whether doctor finds the listing too full.
func listingIsAsFullAsDoctorSays(t *testing.T, a *facts.Agent) bool {
	t.Helper()
	const count = 150
	dir, tree := t.TempDir(), map[string]string{}
	for i := range count {
		tree[fmt.Sprintf("bed-%03d/SKILL.md", i)] = fmt.Sprintf("---\nname: bed-%03d\ndescription: %sEnd of bed %d.\n---\nDig.\n", i, strings.Repeat("Dig it over. ", 14), i)
	}
	writeFilesIn(t, dir, tree)
	listing := observeFolder(t, a.Name, dir, nil).Listing
	listed := strings.Count(listing, "End of bed ")
	if !a.Listing.Descriptions {
		listed = len(slices.DeleteFunc(slices.Collect(maps.Keys(tree)), func(path string) bool { return !strings.Contains(listing, filepath.Dir(path)) }))
	}
	_, report := doctorFindings(t, dir, "--target", a.Name, ".")
	if listed == count {
		assert.Empty(t, report.Findings, a)
		return false
	}
	// An agent that lists the names of the other skills has a little less room for descriptions.
	return assert.Len(t, report.Findings, 1, a) && assert.InEpsilon(t, listed, numberIn(t, report.Findings[0].Message, `about (\d+) of`), 0.1, a)
}
