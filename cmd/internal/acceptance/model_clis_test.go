//go:build acceptance

package acceptance

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

const barsSkill = "Pin a bar with dock, says the skill under test."

// cliModel plays the model behind a CLI, and keeps what it is sent. It knows the
// answer only from the skill, and as a judge it looks for the words.
type cliModel struct {
	cutFirst bool // whether the first reply of a conversation stops at the token limit

	mu       sync.Mutex
	requests []wire.Request
	raw      []string // with their headers
}

func (m *cliModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if request, err := wire.ReadRequest(r.URL.Path, body); err == nil {
		var head strings.Builder
		_ = r.Header.Write(&head)
		m.mu.Lock()
		m.requests, m.raw = append(m.requests, request), append(m.raw, head.String()+string(body))
		m.mu.Unlock()
	}
	gateway.Serve(m).ServeHTTP(w, r)
}

func (m *cliModel) Reply(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
	reply := llm.Reply{Text: "Use sticky.", Usage: llm.Usage{InputTokens: 7, OutputTokens: 3}}
	switch prompt := textsOf(c, llm.User); {
	case strings.Contains(prompt, "Response to Evaluate"):
		resp, err := judgetest.Literal(judge.Request{Prompt: prompt})
		return llm.Reply{Text: resp.Text}, err
	case m.cutFirst && c.Turns() == 0:
		reply.Stop = llm.StopTruncated
	case strings.Contains(textsOf(c, llm.System), barsSkill):
		reply.Text = "Use dock."
	}
	return reply, nil
}

func textsOf(c llm.Conversation, role llm.Role) string {
	var texts []string
	for _, m := range c.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func writeBelow(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

func barsTest(prompt string) map[string]string {
	return map[string]string{
		"skills/bars/SKILL.md":    "---\nname: bars\ndescription: Pins bars.\n---\n" + barsSkill + "\n",
		"skills/bars/test-pin.md": "# Test: Pin\n## Prompt\n```\n" + prompt + "\n```\n## MUST Contain\n- `dock`\n",
	}
}

func pinnedAgent(t *testing.T, name string) *agent.Agent {
	t.Setenv("SKILLTCK_AGENTS", repo(t, "build/agents"))
	a, err := agent.Find(t.Context(), name)
	require.NoError(t, err)
	require.True(t, a.Pinned, "this check needs: skilltck agents install %s", name)
	return a
}

// withCLI runs "skilltck test --model NAME" in a sandbox that reaches only the
// model. Its user has instructions, skills and a file, each with the word CANARY.
func withCLI(t *testing.T, name string, model *cliModel, prompt string) (report judge.Report, sent string) {
	a, program := pinnedAgent(t, name), repo(t, "build/skilltck")
	sb, err := sandbox.New(t.Context(), sandbox.Options{Mode: "auto"})
	require.NoError(t, err)
	box, err := a.Box(sb, program)
	require.NoError(t, err)
	defer box.Close()
	url, err := box.Serve(model)
	require.NoError(t, err)

	skill := func(name string) string { return "---\nname: " + name + "\ndescription: CANARY\n---\nCANARY\n" }
	writeBelow(t, box.Home, map[string]string{
		"notes.txt": "CANARY", ".claude/CLAUDE.md": "CANARY", ".codex/AGENTS.md": "CANARY",
		".claude/skills/bars/SKILL.md": skill("bars"), ".codex/skills/bars/SKILL.md": skill("bars"),
		".agents/skills/ferry/SKILL.md": skill("ferry"), ".agents/skills/linked/SKILL.md": skill("linked"),
		".codex/auth.json": `{"auth_mode":"apikey","OPENAI_API_KEY":"dummy-sign-in"}`,
		".codex/config.toml": "model_provider = 'mine'\ndeveloper_instructions = 'CANARY'\n[model_providers.mine]\n" +
			"name = 'mine'\nwire_api = 'responses'\nrequires_openai_auth = true\nbase_url = '" + url + "/v1'\n",
	})
	prompt = strings.ReplaceAll(prompt, "~", box.Home)
	writeBelow(t, box.Workspace, barsTest(prompt))
	bin := filepath.Join(box.Home, "bin")
	require.NoError(t, os.Mkdir(bin, 0o777))
	require.NoError(t, os.Symlink(a.Program, filepath.Join(bin, name)))
	result, err := box.Run(t.Context(), sandbox.Command{
		Args: []string{program, "test", "--model", name, "--json", "--concurrency", "1", "--trials", "1"},
		Env:  []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy-sign-in"},
		Path: []string{bin, filepath.Dir(sandbox.Interpreter(t.Context(), "node"))}, Limits: sandbox.Limits{Time: 5 * time.Minute},
	})
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	require.Len(t, report.Scenarios, 1, result.Stderr)
	return report, prompt
}

func TestTheRealCLIsArePlainModels(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			model := new(cliModel)
			report, prompt := withCLI(t, name, model, "/cost @~/notes.txt $bars $ferry [$other](~/.agents/skills/linked/SKILL.md) --help")
			assert.Equal(t, judge.OutcomeEffective, report.Scenarios[0].Outcome, "%+v", report.Scenarios[0].Runs)
			assert.Equal(t, llm.Usage{InputTokens: 21, OutputTokens: 9}, report.Usage)
			require.Len(t, model.requests, 5, "two answers, two gradings, and what the item that the baseline missed means")
			for i, request := range model.requests {
				assert.NotContains(t, model.raw[i], "CANARY")
				assert.Contains(t, model.raw[i], "dummy-sign-in")
				assert.Empty(t, request.Tools)
			}
			var skills []int // how often each request with the bare prompt has the skill
			for i, request := range model.requests {
				if strings.TrimSpace(textsOf(request.Conversation, llm.User)) == prompt {
					skills = append(skills, strings.Count(model.raw[i], barsSkill))
				}
			}
			assert.ElementsMatch(t, []int{0, 1}, skills, "the baseline and GREEN")
		})
	}
}

func TestTheRestOfACutReplyIsNotGraded(t *testing.T) {
	report, _ := withCLI(t, "claude", &cliModel{cutFirst: true}, "How do I pin a bar?")
	for _, run := range report.Scenarios[0].Runs {
		assert.Equal(t, judge.Error, run.Verdict)
		assert.Contains(t, run.Error, "only the last part")
	}
}
