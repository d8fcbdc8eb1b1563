// Package reply digs the answer, or the JSON, out of what a model wrote.
package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
