package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Shorten keeps the start and the end of a text that is over so many bytes. What
// it returns then shares no memory with the text.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := text[:most*3/4], text[len(text)-most/4:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail), "")
}

// JSON writes a value of strings and numbers on one line, with <, > and & as they are.
func JSON(value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // such a value cannot fail
	return bytes.TrimSpace(data.Bytes())
}
