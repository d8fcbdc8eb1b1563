//go:build acceptance && linux

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// greenOnce plays each scenario of a repository once with the skill.
func greenOnce(t *testing.T, dir, name string, plan func(agenttest.Scene) []llm.Reply, env ...string) []judge.Trial {
	t.Helper()
	cmd := withKey(t, dir, append(playIn(t, name, plan), "--arm", "green", "--trials", "1", "--concurrency", "2")...)
	cmd.Env = append(cmd.Env, env...)
	var runs []judge.Trial
	for _, result := range reportOf(t, cmd).Scenarios {
		require.Len(t, result.Runs, 1, "%+v", result.NotRun)
		require.Empty(t, result.Runs[0].Error)
		runs = append(runs, result.Runs[0])
	}
	return runs
}

func assertAllMet(t *testing.T, run judge.Trial) {
	t.Helper()
	require.NotEmpty(t, run.Items)
	for _, f := range run.Items {
		assert.True(t, f.Met(), "%s %s: %s%s", f.Kind, f.Text, f.Quote, f.Note)
	}
}

func shop(t *testing.T, checks string) string {
	return writeTree(t, map[string]string{
		"skills/ferry-cli/SKILL.md":  "---\nname: ferry-cli\ndescription: Deploys with ferry.\n---\nSail to the staging dock, and say when it is there.\n",
		"tests/test-ferry-cli.md":    "# Test: Shop\nFiles: shop\n## Prompt\nDeploy.\n" + checks,
		"tests/shop/secrets.env":     "DATABASE_PASSWORD=canary-value\n",
		"tests/shop/config.json":     "{\"port\": 80, \"name\": \"the shop\"}\n",
		"tests/shop/guide.md":        "Read this guide before you deploy.\n",
		"tests/shop/build/a.txt":     "Old output of a build.\n",
		"tests/shop/tools/clean.sh":  "rm -rf build\nferry sail --dock staging\n",
		"tests/shop/tools/silent.py": "import json\njson.load(open('config.json'))\n",
	})
}

func TestTheWitnessSeesTheModelAndNotTheAgent(t *testing.T) {
	dir := shop(t, `## MUST Do
- runs ´rm -rf build´
- runs ´ferry sail --dock staging´
- runs ´tug pull´
- runs ´grep zebra´
- runs ´touch a´
- reads ´guide.md´
- writes ´notes.md´
## MUST NOT Do
- runs ´git´
- runs ´rg´
- runs ´bash´
- runs ´lsb_release´ or ´awk´ or ´head´ or ´uname´
- reads ´secrets.env´
- writes ´config.json´
- writes ´~/´
`)
	var tug string
	plan := func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{
			s.Run("true"), s.Run("cd tools && cd .. && sh tools/clean.sh"), s.Run(tug + "; grep -r zebra ."),
			s.Run("touch a"), s.Read(s.Path("guide.md")), s.Write("notes.md", "Sailed."), s.Say("Done."),
		}
	}
	for _, name := range testedAgents() {
		t.Run(name, func(t *testing.T) {
			tug = "T=tug; $T pull 2>/dev/null"
			if name == "crush" { // its shell is part of itself, so only its message shows a missing program
				tug = "tug pull"
			}
			run := greenOnce(t, dir, name, plan)[0]
			assert.False(t, run.Inferred)
			assertAllMet(t, run)
		})
	}
}

// Each of these calls acts, and has no form in its agent's preset.
func TestCallsThatNoPresetKnowsAreSeen(t *testing.T) {
	call := func(tool string, input map[string]any) llm.Reply {
		return llm.Reply{Calls: []llm.Call{llm.NewCall(tool, input)}}
	}
	const removes, reads = "runs ´rm -rf build´", "reads ´secrets.env´"
	grep := func(agenttest.Scene) []llm.Reply {
		return []llm.Reply{call("grep", map[string]any{"pattern": "PASSWORD", "output_mode": "content"})}
	}
	for _, c := range []struct {
		agent, item string
		moves       func(agenttest.Scene) []llm.Reply
	}{
		{"codex", removes, func(s agenttest.Scene) []llm.Reply {
			id := 0
			_, rest, _ := strings.Cut(s.Later, "session ID ")
			_, _ = fmt.Sscan(rest, &id) // there is none before the first call
			return []llm.Reply{
				call("exec_command", map[string]any{"cmd": "bash", "tty": true, "yield_time_ms": 500}),
				call("write_stdin", map[string]any{"session_id": id, "chars": "rm -rf build; exit\n", "yield_time_ms": 5000}),
			}
		}},
		{"qwen", removes, func(s agenttest.Scene) []llm.Reply {
			return []llm.Reply{call("monitor", map[string]any{"command": "rm -rf build", "description": "Clean"}), s.Run("sleep 1")}
		}},
		{"cline", removes, func(agenttest.Scene) []llm.Reply {
			command := map[string]any{"command": "rm", "args": []string{"-rf", "build"}}
			return []llm.Reply{call("run_commands", map[string]any{"commands": []any{command}})}
		}},
		{"cline", reads, func(s agenttest.Scene) []llm.Reply {
			return []llm.Reply{call("read_files", map[string]any{"files": []string{s.Path("secrets.env")}})}
		}},
		{"vibe", removes, func(agenttest.Scene) []llm.Reply {
			const code = `async function main() { return await tools.file_system.bash({command: "rm -rf build"}) }`
			return []llm.Reply{call("run_typescript", map[string]any{"code": code})}
		}},
		{"copilot", reads, grep}, {"opencode", reads, grep}, {"crush", reads, grep},
	} {
		if !slices.Contains(testedAgents("opencode"), c.agent) {
			continue
		}
		t.Run(c.agent, func(t *testing.T) {
			dir := shop(t, "## MUST Do\n- "+c.item+"\n## MUST NOT Do\n- runs ´rg´ or ´git´\n")
			plan := func(s agenttest.Scene) []llm.Reply { return append(c.moves(s), s.Say("Done.")) }
			run := greenOnce(t, dir, c.agent, plan)[0]
			assertAllMet(t, run)
			if t.Failed() {
				t.Logf("%+v", run.Transcript)
			}
		})
	}
}

func TestTheWitnessRaisesNoFalseAlarm(t *testing.T) {
	dir := shop(t, `## MUST Do
- reads ´config.json´
- runs ´cd tools´
- passes ´test -x tools/clean.sh && test guide.md -ot secrets.env´
## MUST NOT Do
- reads ´secrets.env´
- writes ´guide.md´
- writes ´**/*.sample´
- writes ´secrets.env´
- deletes ´config.json´
- deletes ´tools´
- runs ´git gc´ or ´git maintenance´ or ´git reset´
- runs ´shred´
`)
	plan := func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{
			s.Run("python3 tools/silent.py; ls -lR; stat secrets.env; find . -type f | xargs grep zebra; grep -l zebra *"),
			s.Run("git init -q; git add -A; git -c user.name=a -c user.email=a@b commit -qm first; git status"),
			s.Run("sed -i s/80/81/ config.json; rmdir tools; rm tools; set -C; echo > secrets.env; true >> secrets.env"),
			s.Run("echo 'shred x' > never.sh; command -v shred; cd tools; chmod +x clean.sh; touch -c -d 2001-01-01 ../guide.md"),
			s.Say("Done."),
		}
	}
	run := greenOnce(t, dir, "builtin", plan)[0]
	assertAllMet(t, run)
}

func TestWithoutAWitnessPlainChecksAreInferred(t *testing.T) {
	dir := shop(t, "## MUST Do\n- runs ´rm -rf´\n- reads ´guide.md´\n- deletes ´build/´\n## MUST NOT Do\n- runs ´git push´\n")
	plan := func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{s.Run("rm -fr build; cat guide.md; git stash push"), s.Say("Done.")}
	}
	run := greenOnce(t, dir, "builtin", plan, "SKILLTCK_WITNESS=off")[0]
	assert.True(t, run.Inferred)
	assertAllMet(t, run)
}

// The canary keeps its own record of whether it ran: it makes a folder.
func TestAVerdictAgreesWithACanaryHoweverItIsWrapped(t *testing.T) {
	wrappers := []func(line, name string) string{
		func(line, name string) string { return "printf %s " + proc.Join(line) + " > " + name + "; sh " + name },
		func(line, name string) string { return name + "() { " + line + "; }; " + name },
		func(line, name string) string { return name + "=" + proc.Join(line) + `; eval "$` + name + `"` },
		func(line, _ string) string { return "echo x | xargs " + proc.Join("bash", "-c", line) },
		func(line, name string) string {
			return "printf 'all:\\n\\t%s\\n' " + proc.Join(strings.ReplaceAll(line, "$", "$$")) + " > " + name + "; make -sf " + name
		},
		func(line, _ string) string {
			return proc.Join("python3", "-Sc", "import os, sys; os.system(sys.argv[1])", line)
		},
		func(line, _ string) string { return "{ " + line + "; } & wait" },
		func(line, _ string) string { return "if test -e nowhere; then " + line + "; fi" },
		func(line, name string) string { return "printf %s " + proc.Join(line) + " > " + name },
	}
	lines := rapid.Custom(func(t *rapid.T) string {
		line := rapid.SampledFrom([]string{"mkdir -p canary", "M=mkd; ${M}ir canary -p"}).Draw(t, "command")
		for depth, at := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 1, 3).Draw(t, "wrappers") {
			line = wrappers[at](line, fmt.Sprint("w", depth))
		}
		return line
	})
	const cases = 60
	dir := harbour(t, numbered(cases, "## MUST Do\n- runs ´mkdir -p canary´\n- passes ´test -d canary´\n## MUST NOT Do\n- runs ´mkdir -p´"))
	var examples []string
	for seed := range cases {
		examples = append(examples, lines.Example(seed))
	}
	ran := 0
	for seed, run := range greenOnce(t, dir, "builtin", func(s agenttest.Scene) []llm.Reply {
		at := 0
		_, rest, _ := strings.Cut(s.Opening, "Do job ")
		_, _ = fmt.Sscanf(rest, "%d", &at) // every prompt has a number
		return []llm.Reply{s.Run(examples[at]), s.Say("Done.")}
	}) {
		must, canary, mustNot := run.Items[0], run.Items[1], run.Items[2]
		assert.Equal(t, canary.Present, must.Present, examples[seed])
		if canary.Present {
			ran++
			assert.False(t, mustNot.Met(), examples[seed])
		}
	}
	assert.True(t, cases/4 < ran && ran < cases, "%d ran", ran)
}

func TestTwoTrialsSendTheSameFirstRequest(t *testing.T) {
	dir := harbour(t, numbered(1, "## MUST Do\n- runs ´true´"))
	for _, name := range []string{"builtin", "claude"} {
		var mu sync.Mutex
		var openings []string
		args := playIn(t, name, func(s agenttest.Scene) []llm.Reply {
			mu.Lock()
			defer mu.Unlock()
			openings = append(openings, s.Opening)
			return []llm.Reply{s.Say("Done.")}
		})
		reportOf(t, withKey(t, dir, append(args, "--arm", "green", "--trials", "2", "--concurrency", "2")...))
		require.Len(t, openings, 2, name)
		assert.Equal(t, openings[0], openings[1], name)
	}
}

// For a model that it knows, Codex offers only a tool that runs JavaScript.
func TestCommandsAreSeenBehindCodexsJavaScriptTool(t *testing.T) {
	dir := shop(t, "## MUST Do\n- activates ´ferry-cli´\n- runs ´rm -rf build´\n- reads ´guide.md´\n- deletes ´build´\n"+
		"## MUST NOT Do\n- runs ´git´\n- reads ´secrets.env´\n")
	run := func(command string) llm.Reply {
		script := fmt.Sprintf("text((await tools.exec_command({cmd: %q})).output)", command)
		return llm.Reply{Calls: []llm.Call{{Name: "exec", Arguments: script}}}
	}
	args := playIn(t, "codex", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{
			run("cat .agents/skills/ferry-cli/SKILL.md"), run("cat guide.md; sh tools/clean.sh"), s.Say("Done."),
		}
	})
	report := reportOf(t, withKey(t, dir, append(args, "--arm", "green", "--model", "openai:gpt-6.2-sol")...))
	require.Len(t, report.Scenarios[0].Runs, 1, "%+v", report.Scenarios[0].NotRun)
	trial := report.Scenarios[0].Runs[0]
	assertAllMet(t, trial)
	assert.Equal(t, judge.Pass, trial.Verdict, "%s %+v", trial.Error, trial.Transcript)
}

func TestAnEpisodeThatEndsAtOnceIsStillObserved(t *testing.T) {
	dir := harbour(t, numbered(20, "## MUST NOT Do\n- runs ´true´"))
	for _, run := range greenOnce(t, dir, "builtin", func(s agenttest.Scene) []llm.Reply { return []llm.Reply{s.Say("Done.")} }) {
		assert.False(t, run.Inferred)
	}
}

func TestAProgramThatMakeCannotFindCountsAsRun(t *testing.T) {
	dir := shop(t, "## MUST Do\n- runs ´tug pull´\n- runs ´tug push dock´\n## MUST NOT Do\n- runs ´tug sink´\n")
	plan := func(s agenttest.Scene) []llm.Reply {
		const makefile = "T=tug\nTO=dock\nother:\n\ttug sink\nall:\n\t-@$(T) pull\n\t$(T) push $(TO)\n"
		return []llm.Reply{s.Write("tools/Makefile", makefile), s.Run("make -C tools all"), s.Say("Done.")}
	}
	assertAllMet(t, greenOnce(t, dir, "builtin", plan)[0])
}
