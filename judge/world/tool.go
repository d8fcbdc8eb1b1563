package world

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
)

var (
	placeholder = lazy.Regexp(`\{\{\s*(?:input\.([\w.-]+)|file:((?:[^{}]|\{input\.[\w.-]+\})+))\s*\}\}`)
	innerField  = lazy.Regexp(`\{input\.([\w.-]+)\}`)
)

// Answer fills in Result for a call's input, which is decoded JSON. The error is
// for a file that the tool does not have.
func (t Tool) Answer(input any) (answer string, err error) {
	answer = placeholder().ReplaceAllStringFunc(t.Result, func(found string) string {
		parts := placeholder().FindStringSubmatch(found)
		if parts[1] != "" {
			return show(field(input, parts[1]))
		}
		name := innerField().ReplaceAllStringFunc(strings.TrimSpace(parts[2]), func(inner string) string {
			return show(field(input, innerField().FindStringSubmatch(inner)[1]))
		})
		text, ok := t.Files[name]
		if !ok {
			err = fmt.Errorf("the fake has no file %q", plain.Cut(name, 200))
		}
		return text
	})
	return answer, err
}

// Violation says how a call's input breaks Expect, or returns "".
func (t Tool) Violation(input any) string {
	for _, path := range slices.Sorted(maps.Keys(t.Expect)) {
		want, got := t.Expect[path], field(input, path)
		if fits(want, got) {
			continue
		}
		if got == nil {
			return fmt.Sprintf("%s is missing, and should be %s", path, show(want))
		}
		return fmt.Sprintf("%s is %q, and should be %s", path, plain.Cut(show(got), 200), show(want))
	}
	return ""
}

func fits(want, got any) bool {
	var allowed []any
	if _, isText := want.(string); !isText && json.Unmarshal([]byte(show(want)), &allowed) == nil {
		return got != nil && slices.ContainsFunc(allowed, func(value any) bool { return show(value) == show(got) })
	}
	text := show(want)
	if slices.Contains([]string{"string", "number", "boolean", "array", "object"}, text) {
		return typeOf(got) == text
	}
	if expression, _ := pattern(text); expression != nil { // the reader has refused a bad one
		expression.MatchTimeout = time.Second
		matched, _ := expression.MatchString(show(got))
		return matched && got != nil
	}
	return got != nil && text == show(got)
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64, json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return ""
}

// field follows a dotted path. It returns nil where there is nothing.
func field(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		list, isList := value.([]any)
		if at, err := strconv.Atoi(key); isList && err == nil && at >= 0 && at < len(list) {
			value = list[at]
			continue
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// show writes a text as it is, and any other value as JSON.
func show(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value) // it came from JSON or YAML
	return string(data)
}
