package judgetest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const (
	key   = "sk-not-a-real-key"
	skill = "UNIQUE-TEXT: pin bars with dock."
)

var protocols = map[string]func(url string) (judge.Client, error){
	"anthropic": func(url string) (judge.Client, error) {
		return anthropic.New(anthropic.Config{BaseURL: url, APIKey: key})
	},
	"openai": func(url string) (judge.Client, error) { return openai.New(openai.Config{BaseURL: url, APIKey: key}) },
}

// overTheWire runs one scenario through each protocol, with a new script each time.
func overTheWire(t *testing.T, script func() *judgetest.Client, opts judge.Options, check func(t *testing.T, report *judge.Report, bodies []string)) {
	for name, connect := range protocols {
		t.Run(name, func(t *testing.T) {
			inner := judgetest.NewServer(script())
			defer inner.Close()
			bodies := make(chan string, 100)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Contains(t, r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), key)
				body, _ := io.ReadAll(r.Body)
				bodies <- string(body)
				r.Body = io.NopCloser(strings.NewReader(string(body)))
				inner.Config.Handler.ServeHTTP(w, r)
			}))
			client, err := connect(server.URL + "/v1/")
			require.NoError(t, err)
			opts.Model, opts.Judge, opts.Concurrency = judge.Model{Client: client, Name: "m"}, judge.Model{Client: client, Name: "j"}, 1
			report, _ := judge.Run(t.Context(), &judge.Suite{Scenarios: []scenario.Scenario{{
				Prompt: "How?", Skill: scenario.Skill{Name: "UNIQUE-NAME", Text: skill}, Checklist: []scenario.Item{{Kind: scenario.Must, Text: "dock"}},
			}}}, opts)
			server.Close()
			close(bodies)
			var all []string
			for body := range bodies {
				all = append(all, body)
			}
			check(t, report, all)
		})
	}
}

func answering(resp judge.Response, err error) func() *judgetest.Client {
	return func() *judgetest.Client {
		return &judgetest.Client{Answer: func(judge.Request) (judge.Response, error) { return resp, err }}
	}
}

func TestTheArmsDifferOnlyInTheSkillAndTheJudgeIsBlind(t *testing.T) {
	script := answering(judge.Response{Text: "Use dock.", Usage: llm.Usage{InputTokens: 7, OutputTokens: 3}}, nil)
	overTheWire(t, script, judge.Options{Trials: 1}, func(t *testing.T, report *judge.Report, bodies []string) {
		require.Len(t, bodies, 4)
		baseline, firstGrading, green, secondGrading := bodies[0], bodies[1], bodies[2], bodies[3]
		require.Contains(t, green, skill)
		withoutSkill := strings.NewReplacer(`,"system":[{"cache_control":{"type":"ephemeral"},"text":"`+skill+`","type":"text"}]`, "", `{"content":"`+skill+`","role":"system"},`, "")
		assert.Equal(t, baseline, withoutSkill.Replace(green))
		assert.Equal(t, firstGrading, secondGrading, "one answer gives one request, whatever the arm")
		assert.NotRegexp(t, "(?i)unique|skill|baseline|green", secondGrading)
		assert.Contains(t, secondGrading, "json_schema")
		assert.Equal(t, judge.OutcomeNoEffect, report.Scenarios[0].Outcome)
		assert.Equal(t, llm.Usage{InputTokens: 14, OutputTokens: 6}, report.Usage)
	})
}

func TestAnAnswerThatIsNotWholeIsAnError(t *testing.T) {
	for want, resp := range map[string]judge.Response{
		"cut off": {Text: "dock", Stop: llm.StopTruncated},
		"refused": {Text: "dock", Stop: llm.StopRefused},
		"empty":   {},
	} {
		overTheWire(t, answering(resp, nil), judge.Options{Arm: scenario.Green}, func(t *testing.T, report *judge.Report, _ []string) {
			assert.Equal(t, judge.Error, report.Scenarios[0].Runs[0].Verdict)
			assert.Contains(t, report.Scenarios[0].Runs[0].Error, want)
		})
	}
}

func TestALateAnswerIsAnError(t *testing.T) {
	server := judgetest.NewServer(judge.ClientFunc(func(ctx context.Context, _ judge.Request) (judge.Response, error) {
		<-ctx.Done()
		return judge.Response{Text: "dock"}, nil
	}))
	defer server.Close()
	for name, connect := range protocols {
		client, err := connect(server.URL + "/v1")
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err = client.Complete(ctx, judge.Request{Model: "m", Prompt: "p", MaxTokens: 1})
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded, name)
	}
}

func TestAnEmptyObjectIsNoReply(t *testing.T) {
	for _, body := range []string{"{}", "null", "", "<html>"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
		}))
		for name, connect := range protocols {
			client, err := connect(server.URL)
			require.NoError(t, err)
			_, err = client.Complete(t.Context(), judge.Request{Model: "m", Prompt: "p", MaxTokens: 1})
			assert.Error(t, err, "%s, %q", name, body)
		}
		server.Close()
	}
}

func TestRateLimitsAndServerErrorsAreSurvived(t *testing.T) {
	overTheWire(t, func() *judgetest.Client {
		var calls atomic.Int32
		return &judgetest.Client{Judge: func(req judge.Request) (judge.Response, error) {
			if statuses, n := []judgetest.Status{429, 500, 503, 529}, calls.Add(1); n <= 4 {
				return judge.Response{}, statuses[n-1]
			}
			return judgetest.Literal(req)
		}}
	}, judge.Options{Trials: 1}, func(t *testing.T, report *judge.Report, bodies []string) {
		assert.Equal(t, judge.OutcomeEffective, report.Scenarios[0].Outcome)
		assert.Len(t, bodies, 9)
	})
}

func TestAWrongKeyStopsTheRunAndIsNotShown(t *testing.T) {
	script := answering(judge.Response{}, fmt.Errorf("%s is wrong: %w", key, judgetest.Status(401)))
	overTheWire(t, script, judge.Options{Trials: 5}, func(t *testing.T, report *judge.Report, bodies []string) {
		assert.Len(t, bodies, 1)
		assert.Regexp(t, `^the model's answer: 127\S+ answered 401 Unauthorized: \[redacted\] is wrong.*\(check the API key\)$`, report.Stopped)
	})
	overTheWire(t, answering(judge.Response{Text: key}, nil), judge.Options{Trials: 1}, func(t *testing.T, report *judge.Report, _ []string) {
		assert.Equal(t, "[redacted]", report.Scenarios[0].Runs[0].Response)
	})
}

func TestAServerWithoutStructuredOutputIsAskedPlainlyFromThenOn(t *testing.T) {
	overTheWire(t, func() *judgetest.Client {
		return &judgetest.Client{
			Judge: func(judge.Request) (judge.Response, error) {
				return judge.Response{}, errors.New("no structured output")
			},
			Answer: func(req judge.Request) (judge.Response, error) {
				if req.Model == "j" {
					return judgetest.Literal(req)
				}
				return judgetest.Replies("no", "unused")(req)
			},
		}
	}, judge.Options{Trials: 1}, func(t *testing.T, report *judge.Report, bodies []string) {
		assert.Equal(t, judge.OutcomeFailing, report.Scenarios[0].Outcome)
		assert.Len(t, bodies, 6)
	})
}

func ExampleNewServer() {
	server := judgetest.NewServer(&judgetest.Client{Answer: judgetest.Replies("Use dock.")})
	defer server.Close()
	client, err := openai.New(openai.Config{BaseURL: server.URL + "/v1"})
	if err != nil {
		panic(err)
	}
	resp, err := client.Complete(context.Background(), judge.Request{Model: "any", Prompt: "How do I pin a bar?"})
	fmt.Println(resp.Text, err)
	// Output: Use dock. <nil>
}
