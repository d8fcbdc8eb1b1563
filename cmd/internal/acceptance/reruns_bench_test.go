//go:build acceptance && linux

package acceptance

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/llm"
)

// promptCache prices requests as Anthropic's prompt cache does. A prompt is its tools,
// system blocks and message blocks, in that order. A block with cache_control stores
// the prompt up to there, from 1,024 tokens on, and looks back 20 blocks for a stored
// one. Reading costs 0.1 of the input price, and writing 1.25, or 2 for an hour.
// A token is taken to be four bytes, and nothing expires.
type promptCache struct {
	model http.Handler

	mu     sync.Mutex
	stored map[[sha256.Size]byte]bool
	calls  int
	cost   float64 // in tokens at the input price
}

func newPromptCache(model http.Handler) *promptCache {
	return &promptCache{model: model, stored: map[[sha256.Size]byte]bool{}}
}

func (c *promptCache) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.HasSuffix(r.URL.Path, "/messages") {
		c.charge(body)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	c.model.ServeHTTP(w, r)
}

func promptBlocks(body []byte) (blocks []map[string]any) {
	var request struct {
		Tools, System any
		Messages      []struct{ Content any }
	}
	_ = json.Unmarshal(body, &request) // the model refuses what is no request
	parts := []any{request.Tools, request.System}
	for _, m := range request.Messages {
		parts = append(parts, m.Content)
	}
	for _, part := range parts {
		list, _ := part.([]any)
		if text, ok := part.(string); ok {
			list = []any{map[string]any{"type": "text", "text": text}}
		}
		for _, item := range list {
			block, _ := item.(map[string]any)
			// Claude Code's note for billing differs between prompts. Both sides get it free.
			if text, _ := block["text"].(string); !strings.HasPrefix(text, "x-anthropic-billing-header") {
				blocks = append(blocks, block)
			}
		}
	}
	return blocks
}

func (c *promptCache) charge(body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var keys [][sha256.Size]byte
	var tokens []float64
	var marked [][sha256.Size]byte
	key, total, read, written, writePrice := [sha256.Size]byte{}, 0.0, 0.0, 0.0, 1.25
	for _, block := range promptBlocks(body) {
		mark, isMarked := block["cache_control"].(map[string]any)
		delete(block, "cache_control")
		data, _ := json.Marshal(block)
		key, total = sha256.Sum256(append(key[:], data...)), total+float64(len(data))/4
		keys, tokens = append(keys, key), append(tokens, total)
		if !isMarked || total < 1024 {
			continue
		}
		for i := max(len(keys)-20, 0); i < len(keys); i++ {
			if c.stored[keys[i]] {
				read = max(read, tokens[i])
			}
		}
		marked, written = append(marked, key), total
		if mark["ttl"] == "1h" {
			writePrice = 2
		}
	}
	for _, key := range marked {
		c.stored[key] = true
	}
	c.calls++
	c.cost += 0.1*read + writePrice*(written-read) + total - written
}

// take returns the calls and their cost since the last time.
func (c *promptCache) take() (calls, cost float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, cost, c.calls, c.cost = float64(c.calls), c.cost, 0, 0
	return calls, cost
}

func TestTheModelOfThePromptCache(t *testing.T) {
	cache := newPromptCache(nil)
	price := func(system, mark string) float64 {
		cache.charge(fmt.Appendf(nil, `{"system": [{"text": %q%s}]}`, system, mark))
		_, cost := cache.take()
		return cost
	}
	const mark = `, "cache_control": {"type": "ephemeral"}`
	long := strings.Repeat("a", 8000-len(`{"text":""}`))
	got := []float64{price(long, ""), price(long, mark), price(long, mark), price("b"+long[1:], mark), price("a", mark)}
	assert.InDeltaSlice(t, []float64{2000, 2500, 200, 2500, 3}, got, 0.01)
}

// fivePorts is a plugin with five cases, whose graders need no judge. Its skill has a
// reference for each case, and one that no case needs.
func fivePorts(b *testing.B) string {
	files := map[string]string{
		".claude-plugin/plugin.json": `{"name": "boats"}`,
		"skills/ferry/SKILL.md": "---\nname: ferry\ndescription: Plans a crossing to a port.\n---\n" +
			strings.Repeat("Read the port's page in references/ before you name a dock.\n", 60),
	}
	for i := range 6 {
		files[fmt.Sprintf("skills/ferry/references/port%d.md", i)] = strings.Repeat("The dock to use is DOCK-7.\n", 60)
	}
	for i := range 5 {
		files[fmt.Sprintf("evals/port%d/prompt.md", i)] = fmt.Sprintf(
			"---\nallowed_tools: [Read, Glob, Grep, Skill]\n---\nWhich dock do I use at port%d?\n", i)
		files[fmt.Sprintf("evals/port%d/graders/dock.md", i)] = "---\ntype: regex\npattern: DOCK-7\n---\n"
	}
	return writeTree(b, files)
}

// looksUpTheDock loads the skill if it is listed, reads the port's page, and answers from that.
func looksUpTheDock(s agenttest.Scene) []llm.Reply {
	if !s.Sees("Plans a crossing") {
		return []llm.Reply{s.Say("Any dock.")}
	}
	name, dir := "ferry", s.InSkill("ferry", "")
	if s.Sees("boats:ferry") {
		name = "boats:ferry"
	}
	if m := regexp.MustCompile(`Base directory for this skill: (\S+)`).FindStringSubmatch(s.Later); m != nil {
		dir = m[1]
	}
	page := dir + "/references/" + regexp.MustCompile(`port\d`).FindString(s.Opening) + ".md"
	return []llm.Reply{s.Activate(name), s.Read(page), s.Say("Use " + regexp.MustCompile(`DOCK-\d`).FindString(s.Later))}
}

// BenchmarkInputCost sets the price of a run's input against that of the real "claude
// plugin eval", on five cases with three trials an arm, one at a time. It also counts
// the calls of that run, and of reruns with --cache.
func BenchmarkInputCost(b *testing.B) {
	b.Setenv("SKILLTCK_AGENTS", repo(b, "build/agents"))
	claude, err := agent.Load("claude")
	require.NoError(b, err)
	theirs := newPromptCache(gateway.Serve(agenttest.Actor(claude, looksUpTheDock)))
	result := pluginEval(b, fivePorts(b), theirs, "--runs", "3", "-j", "1")
	require.Len(b, result.Cases, 5)
	for _, c := range result.Cases {
		for i := range 3 {
			require.Equal(b, []float64{1, 0}, []float64{c.Arms.With[i].Score, c.Arms.Without[i].Score}, "%+v", c)
		}
	}
	theirCalls, theirCost := theirs.take()
	for _, preset := range []*agent.Preset{claude, agent.Builtin()} {
		b.Run(preset.Name, func(b *testing.B) {
			for b.Loop() {
				ours := newPromptCache(gateway.Serve(agenttest.Actor(preset, looksUpTheDock)))
				server, dir := httptest.NewServer(ours), fivePorts(b)
				b.Cleanup(server.Close)
				run := func(edited, metric string) (cost float64) {
					if edited != "" {
						file := filepath.Join(dir, "skills/ferry/references", edited)
						require.NoError(b, os.WriteFile(file, []byte("It is still DOCK-7.\n"), 0o644))
					}
					report := reportOf(b, withKey(b, dir, "test", "evals", "--agent", preset.Name, "--json",
						"--trials", "3", "--concurrency", "1", "--cache", "cache",
						"--model", "anthropic:claude-sonnet-5-5", "--base-url", server.URL))
					require.Equal(b, []int{15, 0}, []int{report.Summary.Green.Passed, report.Summary.Baseline.Passed})
					calls, cost := ours.take()
					b.ReportMetric(calls, metric)
					return cost
				}
				cost := run("", "calls-first")
				require.Zero(b, run("", "calls-unchanged"))
				require.Zero(b, run("port5.md", "calls-unread-edit"))
				run("port0.md", "calls-read-edit")
				b.ReportMetric(cost/theirCost, "x-plugin-eval")
				b.ReportMetric(theirCalls, "calls-plugin-eval")
				b.ReportMetric(theirCost, "tokens-plugin-eval")
			}
		})
	}
}
