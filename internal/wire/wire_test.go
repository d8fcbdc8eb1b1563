package wire

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

var (
	someText      = rapid.StringMatching(`[a-z"\\<&é🌱]([a-z \n"\\<&é🌱\x{2028}]|data: |\[DONE\]|"error"){0,12}`)
	someArguments = rapid.SampledFrom([]string{`{"path":"a <b>"}`, `{}`, `{"path":`, `not JSON`, `[1]`, `{"error":"x"}`})
)

func someReply(t *rapid.T, turn int) llm.Reply {
	reply := llm.Reply{Text: someText.Draw(t, "text")}
	for range rapid.IntRange(0, 3).Draw(t, "calls") {
		reply.Calls = append(reply.Calls, llm.Call{Name: rapid.StringMatching(`[a-z]{1,5}`).Draw(t, "name"), Arguments: someArguments.Draw(t, "arguments")})
	}
	if len(reply.Calls) > 0 && rapid.Bool().Draw(t, "silent") {
		reply.Text = ""
	}
	return WithIDs(reply, turn)
}

func TestAConversationSurvivesEachFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Request{Format: rapid.SampledFrom(Formats).Draw(t, "format"), Options: llm.Options{Model: "m-1.5"}, Stream: rapid.Bool().Draw(t, "stream")}
		want.Tools = []llm.Tool{{Name: "read", Description: someText.Draw(t, "tool"), Schema: json.RawMessage(`{"type":"object"}`)}}
		want.Messages = []llm.Message{{Role: llm.System, Text: someText.Draw(t, "system")}}
		for turn := range rapid.IntRange(0, 3).Draw(t, "turns") {
			reply := someReply(t, turn)
			want.Messages = append(want.Messages, llm.Message{Role: llm.User, Text: someText.Draw(t, "user")}, reply.Message())
			for _, call := range reply.Calls {
				failed := rapid.Bool().Draw(t, "failed") && (want.Format == Messages || want.Format == Gemini)
				want.Messages = append(want.Messages, llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: someText.Draw(t, "result"), Failed: failed})
			}
		}
		if want.Format == Messages {
			want.MaxTokens = 100 // it cannot do without
		}
		path, body, err := want.Encode()
		require.NoError(t, err)
		path, _, _ = strings.Cut(path, "?")
		got, err := ReadRequest(path, body)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestAReplySurvivesEachFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := Request{Format: rapid.SampledFrom(Formats).Draw(t, "format"), Stream: rapid.Bool().Draw(t, "stream")}
		want := someReply(t, 0)
		want.Stop, want.Usage = rapid.SampledFrom([]llm.Stop{"", llm.StopTruncated, llm.StopRefused}).Draw(t, "stop"), llm.Usage{InputTokens: 7, OutputTokens: 3}
		w := httptest.NewRecorder()
		require.NoError(t, WriteReply(w, r, want))
		got, err := ReadReply(r.Format, w.Body.Bytes())
		require.NoError(t, err)
		want.Stop = stopOf(want)
		assert.Equal(t, want, got.Reply)

		_, err = ReadReply(r.Format, w.Body.Bytes()[:w.Body.Len()/4])
		assert.Error(t, err, "a reply that breaks off is no reply")
	})
}

// The requests and streams below have the shapes that the providers document,
// in the places where those differ from what this package writes.
func TestRequestsAsAgentsWriteThem(t *testing.T) {
	call := llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "c", Name: "run", Arguments: `{"a":1}`}}}
	result := func(text string) llm.Message {
		return llm.Message{Role: llm.Result, CallID: "c", Tool: "run", Text: text}
	}
	for _, c := range []struct {
		path, body string
		want       Request
	}{
		{"/v1/messages", `{"system":[{"type":"text","text":"A"},{"type":"text","text":"B"}],"tool_choice":{"type":"tool","name":"run"},"messages":[
			{"role":"user","content":"Hi"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Hm"},{"type":"tool_use","id":"c","name":"run","input":{"a":1}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[{"type":"text","text":"Out"},{"type":"image"}]},{"type":"text","text":"Body"}]}]}`,
			Request{Format: Messages, Forced: true, Conversation: llm.Conversation{Messages: []llm.Message{
				{Role: llm.System, Text: "A\nB"}, {Role: llm.User, Text: "Hi"}, call, result("Out\n[image]"), {Role: llm.User, Text: "Body"}}}}},
		{"/openai/chat/completions", `{"tool_choice":"auto","messages":[{"role":"developer","content":[{"type":"text","text":"A"}]},
			{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"run","arguments":{"a":1}}}]},
			{"role":"tool","tool_call_id":"c","content":"Out"}]}`,
			Request{Format: Chat, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.System, Text: "A"}, call, result("Out")}}}},
		{"/responses", `{"instructions":"A","input":[
			{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"n","tools":[{"type":"custom","name":"run"}]},{"type":"web_search"}]},
			{"type":"reasoning","content":null},{"type":"custom_tool_call","call_id":"c","name":"run","input":"{\"a\":1}"},
			{"type":"custom_tool_call_output","call_id":"c","output":[{"type":"input_text","text":"Out"}]}]}`,
			Request{Format: Responses, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.System, Text: "A"}, call, result("Out")},
				Tools: []llm.Tool{{Name: "run", Freeform: true, Namespace: "n"}, {Name: "web_search"}}}}},
		{"/v1/responses", `{"input":"Hi","tool_choice":{"type":"function","name":"run"}}`,
			Request{Format: Responses, Forced: true, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: "Hi"}}}}},
		{"/v1beta/models/g-2.5:streamGenerateContent", `{"contents":[{"role":"user","parts":[{"inlineData":{}}]},
			{"role":"model","parts":[{"text":"Hm","thought":true},{"functionCall":{"id":"c","name":"run","args":{"a":1}}}]},
			{"role":"user","parts":[{"functionResponse":{"id":"c","name":"run","response":{"rows":2}}}]}]}`,
			Request{Format: Gemini, Options: llm.Options{Model: "g-2.5"}, Stream: true, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: "[file]"}, call, result(`{"rows":2}`)}}}},
	} {
		got, err := ReadRequest(c.path, []byte(c.body))
		require.NoError(t, err, c.path)
		assert.Equal(t, c.want, got, c.path)
	}
}

func sse(data ...string) []byte {
	return []byte(": ping\r\n\r\ndata: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n")
}

func TestStreamsAsProvidersWriteThem(t *testing.T) {
	want := llm.Reply{Text: "Sow.", Calls: []llm.Call{{ID: "c", Name: "run", Arguments: `{"a":1}`}, {ID: "d", Name: "rest", Arguments: `{}`}}, Stop: llm.StopCalls, Usage: llm.Usage{InputTokens: 12, OutputTokens: 5}}
	for format, stream := range map[Format][]byte{
		Messages: sse(`{"type":"message_start","message":{"usage":{"input_tokens":2,"cache_read_input_tokens":10,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hm"}}`, `{"type":"ping"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"text":"So"}}`, `{"type":"content_block_delta","index":1,"delta":{"text":"w."}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c","name":"run","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"partial_json":"{\"a\""}}`, `{"type":"content_block_delta","index":2,"delta":{"partial_json":":1}"}}`,
			`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"d","name":"rest","input":{}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":5}}`, `{"type":"message_stop"}`),
		Chat: sse(`{"choices":[{"delta":{"role":"assistant","content":"So"}}],"usage":null}`, `{"choices":[{"delta":{"content":"w."}}],"error":null}`,
			`{"choices":[{"delta":{"content":null,"tool_calls":[{"index":0,"id":"c","function":{"name":"run","arguments":"{\"a\""}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"d","function":{"name":"rest","arguments":"{}"}}]},"finish_reason":"stop"}]}`,
			`{"choices":[],"usage":{"prompt_tokens":12,"completion_tokens":5}}`),
		Responses: sse(`{"type":"response.created","response":{"error":null,"incomplete_details":null}}`,
			`{"type":"response.output_item.done","item":{"type":"reasoning","summary":[]}}`,
			`{"type":"response.output_item.done","item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Sow."}]}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c","name":"run","arguments":"{\"a\":1}"}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"d","name":"rest","arguments":"{}"}}`,
			`{"type":"response.completed","response":{"output":[],"usage":{"input_tokens":12,"output_tokens":5}}}`),
		Gemini: sse(`{"candidates":[{"content":{"parts":[{"text":"So"}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"w."},{"functionCall":{"id":"c","name":"run","args":{"a":1}}},{"functionCall":{"id":"d","name":"rest","args":{}}}]},"finishReason":"STOP"}]}`,
			`{"usageMetadata":{"promptTokenCount":12,"candidatesTokenCount":3,"thoughtsTokenCount":2}}`),
	} {
		got, err := ReadReply(format, stream)
		require.NoError(t, err, format)
		assert.Equal(t, want, got.Reply, format)
	}
}

func TestAnErrorInAReplyIsReported(t *testing.T) {
	for _, body := range []string{
		`{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`,
		`{"error":"Busy"}`,
		`{"type":"error","message":"Busy"}`,
		`{"type":"response.failed","response":{"error":{"message":"Busy"}}}`,
	} {
		for _, reply := range [][]byte{[]byte(body), sse(`{}`, body)} {
			_, err := ReadReply(Chat, reply)
			assert.Equal(t, &ReportedError{Message: "Busy", Body: []byte(body)}, err)
		}
	}
}

func TestWhatIsNoRequestOrReplyIsRefused(t *testing.T) {
	for _, format := range Formats {
		for _, body := range []string{``, `{}`, `<html>`, `data: {`} {
			_, err := ReadReply(format, []byte(body))
			assert.Error(t, err, "%s %q", format, body)
		}
		path, _, _ := Request{Format: format}.Encode()
		_, err := ReadRequest(path, []byte(`[`))
		assert.ErrorContains(t, err, fmt.Sprintf("not in the %s format", format))
	}
	_, err := ReadRequest("/v1/models", nil)
	assert.ErrorContains(t, err, "not the path of a call")
	_, _, err = Request{Format: "smoke"}.Encode()
	assert.ErrorContains(t, err, "use messages, responses, chat or gemini")
}

func TestAFreeformToolIsCalledInItsOwnForm(t *testing.T) {
	w := httptest.NewRecorder()
	r := Request{Format: Responses, Stream: true, Conversation: llm.Conversation{Tools: []llm.Tool{{Name: "exec", Freeform: true, Namespace: "n"}}}}
	require.NoError(t, WriteReply(w, r, llm.Reply{Calls: []llm.Call{{ID: "c", Name: "exec", Arguments: "1 + 1"}}}))
	assert.Contains(t, w.Body.String(), `"input":"1 + 1","name":"exec","namespace":"n","status":"completed","type":"custom_tool_call"`)
}

func TestARefusalHasItsStatusAndMessage(t *testing.T) {
	w := httptest.NewRecorder()
	WriteError(w, &StatusError{Status: http.StatusServiceUnavailable, Message: "Busy"})
	assert.Equal(t, []any{http.StatusServiceUnavailable, "Busy"}, []any{w.Code, ErrorMessage(w.Body.Bytes())})
}

func FuzzRead(f *testing.F) {
	for _, format := range Formats {
		r := Request{Format: format, Stream: true, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.Assistant, Calls: []llm.Call{llm.NewCall("a", nil)}}, {Role: llm.Result}}}}
		_, body, _ := r.Encode()
		f.Add(body)
		f.Add(stream(codecs[format].events(r, llm.Reply{Text: "a", Calls: r.Messages[0].Calls})))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for format, c := range codecs {
			if reply, err := ReadReply(format, body); err == nil {
				assert.NotEmpty(t, reply.Stop)
			}
			if r, err := c.readRequest(body); err == nil {
				_, again := c.request(r)
				assert.True(t, json.Valid(rawjson.Of(again)))
			}
		}
	})
}
