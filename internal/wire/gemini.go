package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/llm"
)

// gemini is Google's generateContent format.
type gemini struct{}

// geminiTarget reads a path such as /v1beta/models/NAME:streamGenerateContent.
func geminiTarget(path string) (model string, stream bool) {
	colon := strings.LastIndexByte(path, ':')
	return path[strings.LastIndexByte(path, '/')+1 : colon], path[colon:] == ":streamGenerateContent"
}

type geminiContent struct {
	Role  string
	Parts []geminiPart
}

type geminiPart struct {
	Text                           string
	Thought                        bool
	InlineData, FileData           *struct{ MimeType, Data string }
	FunctionCall, FunctionResponse *struct {
		ID, Name       string
		Args, Response json.RawMessage
		Parts          []geminiPart
	}
}

// readGemini adds the results among the parts to the request, and returns the rest as one message.
func (r *Request) readGemini(role llm.Role, parts []geminiPart) llm.Message {
	m := llm.Message{Role: role}
	for _, part := range parts {
		switch call, result := part.FunctionCall, part.FunctionResponse; {
		case call != nil:
			m.Calls = append(m.Calls, llm.Call{ID: call.ID, Name: call.Name, Arguments: rawText(call.Args)})
		case result != nil:
			read := r.readGemini(llm.Result, result.Parts)
			read.CallID, read.Tool = result.ID, result.Name
			read.Text, read.Failed = geminiResult(result.Response)
			r.add(read)
		case part.InlineData != nil:
			r.attach(&m, "file", "data:"+part.InlineData.MimeType+";base64,"+part.InlineData.Data)
		case part.FileData != nil:
			r.attach(&m, "file", "")
		case !part.Thought:
			m.Text = join(m.Text, part.Text)
		}
	}
	return m
}

// geminiResult reads a function's response. The format lets it be any object,
// and suggests the keys output and error.
func geminiResult(response json.RawMessage) (text string, failed bool) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(response, &fields) == nil && len(fields) == 1 {
		if output, ok := fields["output"]; ok {
			return rawText(output), false
		}
		if fault, ok := fields["error"]; ok {
			return rawText(fault), true
		}
	}
	return rawText(response), false
}

func (gemini) readRequest(body []byte) (Request, error) {
	var in struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct {
			FunctionDeclarations []struct {
				Name, Description                string
				Parameters, ParametersJSONSchema json.RawMessage
			}
			GoogleSearch, URLContext json.RawMessage
		}
		ToolConfig struct {
			FunctionCallingConfig struct {
				Mode                 string
				AllowedFunctionNames []string
			}
		}
		GenerationConfig struct {
			MaxOutputTokens    int
			ResponseJSONSchema json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	var r Request
	choice, only := in.ToolConfig.FunctionCallingConfig, ""
	if len(choice.AllowedFunctionNames) == 1 {
		only = choice.AllowedFunctionNames[0]
	}
	r.ToolChoice = readChoice(choice.Mode, only)
	r.MaxTokens, r.Schema = in.GenerationConfig.MaxOutputTokens, in.GenerationConfig.ResponseJSONSchema
	r.add(r.readGemini(llm.System, in.SystemInstruction.Parts))
	for _, c := range in.Contents {
		author := llm.User
		if c.Role == "model" {
			author = llm.Assistant
		}
		r.add(r.readGemini(author, c.Parts))
	}
	for _, group := range in.Tools {
		if group.GoogleSearch != nil || group.URLContext != nil {
			r.Lost = append(r.Lost, "Google's search of the web")
		}
		for _, f := range group.FunctionDeclarations {
			tool := llm.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters}
			if isObject(f.ParametersJSONSchema) {
				tool.Schema = f.ParametersJSONSchema
			}
			r.Tools = append(r.Tools, tool)
		}
	}
	return r, nil
}

func (f gemini) request(r Request) (string, object) {
	system, contents, functions := "", []object{}, []object{}
	for _, m := range r.Messages {
		if m.Role == llm.System {
			system = join(system, m.Text)
		} else {
			contents = append(contents, f.content(m))
		}
	}
	for _, t := range r.Tools {
		functions = append(functions, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": Schema(t)})
	}
	method := ":generateContent"
	if r.Stream {
		method = ":streamGenerateContent?alt=sse"
	}
	return "/v1beta/models/" + r.Model + method, object{
		"systemInstruction": f.content(llm.Message{Text: system}), "contents": contents,
		"tools": []object{{"functionDeclarations": functions}},
	}
}

func (gemini) content(m llm.Message) object {
	author, parts := "user", []object{}
	if m.Role == llm.Assistant {
		author = "model"
	}
	if m.Text != "" && m.Role != llm.Result {
		parts = append(parts, object{"text": m.Text})
	}
	for _, file := range m.Media {
		parts = append(parts, object{"inlineData": object{"mimeType": file.Type, "data": file.Data}})
	}
	if m.Role == llm.Result {
		key := "output"
		if m.Failed {
			key = "error"
		}
		result := object{"id": m.CallID, "name": m.Tool, "response": object{key: m.Text}, "parts": parts}
		parts = []object{{"functionResponse": result}}
	}
	for _, call := range m.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": embedded(call.Arguments)}})
	}
	return object{"role": author, "parts": parts}
}

var geminiStops = map[llm.Stop]string{llm.StopEnd: "STOP", llm.StopCalls: "STOP", llm.StopTruncated: "MAX_TOKENS", llm.StopRefused: "SAFETY"}

func (f gemini) reply(r Request, reply llm.Reply) object {
	u := reply.Usage
	return object{
		"responseId": newID(""), "modelVersion": r.Model,
		"candidates": []object{{"index": 0, "content": f.content(reply.Message()), "finishReason": geminiStops[stopOf(reply)]}},
		"usageMetadata": object{
			"promptTokenCount": u.InputTokens, "cachedContentTokenCount": u.CachedTokens,
			"candidatesTokenCount": u.OutputTokens, "totalTokenCount": u.InputTokens + u.OutputTokens,
		},
	}
}

func (f gemini) events(r Request, reply llm.Reply) []event {
	return []event{{data: rawjson.Of(f.reply(r, reply))}}
}

func (f gemini) readReply(body []byte) (Response, error) { return f.readEvents([][]byte{body}) }

func (gemini) readEvents(events [][]byte) (Response, error) {
	var reply Response
	var text strings.Builder
	for _, data := range events {
		var chunk struct {
			Candidates []struct {
				Content      geminiContent
				FinishReason Reason
			}
			PromptFeedback struct{ BlockReason string }
			UsageMetadata  *struct {
				PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int
			}
		}
		if err := json.Unmarshal(data, &chunk); err != nil {
			return Response{}, err
		}
		if u := chunk.UsageMetadata; u != nil {
			reply.Usage = llm.Usage{InputTokens: u.PromptTokenCount, OutputTokens: u.CandidatesTokenCount + u.ThoughtsTokenCount}
			reply.Usage.CachedTokens = u.CachedContentTokenCount
		}
		if chunk.PromptFeedback.BlockReason != "" {
			reply.Reason = "safety"
		}
		if len(chunk.Candidates) == 0 {
			continue
		}
		turn := new(Request).readGemini(llm.Assistant, chunk.Candidates[0].Content.Parts)
		text.WriteString(turn.Text)
		reply.Calls = append(reply.Calls, turn.Calls...)
		reply.Reason = cmp.Or(chunk.Candidates[0].FinishReason, reply.Reason)
	}
	if reply.Reason == "" {
		return Response{}, errUnfinished
	}
	reply.Stop = llm.StopRefused // any reason of Gemini's that is not known names a filter
	reply.Text = text.String()
	return reply, nil
}
