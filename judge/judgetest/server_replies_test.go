package judgetest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

// These tests give the clients replies in the shapes that the services document.

type received struct {
	*http.Request
	body string
}

// play serves what answer returns. The function gives the requests so far.
func play(t *testing.T, answer func(r received) (status int, body string)) (url string, requests func() []received) {
	var mu sync.Mutex
	var all []received
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, received{r, string(data)})
		status, body := answer(all[len(all)-1])
		w.Header().Set("Content-Type", "application/json")
		if !strings.Contains(body, "retryDelay") {
			w.Header().Set("Retry-After", "0")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() []received {
		mu.Lock()
		defer mu.Unlock()
		return all
	}
}

func always(status int, body string) func(received) (int, string) {
	return func(received) (int, string) { return status, body }
}

// chat and messages are whole replies, with content in JSON.
func chat(content, reason string, in, out int) string {
	return fmt.Sprintf(`{"choices":[{"message":{"content":%s},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, content, reason, in, out)
}

func messages(content, reason string) string {
	return fmt.Sprintf(`{"type":"message","content":%s,"stop_reason":%q,"usage":{"input_tokens":9,"output_tokens":3}}`, content, reason)
}

var good = map[string]string{"openai": chat(`"dock"`, "stop", 9, 3), "anthropic": messages(`[{"type":"text","text":"dock"}]`, "end_turn")}

func connect(t *testing.T, protocol, url string) judge.Client {
	client, err := protocols[protocol](url)
	require.NoError(t, err)
	return client
}

// green runs the one arm of a scenario whose answer must hold "dock".
func green(t *testing.T, client judge.Client, skill string) judge.Result {
	report, _ := judge.Run(t.Context(), &judge.Suite{Scenarios: []scenario.Scenario{{
		Prompt: "How?", Skill: scenario.Skill{Name: "bars", Text: skill}, Checklist: []scenario.Item{{Kind: scenario.Must, Text: "dock"}},
	}}}, judge.Options{Trials: 1, Arm: scenario.Green, Model: judge.Model{Client: client, Name: "m"}, Judge: judge.Model{Client: &judgetest.Client{}}})
	require.NotEmpty(t, report.Scenarios, report.Stopped)
	require.NotEmpty(t, report.Scenarios[0].Runs, report.Stopped)
	return report.Scenarios[0]
}

var question = judge.Request{Model: "m", Prompt: "How?", MaxTokens: 8192}

func TestAReplyIsGradedAsItsServiceMeantIt(t *testing.T) {
	const text = `[{"type":"text","text":"dock"}]`
	for _, tc := range []struct {
		why, protocol, body string
		verdict             judge.Verdict
		fault               string
	}{
		{"only a closing mark", "openai", chat(`"Maybe dock.</think>Use sticky."`, "stop", 9, 3), judge.Fail, ""},
		{"Mistral's marks", "openai", chat(`"[THINK]Maybe dock.[/THINK]Use sticky."`, "stop", 9, 3), judge.Fail, ""},
		{"nothing after the reasoning", "openai", chat(`"Maybe dock.</think>"`, "stop", 9, 3), judge.Error, "empty"},
		{"a list of parts", "openai", chat(`[{"type":"text","text":"Use do"},{"type":"text","text":"ck."}]`, "stop", 9, 3), judge.Pass, ""},
		{"reasoning in a part", "openai", chat(`[{"type":"thinking","thinking":`+text+`},{"type":"text","text":"sticky"}]`, "stop", 9, 3), judge.Fail, ""},
		{"a refusal in a part", "openai", chat(`[{"type":"refusal","refusal":"No dock."}]`, "stop", 9, 3), judge.Error, "refused"},
		{"Together's end", "openai", chat(`"dock"`, "eos", 9, 3), judge.Pass, ""},
		{"an error field that is empty", "openai", `{"error":{"message":"","code":0},` + good["openai"][1:], judge.Pass, ""},
		{"Mistral's full context", "openai", chat(`"dock"`, "model_length", 9, 3), judge.Error, "context is full"},
		{"DeepSeek's overload", "openai", chat(`"dock"`, "insufficient_system_resource", 9, 3), judge.Error, `"insufficient_system_resource"`},
		{"vLLM's abort", "openai", chat(`"dock"`, "abort", 9, 3), judge.Error, `"abort"`},
		{"Gemini's filter", "openai", chat(`"dock"`, "content_filter: RECITATION", 9, 3), judge.Error, "refused"},
		{"a call with no tools", "openai", chat(`"dock"`, "tool_calls", 9, 3), judge.Error, "call a tool"},
		{"Ollama gave up", "openai", `{"system_fingerprint":"fp_ollama",` + chat(`"dock dock"`, "", 0, 0)[1:], judge.Error, "gave up"},
		{"OpenRouter passes on a cut", "openai", strings.Replace(good["openai"], `"stop"`, `"stop","native_finish_reason":"MAX_TOKENS"`, 1), judge.Error, "cut off"},
		{"our limit", "openai", chat(`"dock"`, "length", 9, 8192), judge.Error, "--max-tokens"},
		{"our limit, spent on Gemini's reasoning", "openai", strings.Replace(chat(`"dock"`, "length", 9, 3), `:3}`, `:3,"total_tokens":8200}`, 1), judge.Error, "--max-tokens"},
		{"llama.cpp's full context", "openai", chat(`"dock"`, "length", 4000, 96), judge.Error, "after 96 of the 8192 tokens"},
		{"Anthropic's full context", "anthropic", messages(text, "model_context_window_exceeded"), judge.Error, "context is full"},
		{"Anthropic's pause", "anthropic", messages(text, "pause_turn"), judge.Error, `"pause_turn"`},
		{"a failure after the text began", "openai", `{"choices":[{"message":{"content":"dock"},"error":{"code":400,"message":"upstream broke"}}]}`, judge.Error, "upstream broke"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			url, _ := play(t, always(200, tc.body))
			run := green(t, connect(t, tc.protocol, url), skill).Runs[0]
			assert.Equal(t, tc.verdict, run.Verdict, run.Error)
			assert.Contains(t, run.Error, tc.fault)
			assert.Equal(t, tc.fault == "--max-tokens", strings.Contains(run.Error, "--max-tokens"), run.Error)
		})
	}
}

func TestARefusalStopsTheRunOnlyIfEveryCallWouldMeetIt(t *testing.T) {
	const stops, once, retried = -1, 1, 8
	for _, tc := range []struct {
		why         string
		status      int
		body, want  string
		consequence int
	}{
		{"Anthropic's own spend limit", 400, `{"error":{"type":"invalid_request_error","message":"You have reached your specified workspace API usage limits."}}`, "spend limits", stops},
		{"Anthropic's tier", 429, `{"error":{"type":"rate_limit_error","message":"Paused.","details":{"error_code":"enforced_spend_limit_reached"}}}`, "spend limits", stops},
		{"OpenAI's project", 429, `{"error":{"code":"project_spend_limit_exceeded","message":"Stop."}}`, "spend limits", stops},
		{"OpenRouter's key", 403, `{"error":{"code":403,"message":"Key limit exceeded"}}`, "spend limits", stops},
		{"LiteLLM's budget", 400, `{"error":{"type":"budget_exceeded","message":"Over."}}`, "spend limits", stops},
		{"Gemini's day", 429, `[{"error":{"code":429,"message":"Quota.","details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProject"}]}]}}]`, "spend limits", stops},
		{"Gemini's minute", 429, `[{"error":{"code":429,"message":"Check your plan and billing details.","details":[{"retryDelay":"0.001s"}]}}]`, "Requests: Check your plan", retried},
		{"Gemini's long wait", 429, `[{"error":{"code":429,"message":"Quota.","details":[{"retryDelay":"600s"}]}}]`, "a wait of 10m0s", once},
		{"Gemini's wrong key", 400, `[{"error":{"code":400,"message":"Please pass a valid API key","status":"INVALID_ARGUMENT"}}]`, "check the API key", stops},
		{"Gemini's region", 400, `[{"error":{"code":400,"message":"User location is not supported for the API use."}}]`, "not offered", stops},
		{"OpenRouter's moderation", 403, `{"error":{"code":403,"message":"Your input was flagged","metadata":{"flagged_input":"my spend limit"}}}`, "flagged", once},
		{"Azure's filter", 400, `{"error":{"code":"content_filter","message":"The response was filtered."}}`, "filtered", once},
		{"no permission", 403, `{"error":{"type":"permission_error","message":"No."}}`, "check the API key", stops},
		{"a 200 with a wrong key", 200, `{"error":{"code":401,"message":"No auth credentials found"}}`, "200 OK with an error: No auth", stops},
		{"a 200 with a provider's failure", 200, `{"error":{"code":"502","message":"Provider returned error","metadata":{"raw":"down"}}}`, "returned error down", retried},
		{"a 200 with an overload", 200, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "Overloaded", retried},
		{"a 200 in vLLM's older shape", 200, `{"object":"error","message":"bad role","code":400}`, "bad role", once},
		{"LM Studio's wrong path", 200, `{"error":"Unexpected endpoint or method. Returning 200 anyway"}`, "check the base URL", stops},
		{"a web page", 200, "<!doctype html>", "check the base URL", stops},
		{"llama.cpp's context", 500, `{"error":{"message":"Context size has been exceeded."}}`, "a larger context", once},
	} {
		for protocol := range protocols {
			t.Run(tc.why+"/"+protocol, func(t *testing.T) {
				url, requests := play(t, always(tc.status, tc.body))
				_, err := connect(t, protocol, url).Complete(t.Context(), question)
				assert.ErrorContains(t, err, tc.want)
				assert.Equal(t, tc.consequence == stops, errors.As(err, new(*judge.FatalError)))
				assert.Len(t, requests(), max(tc.consequence, once))
			})
		}
	}
}

func TestAFirewallThatDislikesOnePromptStopsNoOther(t *testing.T) {
	for protocol := range protocols {
		url, _ := play(t, func(r received) (int, string) {
			if strings.Contains(r.body, "DROP TABLE") {
				return 403, "<h1>Blocked</h1>"
			}
			return 200, good[protocol]
		})
		client := connect(t, protocol, url)
		assert.Equal(t, judge.Pass, green(t, client, skill).Runs[0].Verdict)
		assert.Contains(t, green(t, client, "DROP TABLE").Runs[0].Error, "Blocked")
	}
}

func TestALimitThatTheModelCannotMeetIsLowered(t *testing.T) {
	for _, message := range []string{
		"This model's maximum context length is 4096 tokens. However, you requested 8201 tokens (9 in the messages, 8192 in the completion).",
		"'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context length is 4096 tokens.",
		"max_tokens=8192 cannot be greater than max_model_len=max_total_tokens=4096.",
		"max_tokens: 8192 > 4000, which is the maximum allowed number of output tokens",
	} {
		for protocol := range protocols {
			url, requests := play(t, func(r received) (int, string) {
				var body struct {
					Limit int `json:"max_tokens"`
				}
				if json.Unmarshal([]byte(r.body), &body) != nil || body.Limit > 4000 || strings.Contains(r.body, "too long") {
					return 400, fmt.Sprintf(`{"error":{"message":%q}}`, message)
				}
				return 200, good[protocol]
			})
			client := connect(t, protocol, url)
			assert.Equal(t, judge.Pass, green(t, client, skill).Runs[0].Verdict, message)
			assert.Contains(t, green(t, client, "too long").Runs[0].Error, message, "a prompt that does not fit stays an error")
			assert.Less(t, len(requests()), 10)
		}
	}
}

func TestABaseURLKeepsItsQuery(t *testing.T) {
	for _, tc := range []struct{ protocol, base, want string }{
		{"openai", "/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions?api-version=1"},
		{"openai", "/openai/deployments/d/chat/completions?api-version=1", "/openai/deployments/d/chat/completions?api-version=1"},
		{"openai", "/a%2Fb/v1/?api-version=1&to=x%2F", "/a%2Fb/v1/chat/completions?api-version=1&to=x%2F"},
		{"anthropic", "/gate/v1?team=a", "/gate/v1/messages?team=a"},
		{"anthropic", "/gate/v1/messages?team=a", "/gate/v1/messages?team=a"},
	} {
		url, requests := play(t, always(200, good[tc.protocol]))
		_, err := connect(t, tc.protocol, url+tc.base).Complete(t.Context(), question)
		require.NoError(t, err)
		assert.Equal(t, tc.want, requests()[0].RequestURI)
		assert.Equal(t, tc.protocol == "openai", requests()[0].Header.Get("Api-Key") == key, "Azure reads the key from its own field")
	}
}

func TestAPromptThatTheServerCutIsAnError(t *testing.T) {
	long := strings.Repeat("Pin a bar with dock. ", 1000) // about 5,000 tokens
	for _, tc := range []struct {
		why            string
		ollama         bool
		window         int // what Ollama's own API says, if it can be reached
		in, out        int
		fits, wantsCut bool
	}{
		{"cut to the context", true, 4096, 4096, 3, false, true},
		{"cut to half of it", true, 4096, 2051, 3, false, true},
		{"shifted out by the reply", true, 5200, 5100, 300, true, true},
		{"half by chance", true, 10000, 5001, 3, true, false},
		{"room to spare", true, 32768, 4096, 3, true, false},
		{"Ollama does not say", true, 0, 4096, 3, true, false},
		{"another server, with a low and round count", false, 0, 2048, 3, true, false},
		{"a round count by chance", false, 0, 4608, 3, true, false},
		{"a server that does not count", false, 0, 10, 3, true, false},
	} {
		t.Run(tc.why, func(t *testing.T) {
			url, _ := play(t, func(r received) (int, string) {
				switch {
				case r.URL.Path == "/v1/chat/completions" && tc.ollama:
					return 200, `{"system_fingerprint":"fp_ollama",` + chat(`"sticky"`, "stop", tc.in, tc.out)[1:]
				case r.URL.Path == "/v1/chat/completions":
					return 200, chat(`"sticky"`, "stop", tc.in, tc.out)
				case tc.window == 0:
					assert.True(t, tc.ollama, "only Ollama is asked anything else")
					return 404, ""
				case r.URL.Path == "/api/ps":
					return 200, fmt.Sprintf(`{"models":[{"name":"other","context_length":1},{"name":"m:latest","context_length":%d}]}`, tc.window)
				case tc.fits || !strings.Contains(r.body, `"truncate":false`):
					return 200, `{"done":true}`
				}
				return 400, `{"error":"the input length exceeds the context length"}`
			})
			run := green(t, connect(t, "openai", url+"/v1"), long).Runs[0]
			assert.Equal(t, tc.wantsCut, run.Verdict == judge.Error)
			assert.Equal(t, tc.wantsCut, strings.Contains(run.Error, "OLLAMA_CONTEXT_LENGTH"), run.Error)
		})
	}
}
