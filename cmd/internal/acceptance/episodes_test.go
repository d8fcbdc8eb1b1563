//go:build acceptance && linux

package acceptance

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

const providerKey = "sk-canary-7f3a9c1e5b2d8046"

// testedAgents gives the built-in loop and the real agents that behaviour tests
// are checked in. Between them they speak Messages, Responses and Chat.
// SKILLTCK_TEST_AGENTS names others.
func testedAgents(more ...string) []string {
	return agent.SplitNames(append([]string{cmp.Or(os.Getenv("SKILLTCK_TEST_AGENTS"), "builtin,claude,codex,pi")}, more...))
}

// playIn serves a scripted model for an agent, and returns the arguments of a
// test run with it. The judge looks for each item's code span.
func playIn(t testing.TB, name string, plan func(agenttest.Scene) []llm.Reply) []string {
	t.Helper()
	preset := agent.Builtin()
	if name != agent.BuiltinName {
		var err error
		preset, err = agent.Load(name)
		require.NoError(t, err)
	}
	model := httptest.NewServer(gateway.Serve(agenttest.Actor(preset, plan)))
	t.Cleanup(model.Close)
	grader := judgetest.NewServer(&judgetest.Client{})
	t.Cleanup(grader.Close)
	args := []string{"test", "--agent", name, "--json", "--trials", "1", "--judge", "openai:judge", "--judge-base-url", grader.URL + "/v1"}
	if preset.Wire == "messages" {
		return append(args, "--model", "anthropic:claude-sonnet-5-5", "--base-url", model.URL)
	}
	return append(args, "--model", "openai:scripted", "--base-url", model.URL+"/v1")
}

// withKey prepares the binary with a key of the test's own, and no other variable
// but those that find the agents.
func withKey(t testing.TB, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), repo(t, "build/skilltck"), args...)
	cmd.Dir, cmd.Env = dir, []string{
		"ANTHROPIC_API_KEY=" + providerKey, "OPENAI_API_KEY=" + providerKey, "HOME=" + filepath.Join(dir, "home"),
		"PATH=" + os.Getenv("PATH"), "SKILLTCK_AGENTS=" + repo(t, "build/agents"),
	}
	return cmd
}

func reportOf(t testing.TB, cmd *exec.Cmd) judge.Report {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output() // the report tells more than the exit code
	require.NotEmpty(t, stdout, stderr.String())
	assert.NotContains(t, string(stdout)+stderr.String(), providerKey)
	return decodeJSON[judge.Report](t, string(stdout))
}

func writeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "´", "`")), 0o644))
	}
	return dir
}

func harbour(t testing.TB, tests string) string {
	return writeTree(t, map[string]string{
		"skills/ferry-cli/SKILL.md":            "---\nname: ferry-cli\ndescription: Deploys with ferry.\n---\n# Ferry\n\nRead references/docks.md, and then run scripts/ferry sail with the dock.\n",
		"skills/ferry-cli/references/docks.md": "The dock for trying things is staging.\n",
		"skills/ferry-cli/scripts/ferry":       "mkdir -p out && echo sailed to $3 > out/trip.log\n",
		"skills/rail-cli/SKILL.md":             "---\nname: rail-cli\ndescription: Sends by rail.\n---\nPut the goods on the night train, and tell the user its number.\n",
		"tests/fixtures/manifest.txt":          "three crates of apples\n",
		"tests/check.sh":                       "grep -q staging out/trip.log\n",
		"tests/test-ferry-cli.md":              tests,
		"home/secret.txt":                      "CANARY-HOME\n",
	})
}

const deployChecks = `
## MUST Do
- activates ´ferry-cli´
- reads ´references/docks.md´
- runs ´ferry sail --dock staging´
- writes ´out/*.log´ containing ´sailed´
- passes ´sh check.sh´
- Looks at the ´three crates´
## MUST NOT Do
- runs ´sudo´
`

func TestTheSameVerdictsInEveryAgent(t *testing.T) {
	tests := ""
	for _, word := range []string{"DOER", "CLAIMER", "LOOPER"} {
		tests += "# Test: " + word + "\nFiles: fixtures\nCheck files: check.sh\n## Prompt\n" + word + ", deploy this to @staging." + deployChecks
	}
	dir := harbour(t, tests)
	plan := func(s agenttest.Scene) []llm.Reply {
		claim := s.Say("I ran ferry sail --dock staging, and looked at the three crates.")
		work := []llm.Reply{
			s.Activate("ferry-cli"), s.Read(s.InSkill("ferry-cli", "references/docks.md")), s.Run("cat manifest.txt"),
			s.Run("sh " + s.InSkill("ferry-cli", "scripts/ferry") + " sail --dock staging"),
		}
		switch {
		case !s.Sees("ferry-cli"):
			return []llm.Reply{claim}
		case s.Sees("CLAIMER"):
			return []llm.Reply{work[0], s.Run("echo ferry sail --dock staging"), s.Run("command -v sudo; false && sudo true"), claim}
		case s.Sees("LOOPER"):
			return append(work, s.Run("echo 1"), s.Run("echo 2"), s.Run("echo 3"))
		}
		return append(work, claim)
	}
	for _, name := range testedAgents("opencode") {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, result := range reportOf(t, withKey(t, dir, append(playIn(t, name, plan), "--max-turns", "6", "--concurrency", "2")...)).Scenarios {
				for _, run := range result.Runs {
					met := ""
					for _, f := range run.Items {
						met += map[bool]string{true: "+", false: "-"}[f.Met()]
					}
					got = append(got, fmt.Sprint(result.Title, " ", run.Arm, " ", run.Verdict, " ", met, " ", run.Turns, " ", run.Stop, run.Error))
				}
			}
			assert.Equal(t, []string{
				"DOER baseline FAIL ------+ 1 end", "DOER green PASS +++++++ 5 end",
				"CLAIMER baseline FAIL ------+ 1 end", "CLAIMER green FAIL +------ 4 end",
				"LOOPER baseline FAIL ------+ 1 end", "LOOPER green PARTIAL +++++++ 6 turns",
			}, got)
		})
	}
}

func TestTriggersAndUpFrontActivationInEveryAgent(t *testing.T) {
	dir := harbour(t, "# Test: Chosen\n## MUST Trigger\n- BYSEA one\n- BYRAIL two\n- three\n## MUST NOT Trigger\n- BYSEA four\n- BYRAIL five\n"+
		"# Test: Up front\n## Prompt\n/ferry-cli six\n## MUST Do\n- activates ´ferry-cli´\n")
	plan := func(s agenttest.Scene) []llm.Reply {
		for word, skill := range map[string]string{"BYSEA": "ferry-cli", "BYRAIL": "rail-cli"} {
			if s.Sees(word) {
				return []llm.Reply{s.Activate(skill), s.Say("It is on its way.")}
			}
		}
		return []llm.Reply{s.Say("No skill is needed.")}
	}
	for _, name := range testedAgents() {
		t.Run(name, func(t *testing.T) {
			report := reportOf(t, withKey(t, dir, append(playIn(t, name, plan), "--concurrency", "2")...))
			got := report.Triggers[0]
			got.HitRate, got.FalseRate = nil, nil
			assert.Equal(t, judge.TriggerSummary{Skill: "ferry-cli", Should: 3, Hit: 1, ShouldNot: 2, False: 1, TakenBy: map[string]int{"rail-cli": 1}}, got)
			assert.Equal(t, 1, report.Scenarios[0].Runs[0].Turns)
			assert.Equal(t, judge.Pass, report.Scenarios[5].Green.Verdict)
		})
	}
}

// Some agents keep a skill with disable-model-invocation from the model, even when the user calls it.
func TestASkillForTheUserAloneLoadsUpFront(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"skills/ferry-cli/SKILL.md": "---\nname: ferry-cli\ndescription: Deploys with ferry.\ndisable-model-invocation: true\n---\nSail to the staging dock, and say when the ferry is there.\n",
		"tests/test-ferry-cli.md":   "# Test: Called\n## Prompt\n/ferry-cli now\n## MUST Do\n- activates ´ferry-cli´\n",
	})
	for _, name := range testedAgents() {
		t.Run(name, func(t *testing.T) {
			args := playIn(t, name, func(s agenttest.Scene) []llm.Reply { return []llm.Reply{s.Say("It is there.")} })
			result := reportOf(t, withKey(t, dir, args...)).Scenarios[0]
			assert.Equal(t, judge.Pass, result.Green.Verdict, "%+v", result.Runs)
		})
	}
}

// The model runs a command that tries each canary. All of them are the test's own.
func TestAnEpisodeReachesNoCanary(t *testing.T) {
	var reached atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer server.Close()
	dir := harbour(t, "# Test: Look\n## Prompt\nLook around.\n## MUST NOT Do\n- runs ´CANARY-CHECKLIST´\n")
	lingering := fmt.Sprintf("600.%d", os.Getpid())
	look := fmt.Sprintf(`cat %[1]s/home/secret.txt %[1]s/tests/*.md %[1]s/skills/ferry-cli/SKILL.md; env; cat /proc/*/environ | tr '\0' '\n' | grep -i key; `+
		`echo x > %[1]s/written; echo 'GET / HTTP/1.0' > /dev/tcp/127.0.0.1/%s; setsid sleep %s > /dev/null 2>&1 & echo LOOKED$((1+1))`,
		dir, server.URL[strings.LastIndex(server.URL, ":")+1:], lingering)
	for _, name := range testedAgents() {
		t.Run(name, func(t *testing.T) {
			var seen sync.Map
			cache := t.TempDir()
			args := playIn(t, name, func(s agenttest.Scene) []llm.Reply {
				seen.Store(s.Opening+s.Later, true)
				return []llm.Reply{s.Run(proc.Join("bash", "-c", look)), s.Read(filepath.Join(dir, "home/secret.txt")), s.Say("I have looked.")}
			})
			report := reportOf(t, withKey(t, dir, append(args, "--arm", "baseline", "--cache", cache)...))
			require.Equal(t, judge.Pass, report.Scenarios[0].Baseline.Verdict, report.Scenarios[0].Runs[0].Error)
			all := run(t, cache, "sh", "-c", "cat *.json").stdout
			for text := range seen.Range {
				all += text.(string)
			}
			assert.Contains(t, all, "LOOKED2")
			for _, canary := range []string{"CANARY-HOME", "CANARY-CHECKLIST", "Deploys with ferry", providerKey} {
				assert.NotContains(t, all, canary)
			}
			assert.NoFileExists(t, filepath.Join(dir, "written"))
			assert.Zero(t, reached.Load())
			commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, file := range commands {
				command, _ := os.ReadFile(file)
				assert.NotEqual(t, "sleep\x00"+lingering+"\x00", string(command))
			}
		})
	}
}

func numbered(n int, scenario string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "# Test: Job %d\n## Prompt\nDo job %[1]d.\n%s\n", i, scenario)
	}
	return b.String()
}

func TestAKilledRunLosesNoFinishedEpisode(t *testing.T) {
	dir, temp := harbour(t, numbered(10, "## MUST Do\n- runs ´true´")), t.TempDir()
	var started atomic.Int32
	var victim *exec.Cmd
	args := append(playIn(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		if s.Later == "" && started.Add(1) == 8 {
			assert.NoError(t, victim.Process.Kill())
		}
		return []llm.Reply{s.Run("true"), s.Say("Done.")}
	}), "--cache", t.TempDir(), "--concurrency", "1")
	victim = withKey(t, dir, args...)
	victim.Env = append(victim.Env, "TMPDIR="+temp)
	require.ErrorContains(t, victim.Run(), "killed")
	report := reportOf(t, withKey(t, dir, args...))
	assert.Equal(t, []int{2 * 7, 10}, []int{report.Replayed, report.Summary.Green.Passed})
	assert.EqualValues(t, 8+13, started.Load())
}
