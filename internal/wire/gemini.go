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
	Parts []struct {
		Text                           string
		Thought                        bool
		InlineData, FileData           json.RawMessage
		FunctionCall, FunctionResponse *struct {
			ID, Name       string
			Args, Response json.RawMessage
		}
	}
}

// split returns the results among the parts, and the rest as one message.
func (c geminiContent) split(r llm.Role) (results []llm.Message, rest llm.Message) {
	rest.Role = r
	for _, part := range c.Parts {
		switch call, result := part.FunctionCall, part.FunctionResponse; {
		case call != nil:
			rest.Calls = append(rest.Calls, llm.Call{ID: call.ID, Name: call.Name, Arguments: rawText(call.Args)})
		case result != nil:
			text, failed := geminiResult(result.Response)
			results = append(results, llm.Message{Role: llm.Result, CallID: result.ID, Tool: result.Name, Text: text, Failed: failed})
		case part.InlineData != nil || part.FileData != nil:
			rest.Text = join(rest.Text, note("file"))
		case !part.Thought:
			rest.Text = join(rest.Text, part.Text)
		}
	}
	return results, rest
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
		}
		ToolConfig struct {
			FunctionCallingConfig struct{ AllowedFunctionNames []string }
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{Forced: len(in.ToolConfig.FunctionCallingConfig.AllowedFunctionNames) == 1}
	_, system := in.SystemInstruction.split(llm.System)
	r.add(system)
	for _, c := range in.Contents {
		author := llm.User
		if c.Role == "model" {
			author = llm.Assistant
		}
		results, rest := c.split(author)
		for _, result := range results {
			r.add(result)
		}
		r.add(rest)
	}
	for _, group := range in.Tools {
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
	switch {
	case m.Role == llm.Result:
		key := "output"
		if m.Failed {
			key = "error"
		}
		parts = append(parts, object{"functionResponse": object{"id": m.CallID, "name": m.Tool, "response": object{key: m.Text}}})
	case m.Text != "":
		parts = append(parts, object{"text": m.Text})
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
		"candidates":    []object{{"index": 0, "content": f.content(reply.Message()), "finishReason": geminiStops[stopOf(reply)]}},
		"usageMetadata": object{"promptTokenCount": u.InputTokens, "candidatesTokenCount": u.OutputTokens, "totalTokenCount": u.InputTokens + u.OutputTokens},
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
			UsageMetadata  *struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount int }
		}
		if err := json.Unmarshal(data, &chunk); err != nil {
			return Response{}, err
		}
		if u := chunk.UsageMetadata; u != nil {
			reply.Usage = llm.Usage{InputTokens: u.PromptTokenCount, OutputTokens: u.CandidatesTokenCount + u.ThoughtsTokenCount}
		}
		if chunk.PromptFeedback.BlockReason != "" {
			reply.Reason = "safety"
		}
		if len(chunk.Candidates) == 0 {
			continue
		}
		_, turn := chunk.Candidates[0].Content.split(llm.Assistant)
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
