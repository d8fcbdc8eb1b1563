package judge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// sailor stands for a model behind a service of your own. It loads the skill if one
// is offered, and then does as the skill says.
type sailor struct{}

func (sailor) Reply(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
	_, offered := c.Tool("skill")
	switch {
	case offered && c.Turns() == 0:
		return llm.Reply{Calls: []llm.Call{llm.NewCall("skill", map[string]any{"name": "logbook"})}}, nil
	case offered && c.Turns() == 1:
		write := llm.NewCall("write", map[string]any{"path": "log/today.txt", "content": "Calm sea."})
		return llm.Reply{Calls: []llm.Call{write}}, nil
	}
	return llm.Reply{Text: "Noted."}, nil
}

// Any [llm.Provider] can play an agent's episodes.
func Example_provider() {
	suite, err := judge.Load([]string{"testdata/logbook"}, judge.LoadOptions{Agent: true})
	if err != nil {
		log.Fatal(err)
	}
	model := judge.Model{Provider: sailor{}, Name: "sailor"}
	// This model runs no command. Leave Sandbox out for a real one.
	report, err := judge.Run(context.Background(), suite, judge.Options{Model: model, Judge: model, Agent: "builtin", Sandbox: "none"})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range report.Scenarios[0].Runs {
		fmt.Println(run.Arm, run.Verdict, run.Activated)
	}
	// Output:
	// baseline FAIL []
	// green PASS [logbook]
	// green PASS [logbook]
}
