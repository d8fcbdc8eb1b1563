package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/world"
)

// readHistory reads a transcript of Claude Code as earlier turns. Its tool calls
// become text, because another agent has other tools.
func readHistory(file string) (history []world.Exchange, err error) {
	text, err := textfile.ReadText(file, maxFileSize)
	if err != nil {
		return nil, textfile.Cause(err)
	}
	for i, line := range strings.Split(text, "\n") {
		var entry struct {
			IsSidechain bool
			Message     struct {
				Role    string
				Content content
			}
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil && strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("line %d is not an entry of a transcript: %w", i+1, err)
		}
		said, last := entry.Message.Content, len(history)-1
		byUser := entry.Message.Role == "user" && !said.isResult
		switch {
		case entry.IsSidechain || said.text == "":
		case byUser && (last < 0 || history[last].Agent != ""):
			history = append(history, world.Exchange{User: said.text})
		case byUser:
			history[last].User = paragraphs(history[last].User, said.text)
		case last >= 0:
			history[last].Agent = paragraphs(history[last].Agent, said.text)
		}
	}
	if len(history) == 0 {
		return nil, errors.New("it has no message of the user")
	}
	last := &history[len(history)-1]
	last.Agent = cmp.Or(last.Agent, "[no answer]")
	return history, nil
}

func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }

// content is a message's text, or its list of blocks as one text.
type content struct {
	text     string
	isResult bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var blocks []struct {
		Type, Text, Name string
		Input            json.RawMessage
		Content          content
	}
	err := json.Unmarshal(data, &blocks)
	for _, block := range blocks {
		switch block.Type {
		case "tool_use":
			block.Text = fmt.Sprintf("[called %s with %s]", block.Name, block.Input)
		case "tool_result":
			block.Text, c.isResult = fmt.Sprintf("[result: %s]", block.Content.text), true
		}
		c.text = paragraphs(c.text, block.Text)
	}
	return err
}
