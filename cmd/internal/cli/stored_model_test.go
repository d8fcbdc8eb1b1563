package cli

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
)

// storedModel is the scripted model that gave the replies in testdata/stored. It
// speaks Chat Completions and Messages, and shares no code with what it tests.
// A reply depends on the request alone. Do not change one: the keys of the
// judge's recordings depend on the answers.
func storedModel(w http.ResponseWriter, r *http.Request) {
	var request storedRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	text, call := request.reply()
	reply := chatReply(text, call)
	if strings.HasSuffix(r.URL.Path, "/messages") {
		reply = messagesReply(text, call)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // the caller may have hung up
}

type jsonObject = map[string]any

type storedRequest struct {
	System   storedText
	Messages []struct {
		Role    string
		Content storedText
	}
	Tools          []json.RawMessage
	ResponseFormat json.RawMessage `json:"response_format"`
	OutputConfig   json.RawMessage `json:"output_config"`
}

// storedText is content that comes as a string or as a list of blocks.
type storedText string

func (t *storedText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text storedText }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	for _, block := range blocks {
		*t += block.Text
	}
	return nil
}

type storedCall struct {
	tool  string
	input jsonObject
}

func (r storedRequest) reply() (string, *storedCall) {
	system, prompt, turns := string(r.System), "", 0
	for _, message := range r.Messages {
		switch message.Role {
		case "system":
			system += string(message.Content)
		case "user":
			prompt += string(message.Content)
		case "assistant":
			turns++
		}
	}
	if schema := string(r.ResponseFormat) + string(r.OutputConfig); schema != "" {
		return structuredReply(schema, prompt), nil
	}
	if len(r.Tools) > 0 {
		return agentTurn(strings.Contains(system, "Sows seeds"), prompt, turns)
	}
	if strings.Contains(system, "drill scatter") {
		return "Use drill scatter. It reads field.toml.", nil
	}
	return "Use a bucket. Throw them <anywhere> & wait…", nil
}

func agentTurn(hasSkill bool, prompt string, turn int) (string, *storedCall) {
	if !hasSkill || !strings.Contains(prompt, "beans") {
		return "Use a bucket.", nil
	}
	calls := []storedCall{
		{"skill", jsonObject{"name": "sower"}},
		{"read", jsonObject{"path": "field.toml"}},
		{"write", jsonObject{"path": "out/plan.txt", "content": "beans in row 3\n"}},
		{"bash", jsonObject{"command": "echo sown"}},
	}
	if !strings.Contains(prompt, "Plan") {
		calls = calls[:1]
	}
	if turn < len(calls) {
		return "", &calls[turn]
	}
	return "Use drill scatter. The beans go in row 3.", nil
}

func structuredReply(schema, prompt string) string {
	switch {
	case strings.Contains(schema, `"forbids"`):
		return `{"kind":"requires","words":""}`
	case strings.Contains(schema, `"should_trigger"`):
		return `{"items":[{"query":"Put in the peas","should_trigger":true,"near_miss_of":""},` +
			`{"query":"Soak the peas","should_trigger":false,"near_miss_of":"waterer"}]}`
	case strings.Contains(schema, `"claim"`):
		return `{"items":[{"claim":"throwing seeds","quote":"Throw them"}]}`
	case strings.Contains(schema, `"sentence"`):
		return perItemReply(prompt)
	}
	return checklistReply(prompt)
}

// The judge finds an item if the response has the item's code span. About
// field.toml it first gives a reply that must be rejected.
var (
	perItemPoint  = regexp.MustCompile("(?m)^Point: [^`\n]*`(.*?)`")
	perItemLine   = regexp.MustCompile(`(?m)^\[(\d+)\] (.*)$`)
	checklistItem = regexp.MustCompile("(?m)^(\\d+)\\. [^`\n]*`(.*?)`")
	gradedText    = regexp.MustCompile(`(?s)<response-\w+>\n(.*)\n</response-\w+>`)
)

func perItemReply(prompt string) string {
	wanted := perItemPoint.FindStringSubmatch(prompt)[1]
	if wanted == "field.toml" && !strings.Contains(prompt, "rejected") {
		return `{"sentence":99,"answer":"yes"}`
	}
	for _, line := range perItemLine.FindAllStringSubmatch(prompt, -1) {
		if strings.Contains(line[2], wanted) {
			return `{"sentence":` + line[1] + `,"answer":"yes"}`
		}
	}
	return `{"sentence":1,"answer":"no"}`
}

func checklistReply(prompt string) string {
	at := gradedText.FindStringSubmatchIndex(prompt)
	response, checklist := prompt[at[2]:at[3]], prompt[at[1]:]
	var entries []string
	for _, item := range checklistItem.FindAllStringSubmatch(checklist, -1) {
		entry := `"present":false,"quote":""`
		switch wanted := item[2]; {
		case wanted == "field.toml" && !strings.Contains(checklist, "rejected"):
			entry = `"present":true,"quote":"words that nobody said"`
		case strings.Contains(response, wanted):
			entry = `"present":true,"quote":"` + wanted + `"`
		}
		entries = append(entries, `{"id":`+item[1]+`,`+entry+`}`)
	}
	return `{"items":[` + strings.Join(entries, ",") + `]}`
}

func chatReply(text string, call *storedCall) jsonObject {
	message, stop := jsonObject{"role": "assistant", "content": text}, "stop"
	if call != nil {
		arguments, _ := json.Marshal(call.input) // strings always marshal
		function := jsonObject{"name": call.tool, "arguments": string(arguments)}
		message["tool_calls"] = []jsonObject{{"id": "call_" + call.tool, "type": "function", "function": function}}
		stop = "tool_calls"
	}
	return jsonObject{
		"object":  "chat.completion",
		"choices": []jsonObject{{"message": message, "finish_reason": stop}},
		"usage":   jsonObject{"prompt_tokens": 700, "completion_tokens": 9},
	}
}

func messagesReply(text string, call *storedCall) jsonObject {
	block, stop := jsonObject{"type": "text", "text": text}, "end_turn"
	if call != nil {
		block = jsonObject{"type": "tool_use", "id": "call_" + call.tool, "name": call.tool, "input": call.input}
		stop = "tool_use"
	}
	return jsonObject{
		"type": "message", "role": "assistant", "content": []jsonObject{block}, "stop_reason": stop,
		"usage": jsonObject{
			"input_tokens": 700, "output_tokens": 9, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 20,
		},
	}
}
