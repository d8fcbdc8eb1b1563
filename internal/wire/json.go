package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"strings"
)

// object is a JSON object that is being written.
type object = map[string]any

// marshal writes a value that is known to have a JSON form.
func marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// newID returns an ID that no other reply has. Agents merge replies that share one.
func newID(prefix string) string { return prefix + rand.Text() }

// join puts a line break between two texts, if neither is empty.
func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// content is text that arrives as a string or as a list of typed parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		*c = content(rawText(data))
		return nil
	}
	var parts []struct{ Type, Text, Refusal string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var texts []string
	for _, part := range parts {
		text := part.Text + part.Refusal
		if text == "" {
			text = note(part.Type)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	*c = content(strings.Join(texts, "\n"))
	return nil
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

// schema returns a tool's schema, or that of a tool without arguments.
func (t Tool) schema() any {
	if !json.Valid(t.Schema) {
		return object{"type": "object", "properties": object{}}
	}
	return t.Schema
}

// role reads the name that any format gives a role.
func role(name string) Role {
	switch name {
	case "system", "developer":
		return System
	case "assistant", "model":
		return Assistant
	case "tool", "function":
		return Result
	}
	return User
}

// isObject reports whether a value is a JSON object.
func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }
