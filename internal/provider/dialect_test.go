package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

var played = llm.Conversation{Tools: []llm.Tool{{Name: "read"}}, Messages: []llm.Message{
	{Role: llm.System, Text: "One."}, {Role: llm.System, Text: "Two."}, {Role: llm.User, Text: "Go."},
	{Role: llm.Assistant, Calls: []llm.Call{{ID: "c", Name: "read", Arguments: "{}"}}},
	{Role: llm.Result, CallID: "c", Text: "Out."}, {Role: llm.System, Text: "Three."},
}}

func TestTheURLNamesTheFormat(t *testing.T) {
	for base, want := range map[string]string{
		"":                                      "responses, and passes on chat responses",
		"https://api.openai.com/v1/":            "responses, and passes on chat responses",
		openAIURL + chatPath:                    "chat, and passes on chat",
		"http://localhost/v1":                   "chat, and passes on chat responses",
		"http://localhost/v1/responses/?team=a": "responses, and passes on responses",
	} {
		p, err := OpenAI(base, key, "")
		require.NoError(t, err)
		got := string(p.dialect.request(played, llm.Options{}).Format) + ", and passes on"
		for _, format := range []wire.Format{wire.Chat, wire.Responses, wire.Messages} {
			if p.Upstream(format) != nil {
				got += " " + string(format)
			}
		}
		assert.Equal(t, want, got, base)
	}
}

func TestAServerIsGivenWhatItAsksFor(t *testing.T) {
	for _, tc := range []struct{ path, model, refusal, needs, dislikes string }{
		{"", "m", `"message":"Function tools are not supported in /v1/chat/completions. Please use /v1/responses instead."`, `"store":false`, ""},
		{"", "m", `"message":"Function call is missing a thought_signature"`, "skip_thought_signature_validator", ""},
		{"", "m", `"message":"Missing reasoning_content field"`, `"reasoning_content"`, ""},
		{"", "anthropic/m", `"message":"Unknown field cache_control"`, "", "cache_control"},
		{"/responses", "m", `"message":"Not with this model.","param":"include"`, "", "encrypted_content"},
		{"/responses", "m", `"message":"Too large.","param":"max_output_tokens"`, "", "max_output_tokens"},
		{"/responses", "m", `"message":"Not with this model.","param":"temperature"`, "", "temperature"},
		{"/responses", "m", `"message":"No.","code":"schema_enforcement_failed"`, "", "json_schema"},
	} {
		url, calls := serve(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
			body, _ := io.ReadAll(r.Body)
			if !strings.Contains(string(body), tc.needs) || tc.dislikes != "" && strings.Contains(string(body), tc.dislikes) {
				http.Error(w, `{"error":{`+tc.refusal+`}}`, http.StatusBadRequest)
				return
			}
			wire.WriteReply(w, wire.Request{Format: wire.FormatOf(r.URL.Path)}, llm.Reply{Text: "Done."})
		})
		p, err := OpenAI(url+tc.path, "", "")
		require.NoError(t, err)
		reply, err := p.Reply(t.Context(), played, llm.Options{Model: tc.model, MaxTokens: 99, Schema: []byte("{}")})
		require.NoError(t, err, tc.refusal)
		assert.Equal(t, []any{"Done.", int32(2)}, []any{reply.Text, calls.Load()}, tc.refusal)
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	const reasoning = `{"encrypted_content":"e","id":"rs_1","summary":[],"type":"reasoning"},` +
		`{"arguments":"{}","call_id":"d","id":"fc_1","name":"read","type":"function_call"}`
	const parts = `[{"thinking":[{"text":"Hm.","type":"text"}],"type":"thinking"}]`
	for path, tc := range map[string]struct{ reply, want string }{
		"/responses": {`{"status":"completed","output":[` + reasoning + `]}`, reasoning},
		chatPath:     {`{"choices":[{"message":{"content":` + parts + `,"tool_calls":[{"id":"d","function":{"name":"read"}}]}}]}`, parts},
	} {
		var sent []byte
		url, _ := serve(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
			sent, _ = io.ReadAll(r.Body)
			fmt.Fprint(w, tc.reply)
		})
		p, err := OpenAI(url+path, "", "")
		require.NoError(t, err)
		reply, err := p.Reply(t.Context(), played, llm.Options{})
		require.NoError(t, err)
		_, err = p.Reply(t.Context(), llm.Conversation{Messages: []llm.Message{reply.Message()}}, llm.Options{})
		require.NoError(t, err)
		assert.Contains(t, string(sent), tc.want)
	}
}

func TestAResponseThatIsNotWholeSaysSo(t *testing.T) {
	for body, want := range map[string]string{
		`"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[]`:             "truncated",
		`"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]`: "refused",
		`"status":"cancelled","output":[]`:                                                   `the reason "cancelled"`,
		`"status":"failed","error":{"code":"invalid_prompt","message":"Broke."},"output":[]`: "Broke.",
	} {
		url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { fmt.Fprint(w, "{"+body+"}") })
		p, err := OpenAI(url+"/responses", "", "")
		require.NoError(t, err)
		reply, err := p.Reply(t.Context(), played, llm.Options{})
		assert.Contains(t, fmt.Sprint(reply.Stop, err), want)
	}
}

func TestWhatLaterCallsRepeatIsMarkedForTheCache(t *testing.T) {
	anthropic := &dialect{paths: map[wire.Format]string{wire.Messages: messagesPath}}
	question := llm.Conversation{Messages: played.Messages[:3]}
	firstTurn := llm.Conversation{Messages: question.Messages, Tools: played.Tools}
	for _, tc := range []struct {
		d     *dialect
		model string
		c     llm.Conversation
		marks int
	}{
		{anthropic, "m", question, 1}, {anthropic, "m", firstTurn, 3}, {anthropic, "m", played, 3},
		{new(dialect), "anthropic/m", question, 1}, {new(dialect), "anthropic/m", played, 2}, {new(dialect), "m", played, 0},
	} {
		_, body, err := tc.d.request(sendable(tc.c), llm.Options{Model: tc.model}).Encode()
		require.NoError(t, err)
		assert.Equal(t, tc.marks, strings.Count(string(body), "cache_control"), string(body))
		assert.Equal(t, 1, strings.Count(string(body), `"system"`), "many servers take only one system message")
	}
}

func TestTimeThatRunsOutOnARateLimitGivesTheRefusal(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, call int32) {
		if call == 2 {
			cancel()
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := post(ctx, t, url, key)
	assert.ErrorAs(t, err, new(*wire.StatusError))
	assert.NotErrorIs(t, err, context.Canceled)
}
