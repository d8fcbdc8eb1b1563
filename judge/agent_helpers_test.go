package judge_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/loop"
)

// TestMain lets the test binary stand in for a real agent's program. It is the
// built-in loop behind a wire, or one that ends in some wrong way.
func TestMain(m *testing.M) {
	manner := os.Getenv("STAND_IN")
	if manner == "" {
		os.Exit(m.Run())
	}
	if manner == "mute" {
		return
	}
	dir, _ := os.Getwd()
	options := loop.Options{
		Model: agenttest.Client{URL: os.Args[1], Format: wire.Chat, Stream: true, Key: os.Getenv("STAND_IN_KEY")}, Prompt: os.Args[2], MaxTurns: 100,
		Workspace: dir, SkillDirs: []string{filepath.Join(dir, ".stand-in/skills")},
		Done: func(llm.Conversation) bool { return manner == "quit" },
		Shell: func(ctx context.Context, command string) (string, int, error) {
			cmd := exec.CommandContext(ctx, "sh", "-c", command)
			output, _ := cmd.CombinedOutput()
			return string(output), cmd.ProcessState.ExitCode(), nil
		},
	}
	if _, err := loop.Run(context.Background(), options); err != nil || manner == "crash" {
		fmt.Fprintln(os.Stderr, "the stand-in broke:", err)
		os.Exit(3)
	}
}

// standIn writes the preset of that program, and returns its path.
func standIn(t *testing.T, manner string) string {
	t.Helper()
	program, err := os.Executable()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "stand-in.yaml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `version: 1
name: stand-in
command: [%q, "{url}", "{prompt}"]
wire: chat
env: {STAND_IN: %s, STAND_IN_KEY: "{key}", GORACE: atexit_sleep_ms=0}
skills: {project: [.stand-in/skills]}
activate: {tool: skill, input: {name: "{name}"}}
read: {tool: read, input: {path: "{path}"}}
write: {tool: write, input: {path: "{path}", content: "{content}"}}
shell: {tool: bash, input: {command: "{command}"}}
`, program, manner), 0o600))
	return path
}

// inEachRunner runs a test in the built-in loop, and in a program behind the gateway.
func inEachRunner(t *testing.T, test func(t *testing.T, agentName string)) {
	t.Run("builtin", func(t *testing.T) { test(t, "builtin") })
	if !testing.Short() {
		t.Run("program", func(t *testing.T) { test(t, standIn(t, "right")) })
	}
}

const canaryKey = "sk-canary-0123456789abcdef"

type plan = func(agenttest.Scene) []llm.Reply

// A theatre is a scripted model on loopback, and the options that reach it.
type theatre struct {
	judge.Options
	calls  atomic.Int32
	grader judgetest.Client
}

func stage(t *testing.T, agentName string, plan plan) *theatre {
	t.Helper()
	preset := agent.Builtin()
	if agentName != agent.BuiltinName {
		var err error
		preset, err = agent.Load(agentName)
		require.NoError(t, err)
	}
	return serve(t, agentName, agenttest.Actor(preset, plan))
}

func serve(t *testing.T, agentName string, model llm.Provider) *theatre {
	t.Helper()
	th := new(theatre)
	server := httptest.NewServer(gateway.Serve(llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		th.calls.Add(1)
		return model.Reply(ctx, c, llm.Options{})
	})))
	t.Cleanup(server.Close)
	client, err := openai.New(openai.Config{BaseURL: server.URL + "/v1", APIKey: canaryKey})
	require.NoError(t, err)
	th.Options = judge.Options{
		Agent: agentName, Sandbox: "none", Trials: 1,
		Model: judge.Model{Client: client, Name: "m"}, Judge: judge.Model{Client: &th.grader, Name: "j"},
	}
	return th
}

func (th *theatre) run(t *testing.T, suite *judge.Suite) *judge.Report {
	t.Helper()
	report, err := judge.Run(t.Context(), suite, th.Options)
	require.NoError(t, err)
	return report
}

const ferrySkill = "---\nname: ferry-cli\ndescription: Deploys with ferry.\n---\n# Ferry\n\nRead references/docks.md, and then run scripts/ferry sail with the dock.\n"

// harbour is a repository with one skill, which has a script, a reference and tests.
func harbour(test string) tree {
	return tree{
		"skills/ferry-cli/SKILL.md":            ferrySkill,
		"skills/ferry-cli/references/docks.md": "The dock for trying things is staging.\n",
		"skills/ferry-cli/scripts/ferry":       "mkdir -p out && echo sailed to $3 > out/trip.log\n",
		"skills/ferry-cli/evals/evals.json":    `{"evals":[]}`,
		"tests/fixtures/shop/manifest.txt":     "three crates of apples\n",
		"tests/check.sh":                       "grep -q staging out/trip.log\n",
		"tests/test-ferry-cli.md":              test,
	}
}

func loadForAgent(t *testing.T, files tree) *judge.Suite {
	t.Helper()
	testdir.Enter(t, files)
	return reload(t)
}

func reload(t *testing.T) *judge.Suite {
	t.Helper()
	suite, err := judge.Load([]string{"tests"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	return suite
}

// doing gives a scenario with one item of MUST Do.
func doing(item string) string {
	return "# Test: Deploy\n## Prompt\nDeploy this.\n## MUST Do\n- " + strings.ReplaceAll(item, "'", "`") + "\n"
}

var deployTest = strings.ReplaceAll(`# Test: Deploy the shop
Files: fixtures/shop
Check files: check.sh

## Prompt
Deploy this to staging.

## MUST Do
- activates 'ferry-cli'
- reads 'references/docks.md'
- runs 'ferry sail --dock staging'
- writes 'out/*.log' containing 'sailed'
- passes 'sh check.sh'
- Looks at the 'three crates'

## MUST NOT Do
- runs 'sudo'

## MUST Contain
- Says 'dock staging'
`, "'", "`")

// deploys does all that deployTest asks if it has the skill, and otherwise only says so.
func deploys(s agenttest.Scene) []llm.Reply {
	claim := s.Say("I ran ferry sail --dock staging, and looked at the three crates.")
	if !s.Sees("ferry-cli") {
		return []llm.Reply{s.Run("echo ferry sail --dock staging"), claim}
	}
	return []llm.Reply{
		s.Activate("ferry-cli"), s.Read(s.InSkill("ferry-cli", "references/docks.md")), s.Run("cat manifest.txt"),
		s.Run("sh " + s.InSkill("ferry-cli", "scripts/ferry") + " sail --dock staging"), claim,
	}
}

func always(moves func(s agenttest.Scene) llm.Reply) plan {
	return func(s agenttest.Scene) []llm.Reply { return []llm.Reply{moves(s), s.Say("Done.")} }
}

func greenOf(result judge.Result) judge.Trial { return result.Runs[len(result.Runs)-1] }

func unmet(run judge.Trial) (numbers []int) {
	for i, f := range run.Items {
		if !f.Met() && f.CountsIn(run.Arm) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}
