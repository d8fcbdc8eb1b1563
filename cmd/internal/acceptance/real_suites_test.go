//go:build acceptance && linux

package acceptance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

func TestRealSuitesRunWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, dir, "tar", "xzf", shared(t, "data/suites.tar.gz"))
	type plan = func(agenttest.Scene) []llm.Reply
	for id, c := range map[string]struct {
		repository string
		good, bad  plan
	}{
		// Graders on the Skill tool, by the plugin's name; and a file that the plugin's skills share.
		"skills/evals/routing-music-and-sfx": {
			"sonilo-ai__skills",
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Activate("video-to-sound"), s.Run("wc -c " + s.InSkill("video-to-sound", "../references/preflight.md")), s.Say("One call.")}
			},
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Activate("video-to-sound"), s.Activate("video-to-music"), s.Say("Two calls.")}
			},
		},
		// A scaffold, and a pattern on a file that the agent has to write.
		"human-voice/evals/human-voice-skips-agent-prompt": {
			"mralabs__claude-plugins",
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Write("handoff-prompt.md", "Open a PR for the cache's TTL."), s.Say("Written.")}
			},
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Activate("human-voice"), s.Say("I wrote of the TTL in handoff-prompt.md.")}
			},
		},
		// An eval with an input file, whose figures come out of the workspace.
		"data-analysis/evals/summary-stats": {
			"aws-samples__sample-agent-skill-eval",
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Activate("data-analysis"), s.Run("head -1 sales.csv; tail -n +2 sales.csv | wc -l"), s.Say(lastLines(s.Later, 3))}
			},
			func(s agenttest.Scene) []llm.Reply {
				return []llm.Reply{s.Activate("data-analysis"), s.Say("There was an error.")}
			},
		},
	} {
		for want, moves := range map[judge.Verdict]plan{judge.Pass: c.good, judge.Fail: c.bad} {
			t.Run(c.repository+"/"+string(want), func(t *testing.T) {
				args := append(playIn(t, "builtin", moves), "--run", "^"+id+"$", "--arm", "green")
				report := reportOf(t, withKey(t, filepath.Join(dir, "suites", c.repository), args...))
				require.Len(t, report.Scenarios, 1)
				require.Len(t, report.Scenarios[0].Runs, 1, "%+v", report.Scenarios[0].NotRun)
				run := report.Scenarios[0].Runs[0]
				assert.Equal(t, want, run.Verdict, "%s %+v", run.Error, run.Items)
				for _, step := range run.Transcript {
					assert.NotContains(t, step.Text, "No such file")
				}
			})
		}
	}
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(len(lines)-n, 0):], "\n")
}
