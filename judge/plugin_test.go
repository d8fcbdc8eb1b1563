package judge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// boats loads the one case of a plugin that is a whole repository.
func boats(t *testing.T, prompt string) *judge.Suite {
	t.Helper()
	testdir.Enter(t, tree{
		".claude-plugin/plugin.json": `{"name":"boats"}`, ".npmrc": "token", "lib/.env": "KEY=1", "lib/tide.sh": "",
		"skills/ferry-cli/SKILL.md": ferrySkill, "commands/sail.md": "Sail.",
		"evals/a/prompt.md": prompt, "evals/a/graders/g.md": "---\ntype: regex\npattern: Done\n---\n",
	})
	suite, err := judge.Load([]string{"evals"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	return suite
}

func TestAnAgentThatLoadsPluginsGetsTheWholeOneInGreenAlone(t *testing.T) {
	preset := standIn(t, "right")
	text, err := os.ReadFile(preset)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(preset, append(text, `plugin_args: ["{plugin}"]`...), 0o600))
	th := stage(t, preset, always(func(s agenttest.Scene) llm.Reply {
		return s.Run("echo " + map[bool]string{true: "called", false: "plain"}[s.Sees("/boats:sail north")] + "; cd; find .plugins* -type f 2>/dev/null | LC_ALL=C sort")
	}))
	report := th.run(t, boats(t, "/sail north"))
	var seen []string
	for _, run := range report.Scenarios[0].Runs {
		seen = append(seen, strings.Join(strings.Fields(strings.ReplaceAll(run.Transcript[2].Text, ".plugins-under-test/boats/", "")), " "))
	}
	assert.Equal(t, []string{"plain", "called .claude-plugin/plugin.json commands/sail.md lib/tide.sh skills/ferry-cli/SKILL.md"}, seen)
	assert.Equal(t, "north", report.Scenarios[0].Runs[0].Transcript[0].Text)
	assert.Empty(t, th.run(t, boats(t, "Sail.")).Warnings)
}

func TestAnyOtherAgentSaysWhatItLacksOfAPlugin(t *testing.T) {
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run("true") }))
	aside := th.run(t, boats(t, "/sail north")).Scenarios[0].NotRun
	require.NotNil(t, aside)
	assert.Equal(t, scenario.NeedsAgent, aside.Reason)
	assert.Contains(t, aside.Detail, "run it with --agent claude")

	report := th.run(t, boats(t, "Sail."))
	assert.Equal(t, judge.Pass, report.Scenarios[0].Green.Verdict)
	require.Len(t, report.Warnings, 1)
	assert.Equal(t, "its cases run without the plugin's commands", report.Warnings[0].Message)
}

func TestOnlyASkillThatIsCalledLosesItsKeyAgainstTheModel(t *testing.T) {
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Read(s.InSkill("ferry-cli", "SKILL.md")) }))
	for prompt, kept := range map[string]int{"/ferry-cli now": 1, "Sail now.": 2} {
		files := harbour("# Test: A\n## Prompt\n" + prompt + "\n## MUST Do\n- activates `ferry-cli`\n")
		files["skills/ferry-cli/SKILL.md"] = "---\r\nname: ferry-cli\r\ndisable-model-invocation: true\r\ndescription: Sails.\r\n---\r\ndisable-model-invocation: is a key\r\n"
		read := greenOf(th.run(t, loadForAgent(t, files)).Scenarios[0]).Transcript[2].Text
		assert.Equal(t, kept, strings.Count(read, "disable-model-invocation"), prompt)
	}
}

func TestAPluginsCaseIsGradedAsClaudePluginEvalDoes(t *testing.T) {
	testdir.Enter(t, tree{"skills/ferry-cli/SKILL.md": ferrySkill, "evals/a/case.yaml": `
schema_version: "1.1"
name: a
execution: {prompt: Mind the shoals., max_turns: 1}
graders:
- {name: failed call, type: tool_used, tool: Read, input_match: none.txt}
- {name: last message, type: regex, pattern: '^Looking\.$', weight: 2}
- {name: trace, type: regex, target: trace, pattern: '"type":"tool_use","id":"\w+","name":"Read"[\s\S]*"is_error":true'}
- {name: no prompt, type: regex, target: trace, pattern: shoals, match: not_contains}
`})
	suite, err := judge.Load([]string{"evals"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	th := stage(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		move := s.Read(s.Path("none.txt"))
		if s.Sees("ferry-cli") {
			move.Text = "Looking."
		}
		return []llm.Reply{move}
	})
	var got []any
	for _, run := range th.run(t, suite).Scenarios[0].Runs {
		require.NotNil(t, run.Score, run.Error)
		got = append(got, run.Stop, run.Verdict, *run.Score)
	}
	assert.Equal(t, []any{llm.StopTurns, judge.Partial, 0.6, llm.StopTurns, judge.Pass, 1.0}, got)
}
