package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// object is a JSON object that is being written.
type object = map[string]any

// newID returns an ID that no other reply has. Agents merge replies that share one.
func newID(prefix string) string { return prefix + rand.Text() }

// join puts a line break between two texts, if neither is empty.
func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// rawText returns the content of a JSON string, and any other value as written.
func rawText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// embedded returns arguments for a format that holds them as a JSON value.
// Malformed ones travel as a string, which rawText reads back.
func embedded(arguments string) any {
	if strings.HasPrefix(strings.TrimSpace(arguments), "{") && json.Valid([]byte(arguments)) {
		return json.RawMessage(arguments)
	}
	return arguments
}

// Schema returns the schema of a tool's arguments, which services require even
// of a tool that has none.
func Schema(t llm.Tool) json.RawMessage {
	if !json.Valid(t.Schema) {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}

// role reads the name that any format gives a role.
func role(name string) llm.Role {
	switch name {
	case "system", "developer":
		return llm.System
	case "assistant", "model":
		return llm.Assistant
	case "tool", "function":
		return llm.Result
	}
	return llm.User
}

// isObject reports whether a value is a JSON object.
func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }

// with returns a copy of an object in which some fields are changed.
func with(original, changes object) object {
	out := maps.Clone(original)
	maps.Copy(out, changes)
	return out
}
