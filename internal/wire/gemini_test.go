package wire

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

func TestAllOfAGeminiRequestIsRead(t *testing.T) {
	got, err := ReadRequest("/v1beta/models/g:generateContent", []byte(`{
		"systemInstruction":{"role":"user","parts":[{"text":"A"},{"text":"B"}]},
		"generationConfig":{"maxOutputTokens":9,"responseJsonSchema":{"type":"object"}},
		"toolConfig":{"functionCallingConfig":{"mode":"ANY","allowedFunctionNames":["run"]}},
		"tools":[{"googleSearch":{}},
			{"functionDeclarations":[{"name":"run","description":"Runs.","parametersJsonSchema":{"b":1,"a":2}}]}],
		"contents":[{"role":"user","parts":[
			{"functionResponse":{"id":"c","name":"run","response":{"output":"Out"},
				"parts":[{"inlineData":{"mimeType":"image/png","data":"cG5n"}}]}},
			{"text":"Go on."},
			{"functionResponse":{"id":"d","name":"run","response":{"error":"No"}}}]}]}`))
	require.NoError(t, err)
	assert.Equal(t, Request{
		Format: Gemini, Lost: []string{"Google's search of the web"},
		Options: llm.Options{Model: "g", MaxTokens: 9, Schema: []byte(`{"type":"object"}`), ToolChoice: "run"},
		Conversation: llm.Conversation{
			Tools: []llm.Tool{{Name: "run", Description: "Runs.", Schema: []byte(`{"b":1,"a":2}`)}},
			Messages: []llm.Message{
				{Role: llm.System, Text: "A\nB"},
				{Role: llm.Result, CallID: "c", Tool: "run", Text: "Out", Media: []llm.Media{{Type: "image/png", Data: []byte("png")}}},
				{Role: llm.Result, CallID: "d", Tool: "run", Text: "No", Failed: true},
				{Role: llm.User, Text: "Go on."},
			},
		},
	}, got)
}

func TestAGeminiReplyIsWrittenWholeOrAsOneEvent(t *testing.T) {
	reply := llm.Reply{Text: "Sow.", Stop: llm.StopTruncated, Calls: []llm.Call{{ID: "c", Name: "run", Arguments: `{"a":1}`}}}
	reply.Usage = llm.Usage{InputTokens: 7, OutputTokens: 3, CachedTokens: 4}
	for _, stream := range []bool{false, true} {
		w := httptest.NewRecorder()
		WriteReply(w, Request{Format: Gemini, Stream: stream}, reply)
		data, isEvent := strings.CutPrefix(w.Body.String(), "data: ")
		assert.Equal(t, stream, isEvent)
		assert.JSONEq(t, `[[{"index":0,"finishReason":"MAX_TOKENS","content":{"role":"model",
			"parts":[{"text":"Sow."},{"functionCall":{"id":"c","name":"run","args":{"a":1}}}]}}],
			{"promptTokenCount":7,"cachedContentTokenCount":4,"candidatesTokenCount":3,"totalTokenCount":10}]`,
			parse([]byte(data)).Get("[candidates,usageMetadata]").Raw)
	}
}

// asGeminiCLI writes a request as that agent does. No provider is sent one, so the codec only reads it.
func asGeminiCLI(r Request) (path string, body []byte) {
	var contents, functions []object
	for _, m := range r.Messages {
		parts := []object{}
		for _, file := range m.Media {
			parts = append(parts, object{"inlineData": object{"mimeType": file.Type, "data": file.Data}})
		}
		if m.Role == llm.Result {
			response := object{map[bool]string{false: "output", true: "error"}[m.Failed]: m.Text}
			parts = []object{{"functionResponse": object{"id": m.CallID, "name": m.Tool, "response": response, "parts": parts}}}
		} else {
			parts = append(parts, object{"text": m.Text})
		}
		for _, call := range m.Calls {
			parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": embedded(call.Arguments)}})
		}
		contents = append(contents, object{"role": map[bool]string{false: "user", true: "model"}[m.Role == llm.Assistant], "parts": parts})
	}
	for _, t := range r.Tools {
		functions = append(functions, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": t.Schema})
	}
	method := map[bool]string{false: ":generateContent", true: ":streamGenerateContent"}[r.Stream]
	return "/v1beta/models/" + r.Model + method, rawjson.Of(object{
		"systemInstruction": contents[0], "contents": contents[1:], "tools": []object{{"functionDeclarations": functions}},
	})
}
