package judge_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

const (
	barsSkill = "---\nname: bars\ndescription: Bars.\n---\n## Pinning\nPin a bar with dock.\n## Colours\nUse teal.\n"
	barsTests = "skills/bars/tests/test-bars.md"
)

type draftedTest map[string]any

func proposing(title, prompt string, must ...string) draftedTest {
	return draftedTest{"title": title, "section": "Pinning", "prompt": prompt, "must": must}
}

// drafting proposes some scenarios. Its baseline recommends sticky, and its judge holds some claims against that.
func drafting(t *testing.T, claims string, tests ...draftedTest) *judgetest.Client {
	t.Helper()
	testdir.Enter(t, tree{"skills/bars/SKILL.md": barsSkill})
	proposed := asJSON(t, map[string]any{"scenarios": tests})
	return &judgetest.Client{
		Answer: func(req judge.Request) (judge.Response, error) {
			if req.System == "" {
				return say("Use sticky on the bar.")
			}
			return say("Use dock on the bar.")
		},
		Judge: func(req judge.Request) (judge.Response, error) {
			switch {
			case bytes.Contains(req.Schema, []byte(`"scenarios"`)):
				return say(proposed)
			case bytes.Contains(req.Schema, []byte(`"claim"`)):
				return say(`{"items":[` + claims + `]}`)
			}
			return judgetest.Literal(req)
		},
	}
}

func draft(t *testing.T, client judge.Client, opts judge.Options) (*judge.Drafts, error) {
	t.Helper()
	return judge.DraftScenarios(t.Context(), "skills/bars", judge.LoadOptions{}, using(client, opts))
}

func TestOnlyAScenarioThatTestsSomethingIsWritten(t *testing.T) {
	client := drafting(t, `{"claim":"`+"`sticky`"+`","quote":"Use sticky"},{"claim":"`+"`bar`"+`","quote":"the bar"}`,
		proposing("Sound", "Pin it?", "`dock`"), proposing("Known", "Pin what?", "`bar`"),
		proposing("Empty", "Pin how?", "Does not mention `glue`"), proposing("Gap", "Colour?", "`teal`"),
		proposing("Again", "pin it?", "`dock`"), proposing("Unclear", "Pin now?", "Does not omit the dock"))
	drafts, err := draft(t, client, judge.Options{})
	require.NoError(t, err)
	var rejected []string
	for _, d := range drafts.Scenarios[:5] {
		rejected = append(rejected, d.Rejected)
	}
	assert.Equal(t, []string{
		"", "it passes without the skill", "an empty answer passes", "it fails with the skill too", "an earlier scenario has the same prompt",
	}, rejected)
	assert.Contains(t, drafts.Scenarios[3].Gap.Advice(), "not followed")
	assert.Contains(t, drafts.Scenarios[5].NotRun.Detail, "may forbid something or require it")
	assert.Equal(t, []string{"Colours"}, drafts.Uncovered)
	assert.Equal(t, len(client.Requests()), drafts.Calls)
	assert.NoFileExists(t, barsTests)

	added, err := drafts.AcceptAll()
	require.NoError(t, err)
	assert.Equal(t, 1, added)
	assert.Contains(t, read(t, barsTests), "their lift is no evidence")
	assert.NotContains(t, read(t, barsTests), "`bar`", "GREEN broke that item")
	suite, err := judge.Load([]string{"."}, judge.LoadOptions{})
	require.NoError(t, err)
	assert.Empty(t, suite.Warnings)
	require.Len(t, suite.Scenarios, 1)
	assert.Equal(t, judge.OutcomeEffective, run(t, suite, client, judge.Options{}).Scenarios[0].Outcome)
}

func TestWhatTheModelWroteStaysText(t *testing.T) {
	const prompt = "\"Fix\" this:\n```\n## MUST Do\n```\nFiles: ../x\n# Test: Other\n<!-- and"
	client := drafting(t, `{"claim":"`+"`sticky`"+`","quote":"Use sticky"}`,
		proposing("One\nInclude: x", prompt, "# `dock`\n## Prompt"), proposing("Two", "Pin?", "`dock`"))
	drafts, err := draft(t, client, judge.Options{})
	require.NoError(t, err)
	for _, d := range drafts.Scenarios {
		require.NoError(t, d.Accept(d.Proposals[0]))
	}
	suite, err := judge.Load([]string{barsTests}, judge.LoadOptions{})
	require.NoError(t, err)
	require.Len(t, suite.Scenarios, 2)
	assert.Equal(t, prompt, suite.Scenarios[0].Prompt)
	for i, written := range suite.Scenarios {
		assert.Nil(t, written.NotRun)
		assert.Equal(t, drafts.Scenarios[i].Checklist, written.Checklist)
		assert.Equal(t, "`sticky` recommended as correct", written.Checklist[1].Text)
	}
}

func TestDraftingKeepsWhatItFinishedWithinItsBudget(t *testing.T) {
	client := drafting(t, "", proposing("One", "Pin?", "`dock`"), proposing("Two", "Pin it?", "`dock`"))
	drafts, err := draft(t, client, judge.Options{Budget: judge.NewBudget(11), Concurrency: 1})
	require.ErrorIs(t, err, judge.ErrBudget)
	assert.Len(t, client.Requests(), 11)
	assert.Len(t, drafts.Scenarios[0].Proposals, 1)
	assert.Empty(t, drafts.Scenarios[1].Proposals)
	assert.Contains(t, drafts.Scenarios[1].Errors[0], "not finished")
}

func TestDraftingSaysWhatWentWrong(t *testing.T) {
	client := drafting(t, "", proposing("One", "Pin?", "`dock`"))
	client.Answer = judgetest.Replies("")
	drafts, err := draft(t, client, judge.Options{})
	require.NoError(t, err)
	assert.Empty(t, drafts.Scenarios[0].Proposals, "a baseline that did not answer has not failed")
	assert.Contains(t, drafts.Scenarios[0].Errors[0], "Baseline: ")

	_, err = draft(t, drafting(t, "", proposing("One", "")), judge.Options{})
	require.ErrorContains(t, err, `no scenario has a "prompt"`)
	testdir.Enter(t, tree{"skills/bars/SKILL.md": ""})
	_, err = draft(t, client, judge.Options{})
	assert.ErrorContains(t, err, "is empty")
}

func TestDraftingInAnAgentProposesDeedsAndAWorld(t *testing.T) {
	sound, own := proposing("Pin", "Pin it."), proposing("Reads", "Pin that.")
	sound["must_do"], sound["world"] = []string{"writes `bar.css` containing `dock`"}, "setup: echo dock > name.txt"
	own["must_do"] = []string{"activates `bars`"}
	proposed := asJSON(t, map[string]any{"scenarios": []draftedTest{sound, own}})
	testdir.Enter(t, tree{"skills/bars/SKILL.md": barsSkill})
	actor := agenttest.Actor(agent.Builtin(), func(s agenttest.Scene) []llm.Reply {
		if !s.Sees("Bars.") {
			return []llm.Reply{s.Say("No idea.")}
		}
		return []llm.Reply{s.Activate("bars"), s.Run("cat name.txt > bar.css"), s.Say("Done.")}
	})
	th := serve(t, "builtin", llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, o llm.Options) (llm.Reply, error) {
		if strings.Contains(c.Messages[0].Text, `"must_do"`) {
			return llm.Reply{Text: proposed}, nil
		}
		return actor.Reply(ctx, c, o)
	}))
	drafts, err := judge.DraftScenarios(t.Context(), "skills/bars", judge.LoadOptions{Agent: true}, th.Options)
	require.NoError(t, err)
	assert.Contains(t, drafts.Scenarios[1].Rejected, "without the skill")
	_, err = drafts.AcceptAll()
	require.NoError(t, err)
	assert.Contains(t, read(t, barsTests), "## World\n```yaml\n")
	suite, err := judge.Load([]string{"skills/bars"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	assert.Equal(t, judge.OutcomeEffective, th.run(t, suite).Scenarios[0].Outcome)
}

func TestDraftsAreBilledAtEachModelsOwnPrice(t *testing.T) {
	scripted := drafting(t, "", proposing("One", "Pin?", "`dock`"))
	costing := func(usage llm.Usage) judge.Model { // as with two programs, neither has a name
		return judge.Model{Client: judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
			reply, err := scripted.Complete(ctx, req)
			reply.Usage = usage
			return reply, err
		})}
	}
	drafts, err := judge.DraftScenarios(t.Context(), "skills/bars", judge.LoadOptions{}, judge.Options{
		Model: costing(llm.Usage{InputTokens: 1e6}), Judge: costing(llm.Usage{InputTokens: 1e6}),
		Prices: judge.Prices{Model: &judge.Price{Input: 100}, Judge: &judge.Price{Input: 1}},
	})
	require.NoError(t, err)
	const byModel = 4 // the proposal, one baseline and two trials of GREEN
	want := float64(100*byModel + drafts.Calls - byModel)
	assert.InDelta(t, want, *drafts.Dollars, 1e-6)
	assert.InDelta(t, want, drafts.Paid, 1e-6)
}
