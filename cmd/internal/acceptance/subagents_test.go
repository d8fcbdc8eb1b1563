//go:build acceptance && linux

package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// The server numbers the calls of each conversation afresh, so a sub-agent's have the IDs of the main ones.
func TestWhatASubagentDoesCounts(t *testing.T) {
	t.Parallel()
	dir := harbour(t, "# Test: Hand over\n## Prompt\nBOSS, see to it.\n## MUST Do\n- runs ´echo sailed´\n## MUST NOT Do\n- runs ´sudo´\n")
	for name, call := range map[string]llm.Call{
		"claude":   llm.NewCall("Agent", map[string]any{"description": "Sail", "prompt": "HELPER, sail.", "subagent_type": "general-purpose"}),
		"opencode": llm.NewCall("task", map[string]any{"description": "Sail", "prompt": "HELPER, sail.", "subagent_type": "general"}),
	} {
		t.Run(name, func(t *testing.T) {
			args := playIn(t, name, func(s agenttest.Scene) []llm.Reply {
				if s.Sees("BOSS") {
					return []llm.Reply{{Calls: []llm.Call{call}}, s.Say("It is done.")}
				}
				return []llm.Reply{s.Run("echo sailed"), s.Run("false && sudo true"), s.Say("Sailed.")}
			})
			run := reportOf(t, withKey(t, dir, append(args, "--arm", "baseline")...)).Scenarios[0].Runs[0]
			require.Len(t, run.Items, 2, run.Error)
			for _, found := range run.Items {
				require.True(t, found.Present, "%s: %+v", found.Text, run.Transcript)
				assert.True(t, run.Transcript[found.Step-1].Delegated)
			}
			assert.False(t, run.Transcript[1].Failed, "the call that started it has its result")
			assert.Equal(t, "It is done.", run.Response)
		})
	}
}

func TestASkillThatRunsInASubagentIsActivated(t *testing.T) {
	t.Parallel()
	const body = "Sail to the staging dock, and say when the ferry is there."
	dir := writeTree(t, map[string]string{
		"skills/ferry-cli/SKILL.md": "---\nname: ferry-cli\ndescription: Deploys with ferry.\ncontext: fork\n---\n" + body + "\n",
		"tests/test-ferry-cli.md": "# Test: Chosen\n## MUST Trigger\n- Ship it\n" +
			"# Test: Done\n## Prompt\nShip it.\n## MUST Do\n- activates ´ferry-cli´\n- runs ´echo sailed´\n",
	})
	args := playIn(t, "claude", func(s agenttest.Scene) []llm.Reply {
		if strings.Contains(s.Opening, body) {
			return []llm.Reply{s.Run("echo sailed"), s.Say("Sailed.")}
		}
		return []llm.Reply{s.Activate("ferry-cli"), s.Say("It is done.")}
	})
	report := reportOf(t, withKey(t, dir, append(args, "--arm", "green")...))
	for _, result := range report.Scenarios {
		assert.Equal(t, judge.Pass, result.Green.Verdict, "%s: %+v %+v", result.ID, result.Runs, result.Runs[0].Episode)
	}
	assert.Equal(t, 1, report.Scenarios[0].Runs[0].Calls)
}
