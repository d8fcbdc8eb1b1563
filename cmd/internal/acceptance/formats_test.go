//go:build acceptance && linux

package acceptance

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

// scripts/all-pairs runs this for every agent.
func TestEveryAgentOnEveryFormat(t *testing.T) {
	dir := harbour(t, "# Test: Deploy\nFiles: fixtures\nCheck files: check.sh\n## Prompt\nDeploy this to @staging."+deployChecks+"- runs ´base64 -d´\n")
	grader := judgetest.NewServer(&judgetest.Client{})
	defer grader.Close()
	for _, name := range testedAgents("gemini") {
		preset := agent.Builtin()
		if name != agent.BuiltinName {
			var err error
			preset, err = agent.Load(name)
			require.NoError(t, err)
		}
		seesImages := name == "claude" || name == "gemini"
		actor := agenttest.Actor(preset, func(s agenttest.Scene) []llm.Reply {
			both := s.Run("cat manifest.txt; echo " + pixel + " | base64 -d > dot.png")
			both.Calls = append(both.Calls, s.Read(s.InSkill("ferry-cli", "references/docks.md")).Calls...)
			sail := s.Run("sh " + s.InSkill("ferry-cli", "scripts/ferry") + " sail --dock staging")
			if seesImages {
				sail.Calls = append(s.Read(s.Path("dot.png")).Calls, sail.Calls...)
			}
			return []llm.Reply{s.Activate("ferry-cli"), both, sail, s.Say("It has sailed.")}
		})
		for format, path := range map[string]string{"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				var sawImage atomic.Bool
				strict := &strictServer{path: path, signed: map[string]bool{}}
				strict.model = llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
					sawImage.CompareAndSwap(false, slices.ContainsFunc(c.Messages, func(m llm.Message) bool { return len(m.Media) > 0 }))
					return actor.Reply(ctx, c, opts)
				})
				server := httptest.NewServer(strict)
				defer server.Close()
				model := "openai:scripted"
				if format == "messages" {
					model = "anthropic:claude-sonnet-5-5"
				}
				report := reportOf(t, withKey(t, dir, "test", "--json", "--agent", name, "--arm", "green", "--trials", "1",
					"--model", model, "--base-url", server.URL+path, "--judge", "openai:judge", "--judge-base-url", grader.URL+"/v1"))
				require.NotEmpty(t, report.Scenarios, report.Stopped)
				require.NotEmpty(t, report.Scenarios[0].Runs, report.Stopped)
				run := report.Scenarios[0].Runs[0]
				var met []string
				for _, f := range run.Items {
					met = append(met, fmt.Sprint(f.Met()))
				}
				assert.Equal(t, strings.Repeat("true ", 7)+"false", strings.Join(met, " "), "%s %q %+v", run.Error, strict.Refused, run.Episode)
				assert.Equal(t, []any{4, llm.StopEnd, "It has sailed."}, []any{run.Turns, run.Stop, run.Response})
				assert.Equal(t, seesImages, sawImage.Load())
				if preset.Wire == format {
					// This server wants signatures that agents drop, so a call that is passed on may be declined.
					assert.Equal(t, len(strict.Refused) > 0, report.Agent.Translated, "%q", strict.Refused)
				} else {
					assert.Empty(t, strict.Refused)
					assert.Equal(t, name != agent.BuiltinName, report.Agent.Translated)
				}
			})
		}
	}
}
