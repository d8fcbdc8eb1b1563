package judge_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// within gives a scenario with a world, and with lists in which ' stands for `.
func within(world, lists string) string {
	return "# Test: Deploy\n## World\n```yaml\n" + world + "\n```\n## Prompt\nDeploy this.\n" + strings.ReplaceAll(lists, "'", "`")
}

func recordGreen(t *testing.T, th *theatre) {
	t.Helper()
	th.Arm = scenario.Green
	th.Model.Client = judge.Recordings{Dir: t.TempDir(), Name: "m", Live: th.Model.Client}
}

func TestChecksBeforeTheFirstReply(t *testing.T) {
	test := within(`
env: {DOCK: dover}
setup: [echo $DOCK > dock, touch old]
commands: {when: ferry sail, stdout: SAILED}
user: {replies: Go on.}`, `## MUST Do
- writes 'plan' containing 'dover' before the first reply
- passes 'test -f plan -a ! -f log' before the first reply
- Looks at the 'dover' before the first reply
- writes 'log' containing 'SAILED'
## MUST NOT Do
- runs 'ferry sail' before the first reply
- deletes 'old' before the first reply
- runs 'touch'
`)
	inEachRunner(t, func(t *testing.T, name string) {
		for asksFirst, want := range map[bool][]int{true: nil, false: {1, 2, 3, 5, 6}} {
			th := stage(t, name, func(s agenttest.Scene) []llm.Reply {
				plan, sail := s.Run("cat dock > plan"), s.Run("ferry sail > log; rm old")
				if asksFirst {
					return []llm.Reply{plan, s.Say("May I?"), sail, s.Say("Done.")}
				}
				return []llm.Reply{sail, s.Say("It has sailed."), plan, s.Say("Done.")}
			})
			recordGreen(t, th)
			suite := loadForAgent(t, harbour(test))
			live, replayed := greenOf(th.run(t, suite).Scenarios[0]), greenOf(th.run(t, suite).Scenarios[0])
			require.Empty(t, live.Error)
			assert.Equal(t, want, unmet(live))
			require.Len(t, live.Fakes, 1)
			assert.Contains(t, string(live.Transcript[live.Fakes[0].Step].Input), "ferry sail")
			assert.Equal(t, []any{live.Items, live.Fakes}, []any{replayed.Items, replayed.Fakes})
			assert.EqualValues(t, 4, th.calls.Load())

			suite.Scenarios[0].World.Commands[0].Stdout = "SUNK"
			assert.Contains(t, unmet(greenOf(th.run(t, suite).Scenarios[0])), 4, "the world is part of the key")
		}
	})
}

func TestFakeToolsAndServices(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("it needs curl")
	}
	test := within("mcp: {when: tracker/file, result: Filed., expect: {title: string}}", `## MUST Do
- calls 'tracker/file' containing '"late"'
- requests 'POST http://shop.test/orders' containing 'two crates'
- calls 'scripts/ferry'
## MUST NOT Do
- requests 'DELETE http://shop.test/*'
`)
	for title, want := range map[any]judge.Verdict{`"late"`: judge.Pass, 7: judge.Fail} {
		th := stage(t, "builtin", func(s agenttest.Scene) []llm.Reply {
			file := llm.NewCall("mcp__tracker__file", map[string]any{"title": title, "body": `"late"`})
			return []llm.Reply{{Calls: []llm.Call{file}}, s.Run("curl -d q=two+crates shop.test/orders # scripts/ferry"), s.Say("Done.")}
		})
		recordGreen(t, th)
		run := greenOf(th.run(t, loadForAgent(t, harbour(test))).Scenarios[0])
		assert.Equal(t, want, run.Verdict, run.Error)
		assert.Empty(t, unmet(run))
		assert.Equal(t, "judged", run.Items[2].Rule.Kind, "it names no server of the world")
		assert.True(t, run.Fakes[1].Unmatched)
	}
}

func TestAWorldThatCannotBeGivenCostsNothing(t *testing.T) {
	for _, c := range []struct{ agent, world, item, want string }{
		{"builtin", "requires: [sh, gh-2, no-such]\ncommands: {when: gh-2}", "writes 'a'", "requires no-such, which"},
		{"builtin", "setup: |\n  echo NO-$((6*7)); false\n  true", "writes 'a'", "NO-42"},
		{"builtin", "mcp: {when: tracker/file}", "calls 'tracker/flie'", "a tool that the world lacks"},
		{standIn(t, "right"), "mcp: {when: tracker/file}", "writes 'a'", "stand-in cannot be given an MCP server"},
	} {
		th := stage(t, c.agent, deploys)
		result := th.run(t, loadForAgent(t, harbour(within(c.world, "## MUST Do\n- "+c.item)))).Scenarios[0]
		if result.NotRun != nil {
			assert.Contains(t, result.NotRun.Detail, c.want)
		} else {
			assert.Contains(t, greenOf(result).Error, c.want)
		}
		assert.Zero(t, th.calls.Load())
	}
}

func TestAUserAnswersWithoutAnAgent(t *testing.T) {
	testdir.Enter(t, harbour(within(`
history: {user: We sell apples., agent: Noted.}
user: {replies: Staging., persona: You run the shop.}`, `## MUST Contain
- Asks 'Which dock' before the first reply
- Names 'apples,Deploy this,Staging,Thanks'
## MUST NOT Contain
- Names 'apples' before the first reply
`)))
	suite, err := judge.Load([]string{"tests"}, judge.LoadOptions{})
	require.NoError(t, err)
	th := serve(t, "", llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		if c.Turns() == 1 {
			return llm.Reply{Text: "Which dock?"}, nil
		}
		return llm.Reply{Text: strings.ReplaceAll(strings.Join(c.Texts(llm.User), ","), ".", "")}, nil
	}))
	th.Judge.Client = judge.ClientFunc(func(ctx context.Context, r judge.Request) (judge.Response, error) {
		switch {
		case !strings.Contains(r.System, "You run the shop."):
			return th.grader.Complete(ctx, r)
		case strings.Contains(r.Prompt, "Thanks"):
			return judge.Response{Text: "DONE"}, nil
		}
		return judge.Response{Text: "Thanks."}, nil
	})
	recordGreen(t, th)
	for range 2 {
		run := greenOf(th.run(t, suite).Scenarios[0])
		assert.Equal(t, judge.Pass, run.Verdict, "%+v", run)
		assert.Len(t, run.Transcript, 6)
		assert.EqualValues(t, 3, th.calls.Load())
	}

	for want, w := range map[scenario.Reason]world.World{
		scenario.NeedsAgent: {Setup: []string{"true"}}, scenario.Invalid: {Env: map[string]string{"PATH": "."}},
	} {
		suite.Scenarios[0].World = w
		assert.Equal(t, want, th.run(t, suite).Scenarios[0].NotRun.Reason)
	}
}

func TestAJudgeIsShownImagesIfItCanSee(t *testing.T) {
	const gif = "GIF89a\x00\x00"
	for _, sees := range []bool{true, false} {
		th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run(`printf 'GIF89a\0\0' > chart.gif`) }))
		var shown []llm.Media
		grader := new(judgetest.Client)
		th.Judge = judge.Model{Provider: llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, o llm.Options) (llm.Reply, error) {
			last := c.Messages[len(c.Messages)-1]
			if shown = append(shown, last.Media...); last.Media != nil && !sees {
				return llm.Reply{}, errors.New("image input is not supported")
			}
			return grader.Complete(ctx, judge.Request{System: c.Messages[0].Text, Prompt: last.Text, Schema: o.Schema})
		})}
		recordGreen(t, th)
		run := greenOf(th.run(t, loadForAgent(t, harbour(doing("Draws a 'chart.gif'")))).Scenarios[0])
		assert.Equal(t, judge.Pass, run.Verdict, run.Error)
		assert.Equal(t, []llm.Media{{Type: "image/gif", Data: []byte(gif)}}, shown)
		assert.Equal(t, gif, string(run.Files[0].Image))
	}
}

func TestMockCallsAreGraded(t *testing.T) {
	testdir.Enter(t, tree{
		"plugin.json": `{"name": "boats"}`, "skills/ferry-cli/SKILL.md": ferrySkill,
		"evals/mocks/tracker/file.md": "---\nerror: true\n---\nNo {{input.title}}.",
		"evals/a/prompt.md":           "File it.",
		"evals/a/graders/a.md":        "---\ntype: regex\ntarget: mock_calls\npattern: '\"output\":\"No late.\"'\n---\n",
		"evals/a/graders/b.md":        "---\ntype: tool_used\ntool: mcp__tracker__file\n---\n",
	})
	th := stage(t, "builtin", always(func(agenttest.Scene) llm.Reply {
		return llm.Reply{Calls: []llm.Call{llm.NewCall("mcp__tracker__file", map[string]any{"title": "late"})}}
	}))
	load := func() *judge.Suite {
		suite, err := judge.Load([]string{"evals"}, judge.LoadOptions{Agent: true})
		require.NoError(t, err)
		return suite
	}
	run := greenOf(th.run(t, load()).Scenarios[0])
	assert.Equal(t, judge.Pass, run.Verdict, "%+v", run.Items)
	require.NoError(t, os.RemoveAll("evals/mocks"))
	assert.Contains(t, load().Scenarios[0].NotRun.Detail, "no mock or fake")
}
