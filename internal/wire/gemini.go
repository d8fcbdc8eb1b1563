package wire

import (
	"strings"

	"github.com/skilltck/conformance/llm"
)

// gemini is Google's generateContent format.
type gemini struct{}

// geminiTarget reads a path such as /v1beta/models/NAME:streamGenerateContent.
func geminiTarget(path string) (model string, stream bool) {
	colon := strings.LastIndexByte(path, ':')
	return path[strings.LastIndexByte(path, '/')+1 : colon], path[colon:] == ":streamGenerateContent"
}

func (f gemini) readRequest(r *Request, body value) {
	choice, only := body.Get("toolConfig.functionCallingConfig"), ""
	if allowed := choice.Get("allowedFunctionNames").Array(); len(allowed) == 1 {
		only = allowed[0].Str
	}
	r.ToolChoice = readChoice(text(choice, "mode"), only)
	r.MaxTokens = number(body, "generationConfig.maxOutputTokens")
	r.Schema = schema(body, "generationConfig.responseJsonSchema")
	r.add(f.message(r, llm.System, body.Get("systemInstruction")))
	for _, content := range body.Get("contents").Array() {
		for _, result := range content.Get("parts.#.functionResponse").Array() {
			r.add(f.result(r, result))
		}
		author := llm.User
		if roleOf(content) == llm.Assistant {
			author = llm.Assistant
		}
		r.add(f.message(r, author, content))
	}
	for _, group := range body.Get("tools").Array() {
		if first(group, "googleSearch", "urlContext").Exists() {
			r.Lost = append(r.Lost, "Google's search of the web")
		}
		for _, function := range group.Get("functionDeclarations").Array() {
			r.addTool(function, "")
		}
	}
}

// message reads all the parts of some content but its results.
func (gemini) message(r *Request, role llm.Role, content value) llm.Message {
	m := llm.Message{Role: role}
	for _, part := range content.Get("parts").Array() {
		switch call, file := part.Get("functionCall"), part.Get("inlineData"); {
		case call.IsObject():
			m.Calls = append(m.Calls, llm.Call{ID: text(call, "id"), Name: text(call, "name"), Arguments: text(call, "args")})
		case file.IsObject():
			r.attach(&m, "file", "data:"+text(file, "mimeType")+";base64,"+text(file, "data"))
		case part.Get("fileData").IsObject():
			r.attach(&m, "file", "")
		case !part.Get("thought").Bool():
			m.Text = join(m.Text, text(part, "text"))
		}
	}
	return m
}

// result reads a function's response. The format lets it be any object, and suggests the keys output and error.
func (f gemini) result(r *Request, result value) llm.Message {
	m := f.message(r, llm.Result, result)
	m.CallID, m.Tool, m.Text = text(result, "id"), text(result, "name"), text(result, "response")
	fields := result.Get("response").Map()
	if len(fields) == 1 && (fields["output"].Exists() || fields["error"].Exists()) {
		m.Text, m.Failed = text(result, "response.output", "response.error"), fields["error"].Exists()
	}
	return m
}

var geminiStops = map[llm.Stop]string{
	llm.StopEnd: "STOP", llm.StopCalls: "STOP", llm.StopTruncated: "MAX_TOKENS", llm.StopRefused: "SAFETY",
}

func (gemini) reply(r Request, reply llm.Reply) object {
	parts := []object{}
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, call := range reply.Calls {
		function := object{"id": call.ID, "name": call.Name, "args": embedded(call.Arguments)}
		parts = append(parts, object{"functionCall": function})
	}
	u, content := reply.Usage, object{"role": "model", "parts": parts}
	return object{
		"responseId": newID(""), "modelVersion": r.Model,
		"candidates": []object{{"index": 0, "content": content, "finishReason": geminiStops[reply.Stop]}},
		"usageMetadata": object{
			"promptTokenCount": u.InputTokens, "cachedContentTokenCount": u.CachedTokens,
			"candidatesTokenCount": u.OutputTokens, "totalTokenCount": u.InputTokens + u.OutputTokens,
		},
	}
}

func (f gemini) events(r Request, reply llm.Reply) []string {
	return []string{event("", f.reply(r, reply))}
}
