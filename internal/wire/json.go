package wire

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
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

// content is text that arrives as a string, or as one or more typed parts.
type content []part

type part struct {
	Type, Text, Refusal string
	Thought             bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[':
		var parts []content
		err := json.Unmarshal(data, &parts)
		*c = slices.Concat(parts...)
		return err
	case '{':
		*c = make(content, 1)
		return json.Unmarshal(data, &(*c)[0])
	}
	*c = content{{Text: rawText(data)}}
	return nil
}

// sent reads the content of a request. Each part has a line of its own.
func (c content) sent() string {
	var texts []string
	for _, part := range c {
		if text := cmp.Or(part.Text+part.Refusal, note(part.Type)); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// said reads the content of a reply. Its parts may end in the middle of a word,
// and those of other kinds, such as reasoning, are not the answer.
func (c content) said() (text, refusal string) {
	var all strings.Builder
	for _, part := range c {
		if (part.Type == "" || part.Type == "text" || part.Type == "output_text") && !part.Thought {
			all.WriteString(part.Text)
		}
		refusal += part.Refusal
	}
	return all.String(), refusal
}

// note stands for a part that holds no text, such as an image.
func note(kind string) string {
	if kind == "" || strings.HasSuffix(kind, "text") || strings.HasSuffix(kind, "thinking") {
		return ""
	}
	return "[" + kind + "]"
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
	if strings.HasPrefix(arguments, "{") && json.Valid([]byte(arguments)) {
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
