package judge_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func TestFeatures(t *testing.T) {
	var log bytes.Buffer
	ran := 0
	status := godog.TestSuite{
		Options: &godog.Options{Paths: []string{"features"}, Format: "progress", Strict: true, NoColors: true, Output: &log},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			ran++
			(&story{t: t, answers: map[scenario.Arm][]string{scenario.Baseline: {"no idea"}}}).bind(sc)
		},
	}.Run()
	require.Zero(t, status, log.String())
	require.NotZero(t, ran)
}

// A story is the state of one Gherkin scenario.
type story struct {
	t         *testing.T
	checklist string
	answers   map[scenario.Arm][]string // for each trial; the last is repeated
	fault     string
	replies   []string
	options   judge.Options
	grader    judgetest.Client
	result    judge.Result
}

func (s *story) bind(sc *godog.ScenarioContext) {
	sc.Step(`^a scenario with the checklist:$`, func(text string) { s.checklist = text })
	sc.Step(`^only GREEN is run$`, func() { s.options.Arm = scenario.Green })
	sc.Step(`^the model answers "(.*)"$`, func(text string) {
		s.answers[scenario.Baseline], s.answers[scenario.Green] = []string{text}, []string{text}
	})
	sc.Step(`^the baseline answers "(.*)"$`, func(text string) { s.answers[scenario.Baseline] = []string{text} })
	sc.Step(`^GREEN answers (?:in its trials )?"(.*)"$`, func(texts string) { s.answers[scenario.Green] = strings.Split(texts, ";") })
	sc.Step(`^the model's answer is (.*)$`, func(fault string) { s.fault = fault })
	sc.Step(`^the judge replies: (.*)$`, func(text string) { s.replies = append(s.replies, text) })
	sc.Step(`^the scenario is run$`, s.run)
	sc.Step(`^GREEN is (\w+)$`, func(want string) error { return same(string(s.result.Verdict(scenario.Green)), want) })
	sc.Step(`^the outcome is (\S+)$`, func(want string) error { return same(string(s.result.Outcome), want) })
	sc.Step(`^the judge was asked (\d+) times?$`, func(want int) error { return same(len(s.grader.Requests()), want) })
	sc.Step(`^the judge was told: (.*)$`, func(reason string) error {
		return same(strings.Contains(s.grader.Requests()[1].Prompt, reason), true)
	})
}

func same[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

func (s *story) run() error {
	suite := load(s.t, judge.LoadOptions{}, tree{"SKILL.md": "A skill.", "test-it.md": "# Test: It\n## Prompt\nHow?\n" + s.checklist})
	if s.replies != nil {
		s.grader.Judge = judgetest.Replies(s.replies[0], s.replies[1:]...)
	}
	if s.fault == "late" {
		s.options.Timeout = time.Millisecond
	}
	s.options.Model.Client, s.options.Judge.Client, s.options.Trials = judge.ClientFunc(s.answer), &s.grader, len(s.answers[scenario.Green])
	report, err := judge.Run(s.t.Context(), suite, s.options)
	if err == nil {
		s.result = report.Scenarios[0]
	}
	return err
}

func (s *story) answer(ctx context.Context, req judge.Request) (judge.Response, error) {
	texts := s.answers[scenario.Baseline]
	if req.System != "" {
		texts = s.answers[scenario.Green]
	}
	resp := judge.Response{Text: texts[min(req.Trial, len(texts))-1]}
	switch s.fault {
	case "empty":
		resp.Text = " \n"
	case "only thinking":
		resp.Text = "<think>" + resp.Text
	case "too long":
		resp.Text += strings.Repeat(" ", 1<<20)
	case "late":
		<-ctx.Done()
	default:
		resp.Stop = llm.Stop(s.fault)
	}
	return resp, nil
}
