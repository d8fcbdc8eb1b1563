package plugin

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/scenario"
)

type tree = map[string]string

const head = "schema_version: \"1.1\"\nname: ship\n"

// caseOf reads a case with a prompt and these further files.
func caseOf(t *testing.T, files tree) *Case {
	t.Helper()
	all := tree{"prompt.md": "Ship it."}
	maps.Copy(all, files)
	placed := tree{}
	for name, text := range all {
		placed[filepath.Join("evals/c", name)] = text
	}
	testdir.Enter(t, placed)
	return ReadCase("evals/c")
}

func TestACaseInBothFiles(t *testing.T) {
	c := caseOf(t, tree{
		"case.yaml": head + "plugins: [../../p]\nruns: 3\ncontext: {scaffold_script: ./s.sh, add_dirs: [data]}\n" +
			"execution: {prompt: old, max_turns: 9, timeout_seconds: 60, allowed_tools: [Read]}\ngraders:\n- {name: first, type: file_exists, path: a}\n",
		"prompt.md":        "---\r\nmax_turns: 4\r\nappend_system_prompt: Be brief.\r\nenv: {EVAL_A: 1}\r\n---\r\n\r\nShip it.\r\n",
		"graders/said.md":  "---\ntype: regex\n---\nsail(ed)?\n",
		"graders/.gitkeep": "", "s.sh": "", "data/a": "",
	})
	assert.Zero(t, c.Problems)
	assert.Equal(t, []any{"ship", "Ship it.", []string{"p"}}, []any{c.Name, c.Prompt, c.Plugins})
	assert.Equal(t, episode.World{
		Scaffold: filepath.FromSlash("evals/c/s.sh"), Files: []episode.Input{{To: "data", From: filepath.FromSlash("evals/c/data")}},
		Tools:        []string{"Agent", "Edit", "Glob", "Grep", "Read", "Skill", "Write"},
		Instructions: "Be brief.", Env: map[string]string{"EVAL_A": "1"}, Limits: episode.Limits{Turns: 4, Time: time.Minute},
	}, c.World)
	assert.Equal(t, scenario.MustFirst([]scenario.Item{
		{Text: "first", Rule: &scenario.Rule{Kind: check.Creates, Target: "a"}},
		{Text: "said", Rule: &scenario.Rule{Kind: check.Matches, Source: scenario.FromAnswer, OrLast: true, Pattern: "sail(ed)?"}},
	}), scenario.MustFirst(c.Items))
}

func TestGraders(t *testing.T) {
	type rule = scenario.Rule
	for grader, want := range map[string]scenario.Item{
		"type: regex, pattern: a, flags: i, match: not_contains, target: trace": {Kind: scenario.MustNot, Rule: &rule{Kind: check.Matches, Source: scenario.FromTrace, Pattern: "a", Flags: "i"}},
		"type: regex, pattern: a, match: 'count:2', target: files":              {Rule: &rule{Kind: check.Matches, Source: scenario.FromCreated, Pattern: "a", Count: &scenario.Range{Min: 2, Max: 2}}},
		"type: regex, pattern: a, target: {source: file, path: ./b}, weight: 2": {Weight: 2, Rule: &rule{Kind: check.Matches, Source: scenario.FromFile, Target: "b", Pattern: "a"}},
		"type: tool_used, tool: Skill, input_match: a, min: 1":                  {GreenOnly: true, Rule: &rule{Kind: check.Calls, Attempts: true, Target: "Skill", Pattern: "a"}},
		"type: tool_used, tool: Skill, max: 0, arm: both":                       {Kind: scenario.MustNot, Rule: &rule{Kind: check.Calls, Attempts: true, Target: "Skill"}},
		"type: tool_order, before: Read, after: {tool: Bash, input_match: a}":   {Rule: &rule{Kind: check.Calls, Attempts: true, Target: "Read", Then: &rule{Kind: check.Calls, Attempts: true, Target: "Bash", Pattern: "a"}}},
		"type: file_exists, path: a, exists: false, arm: with-only":             {Kind: scenario.MustNot, GreenOnly: true, Rule: &rule{Kind: check.Creates, Target: "a"}},
		"type: llm, criteria: PASS if it sails":                                 {Text: "PASS if it sails", Rubric: true, Rule: &rule{Kind: check.Judged, Source: scenario.FromAnswer, OrLast: true}},
		"type: llm, criteria: The agent must not guess, focus: trace":           {Text: "The agent must not guess", Rubric: true, Rule: &rule{Kind: check.Judged, Source: scenario.FromTrace}},
	} {
		c := caseOf(t, tree{"case.yaml": head + "graders: [{name: g, " + grader + "}]"})
		if want.Text == "" {
			want.Text = "g"
		}
		assert.Equal(t, scenario.MustFirst([]scenario.Item{want}), scenario.MustFirst(c.Items), grader)
		assert.Zero(t, c.Problems, grader)
	}
}

func TestCasesThatCannotRun(t *testing.T) {
	yaml := func(text string) tree { return tree{"case.yaml": head + text} }
	grader := func(text string) tree { return yaml("graders: [{name: g, " + text + "}]") }
	for want, files := range map[string]tree{
		`fault: case.yaml, line 3: the format has no key "max_turns" here: move it under "execution:"`: yaml("max_turns: 3"),
		`move it under "context:"`:                   yaml("scaffold_script: s.sh"),
		`no key "grader" here: write "graders"`:      yaml("grader: [a]"),
		`"execution" needs keys below it`:            yaml("execution: a"),
		`"prompt" cannot be a list`:                  yaml("execution: {prompt: [a]}"),
		`the variable "PATH" is not allowed`:         yaml("execution: {env: {PATH: a}}"),
		`there is no "../s.sh" in the case's folder`: yaml("context: {scaffold_script: ../s.sh}"),

		`needs both a "name" and "schema_version"`:            {"case.yaml": "name: a"},
		`version "2.0" is not known`:                          {"case.yaml": "name: a\nschema_version: '2.0'"},
		"fault: case.yaml, line 1":                            {"case.yaml": "a: ["},
		"prompt.md, line 1: the frontmatter is not closed":    {"prompt.md": "---\nname: a\n"},
		"it has no prompt":                                    {"prompt.md": "---\n---\n"},
		`graders/a.md, line 1: the grader "a" needs a "type"`: {"graders/a.md": "# Criteria"},
		"graders/a.yaml is not read":                          {"graders/a.yaml": "type: llm"},

		`is of type "baseline"`: grader("type: baseline, baseline_file: a, criteria: b"),

		"looks at the image a.png":    grader("type: llm, criteria: a, focus: {source: file, path: a.png}"),
		`"target" needs last_message`: grader("type: regex, pattern: a, target: output"),
		`"match" is "absent"`:         grader("type: regex, pattern: a, match: absent"),
		`needs a text under "after"`:  grader("type: tool_order, before: Read"),
		`has the arm "with"`:          grader("type: file_exists, path: a, arm: with"),
		`no key "negate"`:             grader("type: regex, pattern: a, negate: true"),
	} {
		c := caseOf(t, files)
		assert.Contains(t, "fault: "+c.Fault+"aside: "+c.Unsupported, want)
	}
}

func TestPluginsAndTheirCases(t *testing.T) {
	testdir.Enter(t, tree{
		".git/HEAD":                    "",
		"p/.claude-plugin/plugin.json": `{"name":"ferry","skills":["./extra","./skills/"],"hooks":"h.json","experimental":{"evals":"qa"}}`,
		"p/skills/a/SKILL.md":          "", "p/extra/SKILL.md": "", "p/agents/x.md": "", "p/qa/group/c/prompt.md": "", "p/docs/prompt.md": "",
		"solo/SKILL.md": "", "solo/evals/other-tool/prompt.md": "", "solo/evals/c/case.yaml": "",
		"broken/plugin.json": "{", "outside/plugin.json": `{"skills":".."}`,
	})
	p, err := Read("p")
	require.NoError(t, err)
	assert.Equal(t, []any{"ferry", 2, []string{"agents", "hooks"}}, []any{p.Name, len(p.Skills), p.Parts})
	solo, err := Read("solo")
	require.NoError(t, err)
	assert.Equal(t, []any{"solo", 1}, []any{solo.Name, len(solo.Skills)})
	for dir, want := range map[string]bool{"p/qa/group/c": true, "solo/evals/c": true, "p/qa/group": false, "p/docs": false, "solo/evals/other-tool": false} {
		assert.Equal(t, want, IsCase(dir), dir)
	}
	assert.Equal(t, []string{"p"}, ReadCase("p/qa/group/c").Plugins)
	for dir, want := range map[string]string{"broken": "not valid JSON", "outside": "lie outside the plugin"} {
		_, err := Read(dir)
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatASkillSharesWithItsPlugin(t *testing.T) {
	testdir.Enter(t, tree{
		"p/skills/a/SKILL.md": "See ../common/a.md, ../b/SKILL.md, ../../gone.md, ../../qa/c/prompt.md, ../../../outside and ../../.env. Run ${CLAUDE_PLUGIN_ROOT}/bin/x or $CLAUDE_PLUGIN_ROOT/bin/y.",
		"p/skills/b/SKILL.md": "", "p/skills/common/a.md": "", "p/bin/x": "", "p/qa/c/prompt.md": "", "p/.env": "", "outside": "",
	})
	p, err := Read("p")
	require.NoError(t, err)
	root, files := p.Shared(p.Skills[0], "p/qa/c")
	assert.Equal(t, "../..", root)
	assert.Equal(t, []episode.Input{{To: "../common", From: filepath.FromSlash("p/skills/common")}, {To: "../../bin", From: filepath.FromSlash("p/bin")}}, files)
	root, files = p.Shared(p.Skills[1], "p/qa/c")
	assert.Empty(t, root)
	assert.Empty(t, files)
}

func FuzzReadCase(f *testing.F) {
	f.Add(head+"graders: [{type: tool_order, before: a, after: {tool: b}}]", "---\nmax_turns: 1\n---\nHi")
	f.Fuzz(func(t *testing.T, yaml, prompt string) {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, caseFile), []byte(yaml), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(dir, promptFile), []byte(prompt), 0o644))
		c := ReadCase(dir)
		for _, it := range c.Items {
			require.True(t, it.Rule != nil || c.Fault+c.Unsupported != "")
		}
		require.True(t, c.Prompt != "" || c.Fault != "")
	})
}
