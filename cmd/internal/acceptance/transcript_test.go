//go:build acceptance && linux

package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// One episode has a stream that breaks after a whole call, a compaction, and in Claude
// Code an answer that is cut off at the limit on tokens.
func TestATranscriptLosesNothing(t *testing.T) {
	dir := harbour(t, "# Test: Count\n## Prompt\nCount to three.\n## MUST NOT Do\n- runs ´touch broken´\n")
	for name, model := range map[string]string{"claude": "anthropic:claude-sonnet-5-5", "codex": "openai:scripted"} {
		t.Run(name, func(t *testing.T) {
			preset, err := agent.Load(name)
			require.NoError(t, err)
			shell := func(command string, tokens int) llm.Reply {
				call := llm.NewCall(preset.Shell.Tool, preset.Shell.Fill(map[string]string{"command": command}))
				call.ID = fmt.Sprintf("call_%x", command)
				return llm.Reply{Calls: []llm.Call{call}, Usage: llm.Usage{InputTokens: tokens}}
			}
			moves := []llm.Reply{shell("touch broken", 9), shell("echo one$?", 9), shell("echo two$?", 985_000), shell("echo three$?", 9)}
			if name == "claude" {
				moves = append(moves, llm.Reply{Text: "All co", Stop: llm.StopTruncated}, llm.Reply{Text: "unted."})
			} else {
				moves = append(moves, llm.Reply{Text: "All counted."})
			}
			var made, summaries atomic.Int32
			serve := gateway.Serve(llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
				if made.Load() == 3 && strings.Contains(wire.News(c), "summary") && summaries.Add(1) == 1 {
					return llm.Reply{Text: "<summary>I have counted to two.</summary>"}, nil
				}
				return moves[min(int(made.Add(1)), len(moves))-1], nil
			}))
			var broke atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				whole := httptest.NewRecorder()
				serve.ServeHTTP(whole, r)
				body := whole.Body.String()
				if !broke.Swap(true) {
					body, _, _ = strings.Cut(body, "event: message_delta")
					body, _, _ = strings.Cut(body, "event: response.completed")
				}
				w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
				fmt.Fprint(w, body)
			}))
			defer server.Close()
			report := reportOf(t, withKey(t, dir, "test", "--json", "--agent", name, "--arm", "baseline", "--trials", "1",
				"--model", model, "--base-url", server.URL+"/v1"))
			run := report.Scenarios[0].Runs[0]
			require.Len(t, run.Items, 1, run.Error)
			assert.False(t, run.Items[0].Met(), "the call whose stream broke was made")
			assert.Positive(t, summaries.Load(), "the agent was to summarise")
			assert.Equal(t, []any{"All counted.", 4}, []any{run.Response, run.Turns})
			var steps []string
			for _, step := range run.Transcript {
				steps = append(steps, string(step.Input)+step.Text)
			}
			all := strings.Join(steps, "\n")
			assert.Regexp(t, `(?s)touch broken.*echo one.*one0.*echo two.*two0.*echo three.*three0`, all)
			assert.Equal(t, 1, strings.Count(all, "two0"))
		})
	}
}
