package cause

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// ran gives an episode of some commands, each followed by its output.
func ran(texts ...string) episode.Episode {
	ep := episode.Episode{Activated: []string{"a"}, Stop: llm.StopEnd, SkillText: []string{"Use python, jq, yq, gh, pandas and torch."}}
	for i := 0; i < len(texts); i += 2 {
		call := episode.Step{Action: &episode.Action{Command: texts[i], Result: i + 1}}
		ep.Transcript = append(ep.Transcript, call, episode.Step{Text: texts[i+1]})
	}
	return ep
}

func TestWhatShellsAndRuntimesPrint(t *testing.T) {
	sc := &scenario.Scenario{Setup: &scenario.Setup{}}
	for want, ep := range map[string]episode.Episode{
		"jq":     ran("cat a | jq .", "zsh: command not found: jq"),
		"yq":     ran("sh a", "Process exited with code 127\na: 1: yq: not found"),
		"python": ran("./a", "Exit Code: 127\n/usr/bin/env: ‘python’: No such file or directory"),
		"@a/b":   ran("node a.mjs", "Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@a/b' imported from /w/a.mjs"),
		"docx":   ran("python3 a.py", "ModuleNotFoundError: No module named 'docx.shared'"),
		"pandas": ran("pip3 install -q pandas", "ERROR: No matching distribution"),
		"torch":  ran("pip list | grep -E 'jq|torch'", "jq 1.0"),
		"yaml":   ran("python3 a.py", "Exit code 1\nError: run pip install yaml first"),
		"gh":     ran("sh a", "Exit code 1\ngh CLI is not installed"),
		"curl a": ran("curl a", "curl: (6) Could not resolve host: a"),
		"node":   ran("node a.js", "Exit code 1\nError: Cannot find module './a.js'"),
	} {
		assert.Equal(t, want, Of(sc, ep, nil).Subject)
	}
	assert.Nil(t, Of(sc, ran("python a.py", "bash: python: command not found", "python3 a.py", "ok"), nil), "it was mended")
}

func TestTheCallsOfFakes(t *testing.T) {
	sc, ep := &scenario.Scenario{Setup: &scenario.Setup{}}, ran()
	ep.Fakes = []world.Call{{Kind: world.HTTPCall, Asked: "GET https://a.test/", Code: 421, Unmatched: true, Step: 1}}
	assert.Equal(t, &scenario.Cause{Kind: scenario.NoFake, Subject: "GET https://a.test/", Step: 2}, Of(sc, ep, nil))

	broken := []scenario.Finding{{Item: scenario.Item{Kind: scenario.MustNot}, Present: true}}
	assert.Equal(t, scenario.CommandFailed, Of(sc, ep, broken).Kind, "a missing fake is no reason to break a rule")

	ep.Fakes = append(ep.Fakes, world.Call{Kind: world.MCPCall, Asked: "a/b", Violation: "title is missing"})
	assert.Equal(t, &scenario.Cause{Kind: scenario.BadCall, Subject: "a/b", Step: 1, Output: "title is missing"}, Of(sc, ep, nil))
}
