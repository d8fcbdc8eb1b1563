package judge_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

func TestPerItemGivesTheSameVerdictsWithSentencesAsEvidence(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(1))
	client := &judgetest.Client{}
	report := run(t, suite, client, judge.Options{JudgeMethod: judge.MethodPerItem})
	assert.Equal(t, judge.OutcomeEffective, report.Scenarios[0].Outcome)
	assert.Len(t, client.Requests(), 2+2*2+1, "two answers, a call for each item of each, and a reading of what the baseline missed")
	plan, err := judge.Plan(suite, judge.Options{JudgeMethod: judge.MethodPerItem, Trials: 1})
	require.NoError(t, err)
	assert.Equal(t, report.Calls, plan.Calls)
	green := report.Scenarios[0].Runs[1]
	span := green.Items[0].Spans[0]
	assert.Equal(t, "Pin a bar with dock.", green.Items[0].Quote)
	assert.Equal(t, green.Items[0].Quote, green.Response[span.Start:span.End])
}

func TestOnlyAnotherMethodChangesTheFingerprint(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(1))
	fingerprint := func(method judge.Method) string {
		return run(t, suite, &judgetest.Client{}, judge.Options{JudgeMethod: method}).Suite
	}
	assert.Equal(t, fingerprint(""), fingerprint(judge.MethodChecklist))
	assert.NotEqual(t, fingerprint(""), fingerprint(judge.MethodPerItem))

	_, err := judge.Run(t.Context(), suite, with(&judgetest.Client{}, judge.Options{JudgeMethod: "vote"}))
	assert.EqualError(t, err, `there is no judge method "vote": use checklist or per-item`)
}

func TestCompareMethods(t *testing.T) {
	set := []judge.Labelled{
		{ID: "a", Response: "Use dock.", Items: []judge.Label{{Text: "dock", Present: true}, {Text: "grid"}}},
		{ID: "b", Response: "Use grid.", Items: []judge.Label{{Text: "grid", Present: true}, {Text: "dock"}}},
	}
	type script = func(judge.Request) (judge.Response, error)
	fails := func(err error) script {
		return func(judge.Request) (judge.Response, error) { return judge.Response{}, err }
	}
	failsOnOne := func(req judge.Request) (judge.Response, error) {
		if strings.Contains(req.Prompt, "Use grid") {
			return say("PASS")
		}
		return judgetest.Literal(req)
	}
	for _, tc := range []struct {
		why                string
		checklist, perItem script
		want               judge.Method
	}{
		{"a tie goes to the cheaper", judgetest.Literal, judgetest.Literal, judge.MethodChecklist},
		{"wrong answers lose", judgetest.Replies(`{"items":[{"id":1,"present":false},{"id":2,"present":false}]}`), judgetest.Literal, judge.MethodPerItem},
		{"errors count against a method", failsOnOne, judgetest.Literal, judge.MethodPerItem},
		{"a program knows only the default", judgetest.Literal, judgetest.Replies(`{"items":[]}`), judge.MethodChecklist},
		{"nothing was graded", judgetest.Replies("no"), judgetest.Replies("no"), ""},
		{"the budget covers only the default", judgetest.Literal, fails(judge.ErrBudget), ""},
		{"only the default was recorded", judgetest.Literal, fails(judge.ErrNotRecorded), ""},
		{"the server refuses the other", judgetest.Literal, fails(&judge.FatalError{Err: errors.New("no")}), ""},
	} {
		client := &judgetest.Client{Judge: func(req judge.Request) (judge.Response, error) {
			if strings.Contains(req.Prompt, "\nPoint: ") {
				return tc.perItem(req)
			}
			return tc.checklist(req)
		}}
		both, err := judge.CompareMethods(t.Context(), set, with(client, judge.Options{}))
		require.NoError(t, err, tc.why)
		assert.Equal(t, tc.want, both.Best, tc.why)
		alone, err := judge.Calibrate(t.Context(), set, with(client, judge.Options{}))
		require.NoError(t, err)
		assert.Equal(t, judge.MethodPerItem, both.Methods[1].Method)
		both.Methods, both.Best = nil, ""
		assert.Equal(t, alone, both, "the figures at the top are the default method's")
	}

	allPresent := []judge.Labelled{{Response: "Use dock.", Items: set[0].Items[:1]}}
	both, err := judge.CompareMethods(t.Context(), allPresent, with(&judgetest.Client{Judge: judgetest.Replies(
		`{"items":[{"id":1,"present":false}]}`, `{"sentence":1,"answer":"yes"}`)}, judge.Options{}))
	require.NoError(t, err)
	assert.Equal(t, judge.MethodPerItem, both.Best, "labels of one kind give no balanced accuracy, but can be compared")
}

func TestAnInterruptEndsTheComparison(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen [][2]int
	progress := func(done, total int) {
		seen = append(seen, [2]int{done, total})
		if done == 3 {
			cancel()
		}
	}
	c, err := judge.CompareMethods(ctx, judge.HardCases()[:2], with(&judgetest.Client{}, judge.Options{Concurrency: 1, Progress: progress}))
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "interrupted", c.Stopped)
	assert.Empty(t, c.Best)
	assert.Equal(t, [][2]int{{1, 4}, {2, 4}, {3, 4}}, seen)
}
