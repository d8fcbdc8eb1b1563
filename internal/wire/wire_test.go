package wire

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/llm"
)

// sendable are the formats that have a client.
var sendable = []Format{Messages, Responses, Chat}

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

func someMedia(t *rapid.T) []llm.Media {
	file := rapid.Custom(func(t *rapid.T) llm.Media {
		kind := rapid.SampledFrom([]string{"image/png", "image/jpeg", "application/pdf"}).Draw(t, "type")
		return llm.Media{Type: kind, Data: rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "data")}
	})
	return append([]llm.Media(nil), rapid.SliceOfN(file, 0, 2).Draw(t, "media")...)
}

// asChatHasIt moves the files of results to a message that follows them, which is the only place that Chat has.
func asChatHasIt(messages []llm.Message) (moved []llm.Message) {
	var files []llm.Media
	for i, m := range messages {
		if m.Role == llm.Result {
			files, m.Media = append(files, m.Media...), nil
		}
		moved = append(moved, m)
		if files != nil && (i == len(messages)-1 || messages[i+1].Role != llm.Result) {
			moved, files = append(moved, llm.Message{Role: llm.User, Media: files}), nil
		}
	}
	return moved
}

func TestAConversationSurvivesEachPairOfFormatsAndTheWayBack(t *testing.T) {
	for from := range codecs {
		for to := range codecs {
			rapid.Check(t, func(t *rapid.T) {
				pair := []Format{from, to}
				want := Request{Format: from, Options: llm.Options{Model: "m-1.5"}, Stream: rapid.Bool().Draw(t, "stream")}
				if !slices.Contains(pair, Gemini) { // no provider is sent these in that format
					want.MaxTokens, want.Schema = 100, json.RawMessage(`{"type":"object"}`)
					want.ToolChoice = rapid.SampledFrom([]string{"", "read", llm.AnyTool, llm.NoTool}).Draw(t, "choice")
				}
				want.Tools = []llm.Tool{{Name: "read", Description: someText.Draw(t, "tool"), Schema: json.RawMessage(`{"type":"object"}`)}}
				want.Messages = []llm.Message{{Role: llm.System, Text: someText.Draw(t, "system")}}
				marksFailures := !slices.Contains(pair, Chat) && !slices.Contains(pair, Responses)
				for turn := range rapid.IntRange(0, 3).Draw(t, "turns") {
					reply := someReply(t, turn)
					want.Messages = append(want.Messages, llm.Message{Role: llm.User, Text: someText.Draw(t, "user"), Media: someMedia(t)}, reply.Message())
					for _, call := range reply.Calls {
						want.Messages = append(want.Messages, llm.Message{
							Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: someText.Draw(t, "result"),
							Media: someMedia(t), Failed: rapid.Bool().Draw(t, "failed") && marksFailures,
						})
					}
				}
				got, cache := want, rapid.Bool().Draw(t, "cache")
				for _, format := range []Format{from, to, from} {
					got.Format, got.Cache = format, cache
					path, body, err := got.Encode()
					if format == Gemini {
						path, body = asGeminiCLI(got)
					} else {
						require.NoError(t, err)
					}
					got, err = ReadRequest(path, body)
					require.NoError(t, err)
				}
				if slices.Contains(pair, Chat) {
					want.Messages = asChatHasIt(want.Messages)
				}
				if slices.Contains(pair, Gemini) {
					got.MaxTokens = 0 // Messages cannot do without
				}
				assert.Equal(t, want, got)
			})
		}
	}
}

func TestAFileThatAFormatLacksIsAnError(t *testing.T) {
	song := llm.Conversation{Messages: []llm.Message{{Role: llm.User, Media: []llm.Media{{Type: "audio/mpeg"}}}}}
	_, _, err := Request{Format: Messages, Conversation: song}.Encode()
	assert.ErrorContains(t, err, `"audio/mpeg" cannot be sent in the messages format`)
}

func TestAStreamThatBreaksOffGivesItsWholeCalls(t *testing.T) {
	reply := llm.Reply{Calls: []llm.Call{{ID: "c", Name: "run", Arguments: `{"a":1}`}, {ID: "d", Name: "run", Arguments: `{"b":`}}}
	for _, format := range sendable {
		events := codecs[format].events(Request{}, reply)
		part := []byte(strings.Join(events[:len(events)-2], ""))
		for _, end := range []string{"", `data: {"type":"resp`, `data: {"error":"Busy"}`} {
			got, err := ReadReply(format, append(slices.Clone(part), end...))
			assert.Error(t, err)
			assert.Equal(t, reply.Calls[:1], got.Calls, "%s %s", format, end)
		}
	}
}

func TestAReplySurvivesEachFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := Request{Format: rapid.SampledFrom(sendable).Draw(t, "format"), Stream: rapid.Bool().Draw(t, "stream")}
		want := someReply(t, 0)
		want.Stop, want.Usage = rapid.SampledFrom([]llm.Stop{"", llm.StopTruncated, llm.StopRefused}).Draw(t, "stop"), llm.Usage{InputTokens: 7, OutputTokens: 3, CachedTokens: 4}
		w := httptest.NewRecorder()
		WriteReply(w, r, want)
		got, err := ReadReply(r.Format, w.Body.Bytes())
		require.NoError(t, err)
		want.Stop = StopOf(want)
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
			Request{Format: Messages, Options: llm.Options{ToolChoice: "run"}, Lost: []string{"image"}, Conversation: llm.Conversation{Messages: []llm.Message{
				{Role: llm.System, Text: "A\nB"}, {Role: llm.User, Text: "Hi"}, call, result("Out\n[image]"), {Role: llm.User, Text: "Body"}}}}},
		{"/openai/chat/completions", `{"tool_choice":"auto","messages":[{"role":"developer","content":[{"type":"text","text":"A"}]},
			{"role":"assistant","content":null,"tool_calls":[{"id":"c","function":{"name":"run","arguments":{"a":1}}}]},
			{"role":"tool","tool_call_id":"c","content":"Out"}]}`,
			Request{Format: Chat, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.System, Text: "A"}, call, result("Out")}}}},
		{"/responses", `{"instructions":"A","input":[
			{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"n","tools":[{"type":"custom","name":"run"}]},{"type":"web_search"}]},
			{"type":"reasoning","content":null},{"type":"custom_tool_call","call_id":"c","name":"run","input":"{\"a\":1}"},
			{"type":"custom_tool_call_output","call_id":"c","output":[{"type":"input_text","text":"Out"}]}]}`,
			Request{Format: Responses, Kinds: map[string]string{"web_search": "web_search"}, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.System, Text: "A"}, call, result("Out")},
				Tools: []llm.Tool{{Name: "run", Freeform: true, Namespace: "n"}, {Name: "web_search"}}}}},
		{"/v1/responses", `{"input":"Hi","tool_choice":{"type":"function","name":"run"}}`,
			Request{Format: Responses, Options: llm.Options{ToolChoice: "run"}, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: "Hi"}}}}},
		{"/v1beta/models/g-2.5:streamGenerateContent", `{"contents":[{"role":"user","parts":[{"fileData":{}}]},
			{"role":"model","parts":[{"text":"Hm","thought":true},{"functionCall":{"id":"c","name":"run","args":{"a":1}}}]},
			{"role":"user","parts":[{"functionResponse":{"id":"c","name":"run","response":{"rows":2}}}]}]}`,
			Request{Format: Gemini, Options: llm.Options{Model: "g-2.5"}, Stream: true, Lost: []string{"file"}, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.User, Text: "[file]"}, call, result(`{"rows":2}`)}}}},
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
	want := llm.Reply{Text: "Sow.", Calls: []llm.Call{{ID: "c", Name: "run", Arguments: `{"a":1}`}, {ID: "d", Name: "rest", Arguments: `{}`}}, Stop: llm.StopCalls, Usage: llm.Usage{InputTokens: 12, OutputTokens: 5, CachedTokens: 10}}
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
			`{"choices":[],"usage":{"prompt_tokens":12,"prompt_tokens_details":{"cached_tokens":10},"completion_tokens":5}}`),
		Responses: sse(`{"type":"response.created","response":{"error":null,"incomplete_details":null}}`,
			`{"type":"response.output_item.done","item":{"type":"reasoning","summary":[]}}`,
			`{"type":"response.output_item.done","item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Sow."}]}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c","name":"run","arguments":"{\"a\":1}"}}`,
			`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"d","name":"rest","arguments":"{}"}}`,
			`{"type":"response.completed","response":{"output":[],"usage":{"input_tokens":12,"input_tokens_details":{"cached_tokens":10},"output_tokens":5}}}`),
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
			assert.EqualError(t, err, "the model's server answered 200 OK with an error: Busy")
		}
	}
}

func TestWhatIsNoRequestOrReplyIsRefused(t *testing.T) {
	for _, format := range sendable {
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
	_, _, err = Request{Format: Gemini}.Encode()
	assert.ErrorContains(t, err, `cannot be sent in the format "gemini"`)
	_, err = ReadReply(Chat, sse(`{"choices":[{"delta":{"content":"A"}}]}`, `{"cho`, `[DONE]`))
	assert.ErrorContains(t, err, "not in the chat format", "a piece of the reply is missing")
}

func TestAFreeformToolIsCalledInItsOwnForm(t *testing.T) {
	w := httptest.NewRecorder()
	r := Request{Format: Responses, Stream: true, Conversation: llm.Conversation{Tools: []llm.Tool{{Name: "exec", Freeform: true, Namespace: "n"}}}}
	WriteReply(w, r, llm.Reply{Calls: []llm.Call{{ID: "c", Name: "exec", Arguments: "1 + 1"}}})
	assert.Contains(t, w.Body.String(), `"input":"1 + 1","name":"exec","namespace":"n","status":"completed","type":"custom_tool_call"`)
}

func TestARefusalHasItsStatusAndMessage(t *testing.T) {
	w := httptest.NewRecorder()
	WriteError(w, &StatusError{Status: http.StatusServiceUnavailable, Message: "Busy"})
	assert.Equal(t, []any{http.StatusServiceUnavailable, "Busy"}, []any{w.Code, ReadError(w.Code, w.Body.Bytes()).Message})
}

func FuzzRead(f *testing.F) {
	for _, format := range sendable {
		r := Request{Format: format, Stream: true, Conversation: llm.Conversation{Messages: []llm.Message{{Role: llm.Assistant, Calls: []llm.Call{llm.NewCall("a", nil)}}, {Role: llm.Result}}}}
		_, body, _ := r.Encode()
		f.Add(body)
		f.Add([]byte(strings.Join(codecs[format].events(r, llm.Reply{Text: "a", Calls: r.Messages[0].Calls}), "")))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, format := range sendable {
			if reply, err := ReadReply(format, body); err == nil {
				assert.NotEmpty(t, reply.Stop)
			}
		}
		for _, path := range []string{"/messages", "/responses", "/chat/completions", "/m:generateContent"} {
			r, _ := ReadRequest(path, body)
			for _, r.Format = range sendable {
				_, again, err := r.Encode()
				assert.True(t, err != nil || json.Valid(again))
			}
		}
	})
}

func FuzzReadError(f *testing.F) {
	f.Add(200, `[{"error":{"code":429,"details":[{"retryDelay":"1s"}]}}]`)
	f.Add(400, "data: {\"error\":\"x\"}\n")
	f.Fuzz(func(t *testing.T, status int, body string) {
		require.True(t, ReadError(status, []byte(body)) != nil || status/100 == 2, "a refusal is never taken for a reply")
	})
}

func TestStreamedReasoningGoesBackWithItsTurn(t *testing.T) {
	reply, err := ReadReply(Chat, sse(`{"choices":[{"delta":{"reasoning_content":"H"}}]}`,
		`{"choices":[{"delta":{"reasoning_content":"m.","tool_calls":[{"id":"c"},{"id":"d","extra_content":"signed"}]}}]}`, `[DONE]`))
	require.NoError(t, err)
	_, body, err := Request{Format: Chat, Conversation: llm.Conversation{Messages: []llm.Message{reply.Message()}}}.Encode()
	require.NoError(t, err)
	assert.JSONEq(t, `["Hm.","signed"]`, parse(body).Get("messages.0.[reasoning_content,tool_calls.1.extra_content]").Raw)
}
