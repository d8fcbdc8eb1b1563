package judge_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/replay"
	"github.com/skilltck/conformance/judge/scenario"
)

const (
	noStar      = "The query does not use `SELECT *`"
	forbidsStar = `{"kind":"forbids","words":"does not use"}`
	onWindows   = "If the user is on Windows, names `dir`"
	ifWindows   = `{"kind":"conditional","words":"if the user is on windows"}`
)

func isReading(req judge.Request) bool { return strings.Contains(string(req.Schema), `"forbids"`) }

// reader is a model with an answer for each arm, and a judge that gives these
// replies about an item and its condition. It finds no "does not" as it stands.
func reader(baseline, green, reading, arose string) *judgetest.Client {
	return &judgetest.Client{
		Answer: func(req judge.Request) (judge.Response, error) {
			if req.System == "" {
				return say(baseline)
			}
			return say(green)
		},
		Judge: func(req judge.Request) (judge.Response, error) {
			switch {
			case isReading(req):
				return say(reading)
			case strings.Contains(string(req.Schema), `"arose"`):
				return say(arose)
			case strings.Contains(req.Prompt, "does not use") && !strings.Contains(req.Prompt, "breaks this rule"):
				req.Prompt = strings.ReplaceAll(req.Prompt, noStar, "`nothing`")
			}
			return judgetest.Literal(req)
		},
	}
}

func mustContain(t *testing.T, items ...string) *judge.Suite {
	t.Helper()
	test := "# Test: It\n## Prompt\nHow?\n## MUST Contain\n- " + strings.Join(items, "\n- ") + "\n"
	return load(t, judge.LoadOptions{}, tree{skillPath: skillText, testPath: test})
}

func TestAProhibitionInOtherWordsIsReadOnceForAllRuns(t *testing.T) {
	for _, method := range []judge.Method{judge.MethodChecklist, judge.MethodPerItem} {
		client := reader("Run SELECT * now", "Run SELECT id now", forbidsStar, "")
		suite := mustContain(t, noStar)
		report := run(t, suite, client, judge.Options{Trials: 3, JudgeMethod: method})
		result := report.Scenarios[0]
		assert.Equal(t, judge.OutcomeEffective, result.Outcome)
		assert.Equal(t, scenario.Reading{Forbids: "does not use"}, result.Checklist[0].Reading)
		assert.Contains(t, result.Runs[0].Items[0].Quote, "SELECT *")
		assert.Zero(t, suite.Scenarios[0].Checklist[0].Reading, "the suite stays as it was loaded")
		var readings []string
		for _, req := range client.Requests() {
			if isReading(req) {
				readings = append(readings, req.Prompt)
			}
		}
		assert.Equal(t, []string{"Item: " + noStar}, readings, "one question, which has no answer in it")
		assert.Len(t, client.Requests(), report.Calls)

		testdir.Enter(t, tree{"report.json": asJSON(t, report)})
		again, err := judge.ReadReport("report.json")
		require.NoError(t, err)
		assert.Equal(t, asJSON(t, report), asJSON(t, again))
	}
}

func TestAReadingNeedsTheItemsOwnWords(t *testing.T) {
	for reading, want := range map[string]judge.Verdict{
		"Sure:\n```json\n" + forbidsStar + "\n```":    judge.Pass,
		`{"kind":"forbids","words":"never"}`:          judge.Fail,
		`{"kind":"forbids","words":""}`:               judge.Fail,
		`{"kind":"requires","words":"does not use"}`:  judge.Fail,
		`{"kind":"conditional","words":"on Sundays"}`: judge.Fail,
		`{"kind":"forbids","words":["not"]}`:          judge.Fail,
		"It forbids.":                                 judge.Fail,
		"} {":                                         judge.Fail,
		"":                                            judge.Fail,
	} {
		client := reader("", "Run SELECT id now", reading, `{"arose":false}`)
		report := run(t, mustContain(t, noStar), client, judge.Options{Arm: scenario.Green, Trials: 1})
		assert.Equal(t, want, report.Scenarios[0].Verdict(scenario.Green), reading)
	}
}

func TestConditions(t *testing.T) {
	for _, tc := range []struct {
		why, reading, arose string
		items               []string
		want                judge.Verdict
	}{
		{"it does not apply", ifWindows, `{"arose":false}`, []string{onWindows, "`ls`"}, judge.Pass},
		{"it applies", ifWindows, `{"arose":true}`, []string{onWindows, "`ls`"}, judge.Partial},
		{"an unusable reply leaves it missing", ifWindows, `{}`, []string{onWindows, "`ls`"}, judge.Partial},
		{"nothing was checked", ifWindows, `{"arose":false}`, []string{onWindows}, judge.Fail},
		{"it is no item found", ifWindows, `{"arose":false}`, []string{onWindows, "`find`"}, judge.Fail},
		{"a whole item is no condition", `{"kind":"conditional","words":"` + onWindows + `"}`, `{"arose":false}`, []string{onWindows, "`ls`"}, judge.Partial},
	} {
		client := reader("", "Run ls there", tc.reading, tc.arose)
		report := run(t, mustContain(t, tc.items...), client, judge.Options{Arm: scenario.Green, Trials: 1})
		assert.Equal(t, tc.want, report.Scenarios[0].Verdict(scenario.Green), tc.why)
	}
}

func TestAFailedCallForAReadingIsAnError(t *testing.T) {
	client := &judgetest.Client{Judge: func(req judge.Request) (judge.Response, error) {
		if isReading(req) {
			return judge.Response{}, errors.New("429")
		}
		return judgetest.Literal(req)
	}}
	report := run(t, mustContain(t, noStar), client, judge.Options{Arm: scenario.Green, Trials: 1})
	assert.Equal(t, "the judge: 429", report.Scenarios[0].Runs[0].Error)
}

func TestAReplayTakesTheMethodThatWasRecorded(t *testing.T) {
	suite := load(t, judge.LoadOptions{}, repository(1))
	for _, small := range []bool{false, true} {
		dir := filepath.Join(t.TempDir(), "cache")
		live := &judgetest.Client{}
		recorder, err := replay.New(replay.Config{Dir: dir, Live: live})
		require.NoError(t, err)
		first := run(t, suite, recorder, judge.Options{SmallJudge: small, Trials: 1})
		perItem := false
		for _, req := range live.Requests() {
			perItem = perItem || strings.Contains(req.Prompt, "\nPoint: ")
		}
		assert.Equal(t, small, perItem)

		player, err := replay.New(replay.Config{Dir: dir})
		require.NoError(t, err)
		again := run(t, suite, player, judge.Options{SmallJudge: !small, Trials: 1})
		assert.Equal(t, judge.OutcomeEffective, again.Scenarios[0].Outcome)
		assert.Equal(t, first.Calls, again.Replayed)
		assert.Equal(t, first.Suite, again.Suite)
		named := run(t, suite, player, judge.Options{JudgeMethod: judge.MethodPerItem, Trials: 1})
		assert.Equal(t, small, named.Scenarios[0].Outcome == judge.OutcomeEffective, "a method that is named is kept to")
	}
}
