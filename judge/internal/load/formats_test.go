package load

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestASettingBelowATitleIsNotDropped(t *testing.T) {
	for line, refused := range map[string]bool{
		"Setup: git init": true, "**Env:** A=1": true, "- Allowed tools: Read": true, "Purpose: to see": false, "```\nenv: a\n```": false,
	} {
		got := standing(loadIn(t, inAgent, tree{"tests/test-ferry.md": strings.Replace(test, "\n", "\n"+line+"\n", 1)}))[0]
		assert.Equal(t, refused, strings.Contains(got, "invalid: line 2:"), got)
	}
}

func TestTheSuitesOfOtherToolsAreNamedInOneLine(t *testing.T) {
	files := tree{
		"tests/test-ferry.md": test, "skills/ferry/eval.yaml": "stimuli:\n- prompt: p", "evals/eval.yaml": "skill: ferry\ntasks: [a]",
		"up/eval.yaml": "engine: {}\ncases: {}", "promptfooconfig.json": "{}", "qa/a.yml": "providers: []\ntests: []", "tests/x.eval.yaml": "a: b",
		".github/workflows/eval.yml": "jobs: {}", "Taskfile.yml": "tasks: {}",
	}
	for i := range 4 {
		files[fmt.Sprintf("t/%d/criteria.json", i)] = `{"checklist":[]}`
	}
	suite := loadIn(t, inAgent, files)
	assert.Equal(t, "other-tool t/0/criteria.json: not run: the suites of Tessl (t/0/criteria.json, t/1/criteria.json, 2 other files), "+
		"Vally (skills/ferry/eval.yaml), an unknown tool (tests/x.eval.yaml), promptfoo (promptfooconfig.json, qa/a.yml), "+
		"skill-up (up/eval.yaml), waza (evals/eval.yaml)", said(suite))
	assert.Equal(t, []string{"eval.yaml"}, only(t, suite).Setup.Skills[0].Leave)
}

func TestATriggerSetInJSONLines(t *testing.T) {
	const yes, no = `{"query":"Ship it","should_trigger":true}`, `{"query":"Dover?","should_trigger":false}`
	suite := loadIn(t, inAgent, tree{
		"skills/ferry/q.jsonl": "\ufeff" + yes + "\r\n\r\n" + no, "skills/ferry/broken.ndjson": yes + "\n{", "skills/ferry/log.jsonl": "{\"trigger\":1}\n{",
	})
	require.Equal(t, []string{"ferry/q/ship-it", "ferry/q/dover"}, standing(suite))
	assert.Equal(t, []any{3, "-activates:ferry"}, []any{suite.Scenarios[1].Line, rules(suite.Scenarios[1])})
	require.Len(t, suite.Warnings, 1)
	assert.Equal(t, 2, suite.Warnings[0].Line)
}

func TestARoutingSetByExpected(t *testing.T) {
	suite := loadIn(t, inAgent, tree{
		"skills/bus/SKILL.md": skill("bus"), "qa/sums.json": `[{"prompt":"Capital?","expected":"Paris"}]`,
		"qa/routes.json":                `{"cases":[{"prompt":"a","expected":"ferry"},{"prompt":"b","expected":"boats:bus"},{"prompt":"c","expected":null},{"prompt":"d","expected":"none"}]}`,
		"qa/sentence.json":              `[{"prompt":"a","expected":"ferry"},{"prompt":"b","expected":"A whole sentence."}]`,
		"skills/ferry/evals/evals.json": `[{"prompt":"Which tool?","expected":"ferry"}]`,
	})
	assert.Contains(t, said(loadIn(t, inAgent, tree{"qa/a.json": `[{"prompt":"a","expected":"ferry"},]`})), "not valid JSON")
	var got []string
	for _, s := range suite.Scenarios {
		assert.Nil(t, s.NotRun)
		got = append(got, rules(s))
	}
	const neither = "-activates:ferry -activates:bus"
	assert.Equal(t, []string{"activates:ferry", "activates:bus", neither, neither, "judged:trace"}, got)
}

func TestTheChecksOfAnEval(t *testing.T) {
	for check, want := range map[string]string{
		`"assertions":[{"text":"Names the dock","passed":false,"evidence":"none"}]`:      "judged:trace",
		`"assertions":[{"type":"file_not_contains","path":"a.md","value":"TODO"}]`:       "exists -exists",
		`"assertions":[{"type":"file_contains","path":"a","value":"x","negate":true}]`:   "exists -exists",
		`"must_not":[{"type":"file_contains","path":"a.md","value":"TODO"}]`:             "-exists",
		`"assertions":[{"type":"file_not_exists","path":"a","content_pattern":"x"}]`:     "-exists",
		`"assertions":[{"type":"tool_called","tool":"bash","command":"git commit"}]`:     "runs",
		`"assertions":[{"type":"tool_called","tool":"bash","input_match":"git commit"}]`: "calls",
	} {
		s := only(t, loadIn(t, inAgent, tree{"skills/ferry/evals/evals.json": `[{"prompt":"p",` + check + `}]`}))
		assert.Equal(t, want, rules(s), check)
		assert.Equal(t, want == "calls", s.Checklist[0].Rule.Commands, check)
	}
}

func TestAPromptThatNamesAFileWhichIsNotThere(t *testing.T) {
	for prompt, want := range map[string]string{
		"Summarise `sales.csv` and data/b.json.":               "sales.csv, data/b.json",
		"Read app.toml, src/a.py and guide.md.":                "",
		"Write the totals to out.csv. Then check out.csv.":     "",
		"Is Next.js fast? See https://example.com/a/b.html.":   "",
		"Fix main.go:\n```go\npackage main\n```\nBe thorough.": "",
	} {
		suite := loadIn(t, inAgent, tree{
			"tests/test-ferry.md": "Files: shop, app.toml\n" + strings.Replace(test, "Deploy it.", prompt, 1),
			"tests/shop/src/a.py": "", "tests/app.toml": "", "skills/ferry/guide.md": "",
		})
		if want == "" {
			assert.Empty(t, said(suite), prompt)
		} else {
			assert.Contains(t, said(suite), "names "+want+", which the workspace lacks")
		}
	}
}

func TestACaseHasTheFormatsDefaults(t *testing.T) {
	grader := func(keys string) string { return "---\n" + keys + "\n---\n" }
	suite := loadIn(t, inAgent, tree{
		"evals/a/prompt.md": "p", "evals/a/graders/g.md": grader("type: llm") + "Does not guess.",
		"evals/b/prompt.md":    "---\nruns: 5\nmax_turns: 4\nallowed_tools: [Read, Skill]\n---\np",
		"evals/b/graders/g.md": grader("{type: regex, target: trace, pattern: the-skill, flags: gi, weight: 2.5}"),
		"evals/b/graders/h.md": grader("{type: regex, target: trace, pattern: other}"),
		"evals/c/prompt.md":    "p", "evals/c/graders/g.md": grader("{type: regex, pattern: a, weight: 0}"),
	})
	a, b := suite.Scenarios[0], suite.Scenarios[1]
	assert.Equal(t, []any{true, episode.Limits{Turns: 10, Time: 5 * time.Minute}}, []any{a.PluginCase, a.Setup.Limits})
	assert.Equal(t, []any{"judged:answer", true}, []any{rules(a), a.Checklist[0].Rubric})
	assert.Equal(t, []any{4, []string{"Agent", "Glob", "Grep", "Read", "Skill"}, 2.5}, []any{b.Setup.Turns, b.Setup.Tools, b.Checklist[0].Weight})
	assert.Contains(t, standing(suite)[2], "write a number above 0")
	assert.Regexp(t, `^matches-skill evals/b/prompt.md: the pattern of "g" matches the skill's own text[^\n]*$`, said(suite))
}

func TestAWorldHoldsInEveryFormat(t *testing.T) {
	const shared = "version: 1\nskills: [bus, ferry]\n"
	suite := loadIn(t, inAgent, tree{
		"skills/bus/SKILL.md": skill("bus"), "skills/bus/evals/a": "", "skills/tug/SKILL.md": skill("tug"),
		"skills/ferry/world.yaml": shared, "skills/ferry/evals.json": oneEval, "skills/ferry/q.json": oneQuery,
		"skills/ferry/test-a.md": test + "## World\nIt needs a tug.\n```yaml\nskills:\n\n  - tug\n```\n## MUST Do\n- activates `tug`\n",
		"evals/world.yaml":       shared, "evals/a/prompt.md": "p", "evals/a/graders/g.md": "---\ntype: llm\n---\nGood.",
	})
	var others []string
	for _, s := range suite.Scenarios {
		require.Nil(t, s.NotRun)
		assert.Contains(t, s.World.Skills, "bus")
		others = append(others, fmt.Sprint(names(s.Setup.Others), len(companions(s.Setup.Others))))
	}
	assert.Equal(t, []string{"[] 0", "[bus] 1", "[bus tug] 1", "[bus tug] 2"}, others)
	last := suite.Scenarios[3]
	assert.Equal(t, "answer activates:tug", rules(last), "both arms have it")
	assert.Equal(t, []string{"evals"}, last.Setup.Others[0].Leave)
	assert.Contains(t, last.Setup.Skills[0].Leave, "world.yaml")
}

func TestAWorldThatCannotBeUsed(t *testing.T) {
	for section, want := range map[string]string{
		"```yaml\nenv: {A: b}\nsetpu: a\n```": `invalid: tests.test-ferry.md:9:1: .*did you mean setup`,
		"```\nskills: [tram]\n```":            `invalid: .*:8:.*no skill named "tram"`,
		"setup: git init":                     "invalid: line 7: .* code fence",
		"It is a shop.":                       "invalid: line 6: .* has no world",
	} {
		assert.Regexp(t, want, standing(loadIn(t, inAgent, tree{"tests/test-ferry.md": test + "## World\n" + section + "\n"}))[0])
	}
	files := tree{"tests/test-ferry.md": test, "tests/world.yaml": "env: {A: b}"}
	assert.Regexp(t, "invalid: tests.world.yaml:1.*version: 1", standing(loadIn(t, inAgent, files))[0])
	files["tests/world.yaml"] = "version: 1\nenv: {A: b}"
	assert.Contains(t, standing(loadIn(t, scenario.LoadOptions{}, files))[0], "needs-agent: its world has env")
}
