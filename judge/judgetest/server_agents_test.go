package judgetest_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/loop"
)

var turnOptions = llm.Options{Model: "m", MaxTokens: 100}

func providerOf(client judge.Client) *provider.HTTP {
	return client.(judge.ProviderClient).Provider.(*provider.HTTP)
}

// episode runs the built-in loop on a client, beside a file to read.
func episode(t *testing.T, client judge.Client) (llm.Session, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("north dock"), 0o666))
	return loop.Run(t.Context(), loop.Options{Model: providerOf(client), Call: turnOptions, Prompt: "Which?", Workspace: dir})
}

// first answers the first request so, and the others with a good reply.
func first(protocol string, status int, body string) func(received) (int, string) {
	answered := false
	return func(received) (int, string) {
		if answered {
			return 200, good[protocol]
		}
		answered = true
		return status, body
	}
}

func TestBothClientsCallTools(t *testing.T) {
	read := llm.NewCall("read", map[string]any{"path": "a.txt"})
	server := httptest.NewServer(gateway.Serve(agenttest.Script(
		llm.Reply{Text: "Looking.", Calls: []llm.Call{read, llm.NewCall("read", map[string]any{"path": key})}, Usage: llm.Usage{InputTokens: 5, OutputTokens: 1}},
		llm.Reply{Text: "Hm.</think>North.", Usage: llm.Usage{InputTokens: 7, OutputTokens: 2}},
	)))
	defer server.Close()
	for protocol := range protocols {
		got, err := episode(t, connect(t, protocol, server.URL+"/v1"))
		require.NoError(t, err, protocol)
		assert.Equal(t, "North.", got.Last.Text, protocol)
		assert.Equal(t, llm.Usage{InputTokens: 12, OutputTokens: 3}, got.Usage, protocol)
		assert.Contains(t, got.Conversation.Messages[3].Text, "north dock", protocol)
		transcript, _ := json.Marshal(got.Conversation)
		assert.NotContains(t, string(transcript), key, protocol)
	}
}

func TestATurnGoesBackAsItsServiceNeedsIt(t *testing.T) {
	for protocol, tc := range map[string]struct{ reply, want string }{
		"anthropic": {
			messages(`[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"text","text":""},{"type":"tool_use","id":"a","name":"read","input":{"path":"empty"}},
				{"type":"redacted_thinking","data":"d"},{"type":"tool_use","id":"b","name":"nothing","input":{}}]`, "tool_use"),
			`[{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"tool_use","id":"a","name":"read","input":{"path":"empty"}},
				{"type":"redacted_thinking","data":"d"},{"type":"tool_use","id":"b","name":"nothing","input":{}}]},
			  {"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},
				{"type":"tool_result","tool_use_id":"b","is_error":true,"content":[{"type":"text","text":"no"}],"cache_control":{"type":"ephemeral"}}]}]`,
		},
		"openai": { // Gemini gives no IDs, and says "stop"
			`{"choices":[{"finish_reason":"stop","message":{"reasoning_content":"hm","tool_calls":[
				{"function":{"name":"read","arguments":{"path":"empty"}},"extra_content":{"google":{"thought_signature":"s"}}},{"function":{"name":"nothing","arguments":""}}]}}]}`,
			`[{"role":"assistant","content":null,"reasoning_content":"hm","tool_calls":[
				{"id":"c00010001","type":"function","function":{"name":"read","arguments":"{\"path\":\"empty\"}"},"extra_content":{"google":{"thought_signature":"s"}}},
				{"id":"c00010002","type":"function","function":{"name":"nothing","arguments":"{}"}}]},
			  {"role":"tool","tool_call_id":"c00010001","content":""},{"role":"tool","tool_call_id":"c00010002","content":"no"}]`,
		},
	} {
		url, requests := play(t, first(protocol, 200, tc.reply))
		model := providerOf(connect(t, protocol, url))
		c := llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: "Which?"}}, Tools: []llm.Tool{{Name: "nothing"}}}
		reply, err := model.Reply(t.Context(), c, turnOptions)
		require.NoError(t, err)
		require.Equal(t, llm.StopCalls, reply.Stop)
		c.Messages = append(c.Messages, reply.Message(),
			llm.Message{Role: llm.Result, CallID: reply.Calls[0].ID},
			llm.Message{Role: llm.Result, CallID: reply.Calls[1].ID, Text: "no", Failed: true})
		_, err = model.Reply(t.Context(), c, turnOptions)
		require.NoError(t, err)
		var sent struct{ Messages []any }
		require.NoError(t, json.Unmarshal([]byte(requests()[1].body), &sent))
		got, _ := json.Marshal(sent.Messages[1:])
		assert.JSONEq(t, tc.want, string(got), protocol)
		assert.Contains(t, requests()[1].body, `{"type":"object","properties":{}}`, "a tool always has a schema")
	}
}

func TestAMalformedCallGoesBackToTheModel(t *testing.T) {
	call := func(name, arguments string) string {
		return fmt.Sprintf(`{"choices":[{"finish_reason":"tool_calls","message":{"tool_calls":[{"id":"a","function":{"name":%q,"arguments":%q}}]}}]}`, name, arguments)
	}
	for _, tc := range []struct {
		why, protocol string
		status        int
		body          string
	}{
		{"broken JSON", "openai", 200, call("read", `{"path":`)},
		{"a list", "openai", 200, call("read", `["a.txt"]`)},
		{"a name that no tool can have", "openai", 200, call("read<|channel|>", `{}`)},
		{"Gemini drops the call", "openai", 200, chat("null", "function_call_filter: MALFORMED_FUNCTION_CALL", 9, 3)},
		{"Ollama fails the request", "openai", 500, `{"error":{"message":"error parsing tool call: raw='{\"path\": invalid api key'"}}`},
		{"Groq fails the request", "openai", 400, `{"error":{"code":"tool_use_failed","message":"Failed to call a function."}}`},
		{"a string as input", "anthropic", 200, messages(`[{"type":"tool_use","id":"a","name":"read","input":"a.txt"}]`, "tool_use")},
		{"no call after all", "anthropic", 200, messages(`[]`, "tool_use")},
	} {
		url, requests := play(t, first(tc.protocol, tc.status, tc.body))
		got, err := episode(t, connect(t, tc.protocol, url))
		require.NoError(t, err, tc.why)
		assert.Equal(t, 2, got.Turns, tc.why)
		assert.True(t, got.Conversation.Messages[3].Failed, tc.why)
		sent, err := wire.ReadRequest(requests()[1].URL.Path, []byte(requests()[1].body))
		require.NoError(t, err)
		history := sent.Messages[2].Calls[0]
		assert.Regexp(t, `^\w+$`, history.Name, tc.why)
		assert.NoError(t, json.Unmarshal([]byte(history.Arguments), new(map[string]any)), "%s: servers refuse a history with a malformed call", tc.why)
		assert.Equal(t, history.ID, sent.Messages[3].CallID, tc.why)
	}
}

func TestAModelWithoutToolsStopsTheRun(t *testing.T) {
	url, _ := play(t, always(400, `{"error":{"message":"gemma:2b does not support tools"}}`))
	_, err := episode(t, connect(t, "openai", url))
	assert.ErrorAs(t, err, new(*judge.FatalError))
	assert.ErrorContains(t, err, "needs a model and a server that call tools")
}

func TestMessagesThatOllamaDroppedAreAnError(t *testing.T) {
	url, requests := play(t, func(r received) (int, string) {
		switch r.URL.Path {
		case "/api/ps":
			return 200, `{"models":[{"name":"m","context_length":512}]}`
		case "/api/chat":
			return 400, `{"error":"the input length exceeds the context length"}`
		}
		return 200, `{"system_fingerprint":"fp_ollama",` + chat(`"dock"`, "stop", 90, 3)[1:]
	})
	_, err := providerOf(connect(t, "openai", url+"/v1")).Reply(t.Context(), llm.Conversation{Tools: []llm.Tool{{Name: "read"}}, Messages: []llm.Message{
		{Role: llm.User, Text: strings.Repeat("word ", 600)}, {Role: llm.Assistant, Calls: []llm.Call{{Name: "read", Arguments: `{"path":"a"}`}}}, {Role: llm.Result, Text: "b"},
	}}, turnOptions)
	assert.ErrorContains(t, err, "saw only part of the prompt")
	assert.Contains(t, requests()[2].body, `"arguments":{"path":"a"}`, "Ollama's own API takes arguments as an object")
}

func TestHeadersAreSentAndNeverShown(t *testing.T) {
	const headers = "X-Team: harbour-crew\nx-gate-key: gate-1234-5678\nAuthorization: Bearer own-1234-5678"
	for protocol, connect := range map[string]func(string) (judge.Client, error){
		"anthropic": func(url string) (judge.Client, error) {
			return anthropic.New(anthropic.Config{BaseURL: url, Headers: headers})
		},
		"openai": func(url string) (judge.Client, error) {
			return openai.New(openai.Config{BaseURL: url, APIKey: key, Headers: headers})
		},
	} {
		const said = "harbour-crew gate-1234-5678 own-1234-5678 query/1234"
		url, requests := play(t, func(r received) (int, string) {
			if strings.Contains(r.body, "fail") {
				return 400, said + " " + r.URL.RawQuery
			}
			return 200, strings.Replace(good[protocol], "dock", said, 1)
		})
		client, err := connect(url + "?sig=query%2F1234")
		require.NoError(t, err)
		resp, err := client.Complete(t.Context(), question)
		require.NoError(t, err)
		assert.Equal(t, "harbour-crew [redacted] [redacted] [redacted]", resp.Text, "an answer keeps what is no key")
		assert.Equal(t, "harbour-crew", requests()[0].Header.Get("X-Team"))
		assert.Equal(t, []string{"Bearer own-1234-5678"}, requests()[0].Header.Values("Authorization"))
		_, err = client.Complete(t.Context(), judge.Request{Model: "m", Prompt: "fail", MaxTokens: 9})
		assert.ErrorContains(t, err, ": [redacted] [redacted] [redacted] [redacted] sig=[redacted]")
	}
}

func TestANameAndPasswordInTheURLSignIn(t *testing.T) {
	url, requests := play(t, always(200, good["openai"]))
	client, err := openai.New(openai.Config{BaseURL: strings.Replace(url, "//", "//me:pass@", 1)})
	require.NoError(t, err)
	_, err = client.Complete(t.Context(), question)
	require.NoError(t, err)
	name, password, _ := requests()[0].BasicAuth()
	assert.Equal(t, "me:pass", name+":"+password)
}
