package judge_test

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

func describedSkill(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nTHE-BODY\n"
}

// proposer answers every request with one reply, and keeps the prompts.
func proposer(reply string, prompts *[]string) judge.Options {
	return judge.Options{Concurrency: 1, Model: judge.Model{Name: "m", Client: judge.ClientFunc(func(_ context.Context, req judge.Request) (judge.Response, error) {
		*prompts = append(*prompts, req.Prompt)
		return say(reply)
	})}}
}

func TestDraftTriggers(t *testing.T) {
	files := tree{
		".git/HEAD": "", "skills/ferry/SKILL.md": describedSkill("ferry", "Deploys the shop to staging."),
		"skills/undo/SKILL.md": describedSkill("undo", "Rolls the staging shop back."), "tests/ferry.json": `{"should_trigger":["Ship it"]}`,
	}
	for i := range 8 {
		files[fmt.Sprintf("skills/a%d/SKILL.md", i)] = describedSkill(fmt.Sprint("a", i), "Bakes the bread.")
	}
	testdir.Enter(t, files)
	var prompts []string
	opts := proposer(`{"items":[
		{"query":"Roll staging back","should_trigger":false,"near_miss_of":"undo"},
		{"query":"Put this\non staging:","should_trigger":true,"near_miss_of":"undo"},
		{"query":"Ferry times?","should_trigger":false,"near_miss_of":"invented"},
		{"query":"ship it!","should_trigger":true}, {"query":"Use the ferry skill","should_trigger":true},
		{"query":"Both","should_trigger":true}, {"query":"both","should_trigger":false}, {"query":"No label"}]}`, &prompts)
	drafts, err := judge.DraftTriggers(t.Context(), []string{"skills/ferry"}, judge.LoadOptions{}, opts)
	require.NoError(t, err)
	d := &drafts.Scenarios[0]
	assert.Equal(t, []scenario.Proposal{
		{Text: "Put this on staging:", Trigger: &scenario.Trigger{Expected: true}},
		{Text: "Roll staging back", Trigger: &scenario.Trigger{}, NearMissOf: "undo"},
		{Text: "Ferry times?", Trigger: &scenario.Trigger{}},
	}, d.Proposals)
	require.Len(t, prompts, 1)
	assert.Regexp(t, `(?s)ferry: Deploys.*>\nundo: Rolls.*\na4: Bakes the bread.\n</.*Ship it`, prompts[0], "the nearest neighbour comes first")
	assert.NotContains(t, prompts[0], "THE-BODY")
	assert.NoFileExists(t, d.File)

	require.NoError(t, d.Accept(d.Proposals[2]))
	added, err := drafts.AcceptAll()
	require.NoError(t, err)
	assert.Equal(t, 3, added)
	assert.Equal(t, "# Test: When ferry is used\nSkill: ../SKILL.md\n\n## MUST Trigger\n- \"Put this on staging:\"\n\n## MUST NOT Trigger\n- Ferry times?\n- Roll staging back\n",
		read(t, "skills/ferry/tests/test-ferry-triggers.md"))
	again, err := judge.DraftTriggers(t.Context(), []string{"tests"}, judge.LoadOptions{}, opts)
	require.NoError(t, err)
	assert.Empty(t, again.Scenarios[0].Proposals, "what was written is read as the skill's queries")
}

func TestDraftTriggersAddsToTheTestsThatThereAre(t *testing.T) {
	const mine = "# Test: Mine\r\n## Prompt\r\nHow?\r\n## MUST Contain\r\n- a\r\n"
	testdir.Enter(t, tree{"skills/ferry/SKILL.md": describedSkill("ferry", "Deploys."), "tests/test-ferry-triggers.md": mine})
	drafts, err := judge.DraftTriggers(t.Context(), nil, judge.LoadOptions{Skill: "skills/ferry"}, proposer(`{"items":[{"query":"Ship","should_trigger":true}]}`, new([]string)))
	require.NoError(t, err)
	_, err = drafts.AcceptAll()
	require.NoError(t, err)
	assert.Equal(t, mine+"\r\n# Test: When ferry is used\r\nSkill: ../skills/ferry/SKILL.md\r\n\r\n## MUST Trigger\r\n- Ship\r\n\r\n## MUST NOT Trigger\r\n", read(t, "tests/test-ferry-triggers.md"))
}

func TestDraftTriggersReportsWhatWentWrong(t *testing.T) {
	testdir.Enter(t, tree{"a/SKILL.md": describedSkill("a", "A."), "b/SKILL.md": "No frontmatter", "c/SKILL.md": describedSkill("c", "C."), "empty/x": ""})
	opts := proposer(`{"items":[]}`, new([]string))
	drafts, err := judge.DraftTriggers(t.Context(), []string{"."}, judge.LoadOptions{Exclude: regexp.MustCompile("^c$")}, opts)
	require.NoError(t, err)
	require.Len(t, drafts.Scenarios, 2)
	assert.Contains(t, drafts.Scenarios[0].Errors[0], "no usable reply in two tries")
	assert.Contains(t, drafts.Scenarios[1].NotRun.Detail, "no description")

	opts.Budget = judge.NewBudget(0)
	drafts, err = judge.DraftTriggers(t.Context(), []string{"a"}, judge.LoadOptions{}, opts)
	require.ErrorIs(t, err, judge.ErrBudget)
	assert.NotEmpty(t, drafts.Stopped)
	for path, want := range map[string]string{"empty": "there is no skill in empty", "gone": "cannot read gone"} {
		_, err = judge.DraftTriggers(t.Context(), []string{path}, judge.LoadOptions{}, opts)
		assert.ErrorContains(t, err, want)
	}
}
