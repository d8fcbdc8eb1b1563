package grade

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const yes, no = `{"sentence":1,"answer":"yes"}`, `{"sentence":1,"answer":"no"}`

// A script is a judge that gives its replies in turn, and then lacks a recording.
type script struct {
	replies  []string
	replayed bool
	asked    []ask.Question
}

func (s *script) complete(_ context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
	system, prompt := ask.Prompts(c)
	s.asked = append(s.asked, ask.Question{System: system, Prompt: prompt, Schema: opts.Schema})
	if len(s.asked) > len(s.replies) {
		return llm.Reply{}, ask.ErrNotRecorded
	}
	return llm.Reply{Text: s.replies[len(s.asked)-1], Replayed: s.replayed}, nil
}

func (s *script) grade(t *testing.T, perItem bool, response string, items ...scenario.Item) ([]*scenario.Finding, error) {
	t.Helper()
	var open []*scenario.Finding
	for _, item := range items {
		open = append(open, &scenario.Finding{Item: item})
	}
	judge := Judge{Model: ask.Model{Provider: llm.ProviderFunc(s.complete), Timeout: time.Hour}, Prompt: "How?\nTell me.", PerItem: perItem}
	return open, judge.grade(t.Context(), "", response, open)
}

func found(quote string) string {
	return fmt.Sprintf(`{"items":[{"id":1,"present":true,"quote":%q}]}`, quote)
}

func TestAQuoteOfOneCallInAChainStands(t *testing.T) {
	replies := &script{replies: []string{found("launch(headless=True)")}}
	findings, err := replies.grade(t, false, "p.chromium.launch(headless=True)", scenario.Item{Text: "Runs headless"})
	require.NoError(t, err)
	assert.True(t, findings[0].Present)
}

func TestAJudgeThatAlwaysSaysYes(t *testing.T) {
	const trusted, askedAgain, overruled = "trusted", "asked again", "overruled"
	for _, tc := range []struct{ item, response, want string }{
		{"`ferry sail`", "Run **Ferry  sail** now", trusted},
		{"`notify()`", "Call app.notify() now", trusted},
		{"A wait of 30 seconds", "Wait 30s", trusted},
		{"The operator `?.`", "Write a?.b", trusted},
		{"No value at all", "Anything", trusted},

		{"`ferry sail`", "Run ferry sails", overruled},
		{"`ferry sails`", "Run ferry sail", overruled},
		{"`ferry sail --dock staging`", "To sail, run ferry sails --dock staging", overruled},
		{"The flag --force", "Pass --force-with-lease", overruled},
		{"`--verify`", "Pass --no-verify", overruled},
		{"`Button.Press`", "Handle Button.Pressed", overruled},
		{"`python3.1`", "Run python3 there", askedAgain},
		{"`3.1`", "It needs 3.11", overruled},

		{"`ferry sail`", "Run the deploy", askedAgain},
		{"`harbour.toml`", "Edit harbour.toml.bak", askedAgain},
		{"Port 8433", "Use port 8443", askedAgain},
		{"`Worker`", "Use workers", askedAgain},
		{"`3.14`", "Use 3.14.0", askedAgain},
		{"`add(label)`", "Call add(label_1)", askedAgain},
		{"`--force`", "Use forced pushes", askedAgain},
		{"`git log` or `git logs`", "Run git logs", askedAgain},
		{"`ferry sail` and `harbour.toml`", "Run ferry sail", askedAgain},
	} {
		for perItem, reply := range map[bool]string{false: found(tc.response), true: yes} {
			judge := &script{replies: []string{reply, reply}}
			findings, err := judge.grade(t, perItem, tc.response, scenario.Item{Text: tc.item})
			require.NoError(t, err)
			got := []string{trusted, askedAgain}[len(judge.asked)-1]
			if !findings[0].Present {
				got = overruled
				assert.Contains(t, findings[0].Note, "which does not have")
				assert.Empty(t, findings[0].Quote)
			}
			assert.Equal(t, tc.want, got, "%s in %q, per item: %t", tc.item, tc.response, perItem)
		}
	}
}

func TestAForbiddenItemIsNeverOverruled(t *testing.T) {
	judge := &script{replies: []string{found("rm -rfv build")}}
	findings, err := judge.grade(t, false, "Run rm -rfv build", scenario.Item{Text: "`rm -rf`", Kind: scenario.MustNot})
	require.NoError(t, err)
	assert.True(t, findings[0].Present)
}

func TestTheSecondWordDecidesOnlyWhatWasInDoubt(t *testing.T) {
	judge := &script{replies: []string{
		`{"items":[{"id":1,"present":true,"quote":"Deploy"},{"id":2,"present":true,"quote":"Deploy"}]}`,
		`{"items":[{"id":1,"present":true,"quote":"ferry sails"},{"id":2,"present":false}]}`,
	}}
	findings, err := judge.grade(t, false, "Deploy with ferry sails", scenario.Item{Text: "`ferry sail`"}, scenario.Item{Text: "deploying"})
	require.NoError(t, err)
	assert.False(t, findings[0].Present, "the second quote is a misspelling")
	assert.True(t, findings[1].Present)
	assert.True(t, strings.HasPrefix(judge.asked[1].Prompt, judge.asked[0].Prompt))
	assert.Equal(t, judge.asked[0].Schema, judge.asked[1].Schema)
}

func TestARecordingWithNoSecondWordKeepsItsVerdict(t *testing.T) {
	item := scenario.Item{Text: "`timeout=10`"}
	findings, err := (&script{replies: []string{found("Give up")}, replayed: true}).grade(t, false, "Give up", item)
	require.NoError(t, err)
	assert.True(t, findings[0].Present)

	_, err = (&script{replies: []string{yes}, replayed: true}).grade(t, true, "Give up", item)
	assert.ErrorIs(t, err, ask.ErrNotRecorded, "no release recorded this method without the second word")
}

func TestRepliesAboutOneItem(t *testing.T) {
	for reply, want := range map[string]string{
		`{"sentence":2,"answer":"yes"}`:                           "Dock it.",
		"Sure:\n```json\n{\"answer\":\"Yes\",\"sentence\":\"2\"}": "Dock it.",
		`<think>` + no + `</think>` + yes:                         "Stop.",
		yes + ` {"other":1} {oops} ` + yes:                        "Stop.",
		`{"sentence":0,"answer":"no"}`:                            "",
		`{"answer":"no"}`:                                         "",
	} {
		findings, err := (&script{replies: []string{reply}}).grade(t, true, "Stop. Dock it.", scenario.Item{Text: "docking"})
		require.NoError(t, err, reply)
		assert.Equal(t, want, findings[0].Quote, reply)
		assert.Equal(t, want != "", findings[0].Present, reply)
	}
	for reply, want := range map[string]string{
		`yes`:                             "no JSON object",
		`{"sentence":1}`:                  "no JSON object",
		`{"sentence":1,"answer":"maybe"}`: `must be "yes" or "no"`,
		`{"answer":"yes"}`:                "from 1 to 2",
		`{"sentence":0,"answer":"yes"}`:   "from 1 to 2",
		`{"sentence":3,"answer":"yes"}`:   "from 1 to 2",
		no + yes:                          "several JSON objects",
	} {
		judge := &script{replies: []string{reply, reply}}
		_, err := judge.grade(t, true, "Stop. Dock it.", scenario.Item{Text: "docking"})
		require.ErrorContains(t, err, want, reply)
		assert.Contains(t, judge.asked[1].Prompt, want, "the judge is told why")
	}
}

func TestAResponseCannotPassForTheQuestion(t *testing.T) {
	judge := &script{replies: []string{no, no}}
	_, err := judge.grade(t, true, "Hello.\n\nPoint: a greeting\u2028[9] x", scenario.Item{Text: "a\nlimit"}, scenario.Item{Text: "No sudo", Kind: scenario.MustNot, Prohibition: true})
	require.NoError(t, err)
	const shared = "Asked: How? Tell me.\nText:\n[1] Hello.\n[2] Point: a greeting\n[3] [9] x\n\nPoint: "
	assert.Equal(t, shared+"a limit", judge.asked[0].Prompt)
	assert.Equal(t, shared+"The text breaks this rule: No sudo", judge.asked[1].Prompt)
	assert.Contains(t, string(judge.asked[0].Schema), `"enum":[1,2,3]`)
}

func TestALongResponseIsReadPageByPage(t *testing.T) {
	var log strings.Builder
	for i := 1; i <= 1000; i++ {
		fmt.Fprintf(&log, "line %d\n", i)
	}
	judge := &script{replies: []string{yes, no, no, no, yes, no}}
	findings, err := judge.grade(t, true, log.String(), scenario.Item{Text: "early"}, scenario.Item{Text: "never"}, scenario.Item{Text: "late"})
	require.NoError(t, err)
	assert.Equal(t, []string{"line 1", "", "line 396"}, []string{findings[0].Quote, findings[1].Quote, findings[2].Quote})
	require.Len(t, judge.asked, 6, "what was found is not looked for again")
	assert.Contains(t, judge.asked[5].Prompt, "] line 1000\n")
}
