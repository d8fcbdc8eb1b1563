package judge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

func Example() {
	suite, err := judge.Load([]string{"../examples/behaviour/tests"}, judge.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	// A scripted stand-in. For a real model, see the packages anthropic, openai and command.
	model := judge.Model{Client: &judgetest.Client{}, Name: "scripted"}
	report, err := judge.Run(context.Background(), suite, judge.Options{Model: model, Judge: model})
	if err != nil {
		log.Fatal(err)
	}
	result := report.Scenarios[0]
	fmt.Println(result.Title, result.Verdict(scenario.Baseline), result.Verdict(scenario.Green), result.Outcome)
	// Output: Deploy to staging FAIL PASS effective
}
