// Package reply digs the answer, or the JSON, out of what a model wrote.
package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxFalseStarts bounds the braces that open no JSON, each of which may cost a
// pass over the rest of the text.
const maxFalseStarts = 200

// Items is [List] for the key "items".
func Items[T any](text string) ([]T, error) { return List[T](text, "items") }

// List decodes the list of the one {"KEY":[…]} object in text. Prose, code
// fences and reasoning around it are passed over. Two objects that disagree
// are an error, since either might be an echo of the graded response.
func List[T any](text, key string) ([]T, error) {
	var found json.RawMessage
	conflict, falseStarts := false, 0
	for text = afterOpened(text, nil); text != ""; {
		// Some chat templates open the reasoning themselves, so only its end is seen.
		if endsReasoning(text) {
			found, conflict = nil, false
		}
		step := 1
		if text[0] == '{' {
			var object map[string]json.RawMessage
			decoder := json.NewDecoder(strings.NewReader(text))
			if decoder.Decode(&object) == nil {
				step = int(decoder.InputOffset())
			} else if falseStarts++; falseStarts > maxFalseStarts {
				return nil, errors.New("it holds too much that is not JSON")
			}
			for name, list := range object {
				if strings.EqualFold(name, key) {
					conflict = conflict || found != nil && !sameJSON(found, list)
					found = list
				}
			}
		}
		text = text[step:]
	}
	switch {
	case found == nil:
		return nil, fmt.Errorf("it holds no JSON object with %q", key)
	case conflict:
		return nil, fmt.Errorf("it holds several JSON objects with different %q", key)
	}
	var items []T
	err := json.Unmarshal(found, &items)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil || items == nil {
		return nil, fmt.Errorf("%q is not a list of objects", key)
	}
	return items, nil
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y bytes.Buffer
	return json.Compact(&x, a) == nil && json.Compact(&y, b) == nil && bytes.Equal(x.Bytes(), y.Bytes())
}

// marks stand around the reasoning that a server has left in a reply.
type marks struct {
	open, close string
	// ordinary marks are also ones that a prompt may ask for, as part of the answer.
	ordinary bool
}

var reasoning = []marks{
	{open: "<think>", close: "</think>"},                                // DeepSeek, Qwen, GLM and most others
	{open: "[THINK]", close: "[/THINK]"},                                // Mistral
	{open: "<seed:think>", close: "</seed:think>"},                      // Seed
	{open: "◁think▷", close: "◁/think▷"},                                // Kimi
	{open: "<|channel>thought", close: "<channel|>"},                    // Gemma
	{open: "<|channel|>analysis", close: "<|channel|>final<|message|>"}, // gpt-oss
	{open: "<thought>", close: "</thought>", ordinary: true},            // Gemini
	{open: "<reasoning>", close: "</reasoning>", ordinary: true},        // Bedrock
	{open: "<thinking>", close: "</thinking>", ordinary: true},          // Nova
}

// WithoutThinking drops the reasoning that some servers leave at the head of an
// answer. Reasoning that never ends leaves nothing. Asked holds the prompts: a
// section such as <reasoning> that they name belongs to the answer.
func WithoutThinking(text string, asked ...string) string {
	if answer := afterOpened(text, asked); answer != text {
		return answer
	}
	// Some chat templates open the reasoning themselves, so only its end is seen.
	for _, m := range reasoning {
		if end := m.loneClose(text, asked); end >= 0 {
			return strings.TrimSpace(text[end+len(m.close):])
		}
	}
	return text
}

// afterOpened drops each block of reasoning with which text begins.
func afterOpened(text string, asked []string) string {
	for {
		start := strings.TrimSpace(text)
		i := slices.IndexFunc(reasoning, func(m marks) bool {
			return strings.HasPrefix(start, m.open) && (!m.ordinary || !m.namedIn(asked))
		})
		if i < 0 {
			return text
		}
		_, answer, _ := strings.Cut(start, reasoning[i].close)
		text = strings.TrimSpace(answer)
	}
}

func (m marks) namedIn(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, m.open) || strings.Contains(text, m.close)
	})
}

// loneClose returns where reasoning ends that has no opening mark, or -1. A mark
// that the answer only speaks of ends nothing: one in code or in quotes, or one
// inside a line when the prompts name it.
func (m marks) loneClose(text string, asked []string) int {
	before, after, found := strings.Cut(text, m.close)
	if !found || strings.Contains(before, m.open) {
		return -1
	}
	lineBefore := before[strings.LastIndexByte(before, '\n')+1:]
	lineAfter, _, _ := strings.Cut(after, "\n")
	encloses := func(mark, left, right string) bool {
		return strings.Count(left, mark)%2 == 1 && strings.Count(right, mark)%2 == 1
	}
	switch {
	case encloses("```", before, after), encloses("`", lineBefore, lineAfter), encloses(`"`, lineBefore, lineAfter):
		return -1
	case strings.HasSuffix(before, "'") && strings.HasPrefix(after, "'"):
		return -1
	case m.namedIn(asked) && (m.ordinary || strings.TrimSpace(lineAfter) != ""):
		return -1
	}
	return len(before)
}

// endsReasoning reports whether text begins with a closing mark.
func endsReasoning(text string) bool {
	return slices.ContainsFunc(reasoning, func(m marks) bool { return strings.HasPrefix(text, m.close) })
}
