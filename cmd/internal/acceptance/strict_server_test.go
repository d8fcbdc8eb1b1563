//go:build acceptance && linux

package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// strictServer serves a model at one path, and refuses what the real services of
// that format are documented to refuse. It reads requests without package wire.
// It signs the reasoning of each turn with calls, and demands that back.
type strictServer struct {
	path  string
	model llm.Provider

	mu      sync.Mutex
	signed  map[string]bool // the IDs of the calls that led a signed turn
	Refused []string
}

// tree is a JSON value. A path that it lacks gives nil.
type tree struct{ v any }

func (n tree) at(keys ...string) tree {
	for _, key := range keys {
		fields, _ := n.v.(map[string]any)
		n = tree{fields[key]}
	}
	return n
}

func (n tree) text(keys ...string) string {
	text, _ := n.at(keys...).v.(string)
	return text
}

func (n tree) list(keys ...string) (all []tree) {
	values, _ := n.at(keys...).v.([]any)
	for _, value := range values {
		all = append(all, tree{value})
	}
	return all
}

func (s *strictServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != s.path {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	var request tree
	_ = json.Unmarshal(body, &request.v)
	s.mu.Lock()
	defer s.mu.Unlock()
	var faults []string
	demand := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	demand(strings.Contains(r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), providerKey), "no key")
	switch s.path {
	case "/v1/messages":
		demand(r.Header.Get("Anthropic-Version") != "", "anthropic-version: header is required")
		demand(bytes.Count(body, []byte(`"cache_control":`)) <= 4, "A maximum of 4 blocks with cache_control may be provided")
		s.checkMessages(request, demand)
	case "/v1/responses":
		s.checkResponses(request, demand)
	default:
		s.checkChat(request, demand)
	}
	if len(faults) > 0 {
		s.Refused = append(s.Refused, faults[0])
		wire.WriteError(w, &wire.StatusError{Status: http.StatusBadRequest, Message: faults[0]})
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	whole := httptest.NewRecorder()
	gateway.Serve(s.model).ServeHTTP(whole, r)
	w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
	_, _ = w.Write(s.sign(whole.Body.Bytes(), request.at("stream").v == true))
}

var (
	firstCall = regexp.MustCompile(`"(?:id|call_id)":"(c\d{8})"`)
	toolNames = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	nineChars = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

func (s *strictServer) sign(reply []byte, streamed bool) []byte {
	found := firstCall.FindSubmatch(reply)
	if found == nil || streamed && s.path != "/v1/chat/completions" {
		return reply
	}
	id := string(found[1])
	s.signed[id] = true
	before, added := `"tool_calls":[{`, `"extra_content":{"google":{"thought_signature":"sig-`+id+`"}},`
	switch s.path {
	case "/v1/messages":
		before, added = `"content":[`, `{"type":"thinking","thinking":"Hm.","signature":"sig-`+id+`"},`
	case "/v1/responses":
		before, added = `"output":[`, `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sig-`+id+`"},`
	}
	return bytes.Replace(reply, []byte(before), []byte(before+added), 1)
}

type demander = func(ok bool, format string, args ...any)

func checkTool(name string, schema tree, names map[string]bool, demand demander) {
	demand(toolNames.MatchString(name) && !names[name], "the tool name %q is invalid or repeated", name)
	demand(schema.text("type") == "object", "the schema of %s must be of type object", name)
	names[name] = true
}

// checkChat has the rules of OpenAI, with Mistral's IDs and Gemini's signatures.
func (s *strictServer) checkChat(request tree, demand demander) {
	names := map[string]bool{}
	for _, tool := range request.list("tools") {
		demand(tool.text("type") == "function", "tools must be functions")
		checkTool(tool.text("function", "name"), tool.at("function", "parameters"), names, demand)
	}
	demand(len(names) > 0 || request.at("tool_choice").v == nil, "'tool_choice' is only allowed when 'tools' are specified")
	var open []string
	for i, m := range request.list("messages") {
		role := m.text("role")
		demand(role != "system" || i == 0, "System message must be at the beginning")
		demand(role == "tool" || len(open) == 0, "'tool_calls' must be followed by tool messages")
		demand(role != "tool" || slices.Contains(open, m.text("tool_call_id")), "a tool message must answer a call")
		open = slices.DeleteFunc(open, func(id string) bool { return id == m.text("tool_call_id") })
		for _, part := range m.list("content") {
			demand(part.text("type") == "text" || role == "user", "Image URLs are only allowed for messages with role 'user'")
		}
		for j, call := range m.list("tool_calls") {
			open = append(open, call.text("id"))
			demand(nineChars.MatchString(call.text("id")), "Tool call id was %s but must have a length of 9", call.text("id"))
			demand(json.Valid([]byte(call.text("function", "arguments"))), "arguments must be JSON")
			signature := call.text("extra_content", "google", "thought_signature")
			demand(j > 0 || signature != "", "Function call is missing a thought_signature in functionCall parts")
			demand(j > 0 || signature == "" || strings.HasPrefix(signature, "sig-"), "the model's own signature was lost")
		}
	}
	demand(len(open) == 0, "'tool_calls' must be followed by tool messages")
}

func (s *strictServer) checkResponses(request tree, demand demander) {
	for _, key := range []string{"messages", "max_tokens", "response_format", "temperature"} {
		demand(request.at(key).v == nil, "Unsupported parameter: '%s'", key)
	}
	names := map[string]bool{}
	for _, tool := range request.list("tools") {
		if tool.text("type") == "function" {
			checkTool(tool.text("name"), tool.at("parameters"), names, demand)
			demand(tool.at("strict").v != nil, "the schema of %s would be made strict", tool.text("name"))
		}
	}
	open, reasoning := map[string]bool{}, ""
	for _, item := range request.list("input") {
		id := item.text("call_id")
		switch kind := item.text("type"); {
		case kind == "reasoning":
			reasoning = item.text("encrypted_content")
			demand(reasoning != "", "Items are not persisted when store is set to false")
		case strings.HasSuffix(kind, "_call"):
			open[id] = true
			demand(len(id) <= 64 && id != "", "invalid call_id")
			demand(!s.signed[id] || reasoning == "sig-"+id, "a call was provided without its required 'reasoning' item")
		case strings.HasSuffix(kind, "_output"):
			demand(open[id], "No tool call found for function call output with call_id %s", id)
			delete(open, id)
		}
		for _, part := range slices.Concat(item.list("content"), item.list("output")) {
			demand(strings.HasPrefix(part.text("type"), "input_") != (item.text("role") == "assistant"), "Invalid value: '%s'", part.text("type"))
		}
	}
	demand(len(open) == 0, "No tool output found for function call")
}

func (s *strictServer) checkMessages(request tree, demand demander) {
	demand(request.at("max_tokens").v != nil, "max_tokens: Field required")
	names := map[string]bool{}
	for _, tool := range request.list("tools") {
		checkTool(tool.text("name"), tool.at("input_schema"), names, demand)
	}
	open, used := map[string]bool{}, map[string]bool{}
	for _, m := range request.list("messages") {
		blocks := m.list("content")
		demand(len(blocks) > 0 || m.text("content") != "", "all messages must have non-empty content")
		for _, block := range blocks {
			switch id := block.text("id"); block.text("type") {
			case "tool_result":
				demand(open[block.text("tool_use_id")], "unexpected tool_use_id found in tool_result blocks")
				delete(open, block.text("tool_use_id"))
			case "tool_use":
				_, isObject := block.at("input").v.(map[string]any)
				demand(isObject && toolNames.MatchString(id) && !used[id], "tool_use needs an object, and a unique and valid id")
				demand(!s.signed[id] || blocks[0].text("signature") == "sig-"+id, "Expected thinking, but found tool_use")
				open[id], used[id] = true, true
			case "text":
				demand(strings.TrimSpace(block.text("text")) != "", "text content blocks must be non-empty")
				demand(len(open) == 0, "tool_use ids were found without tool_result blocks immediately after")
			}
		}
		demand(m.text("role") == "assistant" || len(open) == 0, "tool_use ids were found without tool_result blocks immediately after")
	}
}
