package load

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// rules gives each item as its side, its kind and source, and "*" if it gates GREEN only.
func rules(s scenario.Scenario) string {
	var words []string
	for _, it := range s.Checklist {
		word := "answer"
		if it.Rule != nil {
			word = strings.TrimSuffix(fmt.Sprint(it.Rule.Kind, ":", it.Rule.Source, strings.Join(it.Rule.Skills, ",")), ":")
		}
		words = append(words, map[bool]string{true: "-"}[it.Forbidden()]+word+map[bool]string{true: "*"}[it.GreenOnly])
	}
	return strings.Join(words, " ")
}

func TestATestOfDeeds(t *testing.T) {
	files := tree{
		"skills/ferry/references/docks.md": "", "skills/ferry/scripts/sail.sh": "", "skills/ferry/README.md": "",
		"tests/shop/app.toml": "", "tests/shop/check.py": "", "tests/data/docks.md": "", "tests/checks/more.py": "",
		"tests/test-ferry.md": "# Test: Deploy\nFiles: shop, data/docks.md\nCheck files: shop/check.py, checks/more.py\n## Prompt\nDeploy.\n" +
			"## MUST NOT Do\n- runs `sudo`\n## MUST Do\n- activates `boats:Ferry`\n- reads `references/*.md`\n- reads `docks.md`\n- reads `README.md`\n" +
			"- runs `ferry sail`\n- runs `bash sail.sh`\n- writes `scripts/sail.sh`\n- passes `python3 checks/more.py`\n- Follows the `ferry` skill\n" +
			"## MUST Contain\n- `ferry sail`\n- Cites references/docks.md\n",
	}
	s := only(t, loadIn(t, inAgent, files))
	assert.Equal(t, "activates:ferry* reads* reads reads runs runs* writes passes judged:deeds* answer answer* -runs", rules(s))
	from := filepath.FromSlash
	assert.Equal(t, []episode.Input{{To: "app.toml", From: from("tests/shop/app.toml")}, {To: "docks.md", From: from("tests/data/docks.md")}}, s.Setup.Files)
	assert.Equal(t, []episode.Input{{To: "check.py", From: from("tests/shop/check.py")}, {To: "checks/more.py", From: from("tests/checks/more.py")}}, s.Setup.CheckFiles)
	assert.Equal(t, []string{"ferry/deploy needs-agent: it checks what an agent does: run it with --agent builtin"}, standing(loadIn(t, scenario.LoadOptions{}, files)))
}

func TestAFolderGivesItsContent(t *testing.T) {
	files := tree{"tests/test-ferry.md": "Files: shop\nCheck files: ../skills/ferry/check.py\n" + test, "tests/shop/a": "", "skills/ferry/check.py": ""}
	s := only(t, loadIn(t, inAgent, files))
	stage := s.Setup
	assert.Equal(t, []episode.Input{{To: ".", From: filepath.FromSlash("tests/shop")}}, stage.Files)
	assert.Equal(t, []string{"check.py"}, stage.Skills[0].Leave)
	assert.Contains(t, standing(loadIn(t, scenario.LoadOptions{}, files))[0], `needs-agent: "Files:"`)
}

func TestTestsThatNoAgentCanRun(t *testing.T) {
	for text, want := range map[string]string{
		"Files: gone\n" + test:                    `the file "gone": no such file`,
		"Files: ../secret\n" + test:               "it lies outside",
		"Files: link\n" + test:                    "it lies outside",
		"Files: test-ferry.md\n" + test:           "holds checks",
		test + "## MUST Do\n- runs `a && b`":      "line 7: \"a && b\" is not one program",
		test + "## MUST Do\n- writes `../a`":      "outside the workspace",
		test + "## MUST Do\n- activates `bus`":    "names a skill that is not installed",
		test + "- Avoids downtime by using `--a`": "line 6: \"Avoids downtime",
	} {
		got := standing(loadIn(t, inAgent, tree{"tests/test-ferry.md": text, "secret": "x", "tests/link": "-> ../secret"}))
		assert.Regexp(t, "^ferry/deploy invalid: ", got[0])
		assert.Contains(t, got[0], want)
	}
}

func TestEvalsInAnAgent(t *testing.T) {
	suite := loadIn(t, inAgent, tree{"skills/bus/SKILL.md": skill("bus"), "skills/ferry/evals/evals.json": `[
		{"prompt":"p","assertions":["Names the dock","Runs the linter","Runs ` + "`make test`" + `","contains 'a'"],"expected_script":"scripts/a.py","expected_skill":"ferry"},
		{"prompt":"p","expected_output":"Runs it.","expected_script":"new.py"},
		{"prompt":"p","assertions":["a","b"],"expected_skill":"bus"},
		{"prompt":"p","assertions":[{"type":"file_exists","path":"/etc"}]}]`})
	assert.Equal(t, "judged:trace judged:trace runs answer runs* activates:ferry*", rules(suite.Scenarios[0]))
	assert.Equal(t, "judged:trace judged:deeds", rules(suite.Scenarios[1]))
	silent := suite.Scenarios[2]
	assert.Equal(t, []any{&scenario.Trigger{}, "-activates:ferry", []string{"bus"}}, []any{silent.Trigger, rules(silent), names(silent.Setup.Others)})
	assert.Equal(t, "query-only", suite.Warnings[0].Rule)
	assert.Contains(t, standing(suite)[3], "unknown-check")
}

func TestQueriesInMarkdown(t *testing.T) {
	files := tree{
		"tests/test-ferry.md": "# Test: When\n## MUST Trigger\n- Ship the shop\n## MUST NOT Trigger\n- Never mind the ferry\n",
		"skills/bus/SKILL.md": skill("bus"), ".claude/skills/bus/SKILL.md": skill("bus"), ".claude/skills/ferry/SKILL.md": skill("ferry"),
		"skills/testing/unit/SKILL.md": skill("unit"), "skills/bus/evals/mock/SKILL.md": skill("mock"),
	}
	suite := loadIn(t, inAgent, files)
	require.Equal(t, []string{"ferry/ship-the-shop", "ferry/never-mind-the-ferry"}, standing(suite))
	yes, no := suite.Scenarios[0], suite.Scenarios[1]
	assert.Equal(t, []any{"Ship the shop", 3, true, "activates:ferry", "-activates:ferry"}, []any{yes.Prompt, yes.Line, yes.Trigger.Expected, rules(yes), rules(no)})
	assert.Equal(t, []string{"bus", "unit"}, names(yes.Setup.Others))
	assert.Contains(t, standing(loadIn(t, scenario.LoadOptions{}, files))[0], "needs-agent: only an agent chooses a skill")
}

func TestTheSkillOfATriggerSet(t *testing.T) {
	named := func(key string) string { return `{` + key + `,"should_trigger":["q"]}` }
	for file, c := range map[string]struct{ text, want string }{
		"skills/ferry/a.json":        {named(`"component":"bus"`), "bus"},
		"qa/b.json":                  {named(`"skill_path":"skills/bus/SKILL.md"`), "bus"},
		"qa/c.json":                  {named(`"skill":"boats:ferry"`), "ferry"},
		"skills/ferry/qa/bus.json":   {oneQuery, "ferry"},
		"misc/bus/ferry.json":        {oneQuery, "bus"},
		"qa/trigger_ferry.eval.yaml": {"- {prompt: q, should_trigger: no}", "ferry"},
		"plugins/p/evals/d.json":     {oneQuery, "tram"},
		"qa/e.json":                  {oneQuery, "could be any of"},
		"plugins/p/evals/gone.json":  {named(`"skill":"gone"`), `no skill named "gone"`},
	} {
		s := loadIn(t, inAgent, tree{file: c.text, "skills/bus/SKILL.md": skill("bus"), "plugins/p/skills/t/SKILL.md": skill("tram")}).Scenarios[0]
		if s.NotRun == nil {
			assert.Equal(t, c.want, s.Name, file)
		} else {
			assert.Contains(t, s.NotRun.Detail, c.want, file)
			assert.Contains(t, c.want, " ", file)
		}
	}
}

func TestARoutingSet(t *testing.T) {
	suite := loadIn(t, inAgent, tree{"skills/coach/SKILL.md": skill("bus"), "qa/routes.json": `{"test_cases":[
		{"id":1,"prompt":"p","expected_skill":"ferry","acceptable_alternative":"coach","should_not_trigger":"tram"},
		{"id":2,"prompt":"p","expected_skill":"neither","should_not_trigger":["bus","ferry"]},
		{"id":3,"prompt":"p","expected_skill":"tram"},
		{"id":4,"prompt":"p","expected_skill":"bus","should_not_trigger":"bus"}]}`,
		"skills/ferry/evals/own.json": `[{"prompt":"p","expected_skill":"tram"}]`,
	})
	assert.Equal(t, "activates:ferry,bus -activates:tram", rules(suite.Scenarios[0]))
	assert.Equal(t, "-activates:bus -activates:ferry", rules(suite.Scenarios[1]))
	assert.Contains(t, standing(suite)[2], "skill-not-found")
	assert.Contains(t, standing(suite)[3], `both allows and forbids "bus"`)
	assert.Equal(t, "-activates:ferry", rules(suite.Scenarios[4]))
}

func TestNewFormatsChangeNothingWithoutAnAgent(t *testing.T) {
	files := tree{
		"a/queries.json": `{"skill":"gone","should_trigger":["q"],"output_evals":[{"prompt":"p"}]}`, "a/broken.json": `[{"should_trigger": tru`,
		"evals/c/case.yaml": "max_turns: 3", "evals/c/fixture/test-x.md": test,
		"ci.yaml": "trigger: [main]\nsteps: [{prompt: a}]", "results.json": `[{"query":"q","should_trigger":true,"pass":true}]`, "tsconfig.json": "{// trigger\n}",
	}
	for opts, want := range map[*scenario.LoadOptions][]scenario.Reason{{}: {scenario.NeedsAgent, scenario.NeedsAgent, scenario.NeedsAgent, "warning"}, &inAgent: {scenario.SkillNotFound, scenario.SkillNotFound, scenario.Invalid, "error"}} {
		suite := loadIn(t, *opts, files)
		var got []scenario.Reason
		for _, s := range suite.Scenarios {
			got = append(got, s.NotRun.Reason)
		}
		for _, w := range suite.Warnings {
			got = append(got, scenario.Reason(w.Severity))
		}
		assert.Equal(t, want, got)
	}
}

func TestACaseFolderGetsItsWholePlugin(t *testing.T) {
	const grader = "---\ntype: tool_used\ntool: Skill\ninput_match: boats:ferry\n---\n"
	files := tree{
		".claude-plugin/plugin.json": `{"name":"boats"}`, "skills/bus/SKILL.md": skill("bus"), "commands/go.md": "",
		"evals/a/prompt.md": "---\nmax_turns: 4\n---\nShip it.", "evals/a/graders/g.md": grader,
		"evals/b/prompt.md": "/boats:bus now", "evals/b/graders/g.md": grader,
		"evals/c/prompt.md": "/go", "evals/c/graders/g.md": grader,
		"evals/d/prompt.md": "---\nplugins: [../../gone]\n---\np", "evals/e/prompt.md": "---\nplugins: [../../commands]\n---\np",
		"hooked/plugin.json": `{"hooks":"h"}`, "hooked/SKILL.md": skill("h"), "hooked/evals/f/prompt.md": "p",
	}
	suite := loadIn(t, inAgent, files)
	a := suite.Scenarios[0]
	assert.Equal(t, []any{"boats/evals/a", "calls*", 4}, []any{a.ID, rules(a), a.Setup.Turns})
	assert.Equal(t, []episode.SkillFolder{{Name: "ferry", Dir: filepath.FromSlash("skills/ferry"), Plugin: "boats", Place: "skills/ferry"}, {Name: "bus", Dir: filepath.FromSlash("skills/bus"), Plugin: "boats", Place: "skills/bus"}}, a.Setup.Skills)
	assert.Equal(t, "bus", suite.Scenarios[1].Name)
	assert.Empty(t, a.Setup.NeedsPlugins)
	assert.Contains(t, suite.Scenarios[2].Setup.NeedsPlugins, "calls the command")
	assert.Contains(t, standing(suite)[3], "there is no plugin at gone")
	assert.Contains(t, standing(suite)[4], "has no skill")
	assert.Contains(t, suite.Scenarios[5].Setup.NeedsPlugins, "has hooks")
	require.Len(t, suite.Warnings, 1)
	assert.Equal(t, "its cases run without the plugin's commands", suite.Warnings[0].Message)
	assert.Equal(t, "boats/evals/a", only(t, loadIn(t, inAgent, files, "evals/a/prompt.md")).ID)
}
