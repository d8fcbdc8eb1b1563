package cli

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/llm"
)

// A countingModel gives a new answer each time: its system prompt, or "Use
// sticky.", and a number. Its model "wrong" does not exist.
type countingModel struct {
	answers, gradings atomic.Int32
	serial            atomic.Int32
}

const proposedScenarios = `{"scenarios":[{"title":"Sound","section":"Pinning","prompt":"Pin it?","must":["dock"]},
	{"title":"Known","prompt":"Pin what?","must":["Answer"]},{"title":"Any","prompt":"Pin?","must":["matches regex /.*/"]},
	{"title":"Gap","prompt":"Colour?","must":["teal"]},{"title":"Bare","prompt":"So?"}]}`

func (m *countingModel) client() judge.Client {
	return &judgetest.Client{
		Answer: func(req judge.Request) (judge.Response, error) {
			m.answers.Add(1)
			if req.Model == "wrong" {
				return judge.Response{}, judgetest.Status(404)
			}
			if req.System == "" {
				req.System = "Use sticky."
			}
			return judge.Response{Text: fmt.Sprintf("%s Answer %d.", req.System, m.serial.Add(1)), Usage: llm.Usage{InputTokens: 10, OutputTokens: 2}}, nil
		},
		Judge: func(req judge.Request) (judge.Response, error) {
			m.gradings.Add(1)
			if strings.Contains(string(req.Schema), "scenarios") {
				return judge.Response{Text: proposedScenarios}, nil
			}
			if strings.Contains(string(req.Schema), "claim") {
				return judge.Response{Text: `{"items":[{"claim":"sticky","quote":"Use sticky"},{"claim":"counting","quote":"Answer"}]}`}, nil
			}
			return judgetest.Literal(req)
		},
	}
}

// These scripts have a countingModel at both providers' base URLs, and "calls A
// G" checks how many answers and gradings it gave since the last check.
func TestBehaviourScripts(t *testing.T) {
	params := scriptParams(t, "behaviour")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		model := new(countingModel)
		server := judgetest.NewServer(model.client())
		env.Defer(server.Close)
		env.Values["model"] = model
		env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
		env.Setenv("ANTHROPIC_BASE_URL", server.URL)
		return setup(env)
	}
	params.Cmds["calls"] = func(ts *testscript.TestScript, _ bool, want []string) {
		model := ts.Value("model").(*countingModel)
		answers, gradings := strconv.Itoa(int(model.answers.Swap(0))), strconv.Itoa(int(model.gradings.Swap(0)))
		if answers != want[0] || gradings != want[1] {
			ts.Fatalf("%s answers and %s gradings, want %s and %s", answers, gradings, want[0], want[1])
		}
	}
	testscript.Run(t, params)
}
