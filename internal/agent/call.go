package agent

import (
	"maps"
	"regexp"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/proc"
)

// Call is the form of a call to one of an agent's tools. It works in both
// directions: a script fills it in, and a real model's call is matched against it.
//
// A placeholder that is only a part of the value of the key "command" or "cmd"
// stands in a shell line, and is quoted for the shell.
type Call struct {
	Tool  string         // the tool's name
	Input map[string]any // its arguments, in which any string may hold placeholders
}

var placeholder = lazy.Regexp(`\{(name|location|file|path|content|command|answer)\}`)

// Uses reports whether the input has the placeholder of that name.
func (c Call) Uses(name string) bool {
	found := false
	mapStrings("", c.Input, func(_, text string) string {
		found = found || strings.Contains(text, "{"+name+"}")
		return text
	})
	return found
}

// Fill returns the input with the placeholders replaced by the values of those
// names. Paths should be absolute, since some agents take no others.
func (c Call) Fill(values map[string]string) map[string]any {
	return mapStrings("", c.Input, func(key, text string) string {
		return placeholder().ReplaceAllStringFunc(text, func(mark string) string {
			value, ok := values[strings.Trim(mark, "{}")]
			switch {
			case !ok:
				return mark
			case isShellLine(key, text):
				return proc.Join(value)
			}
			return value
		})
	}).(map[string]any)
}

func isShellLine(key, text string) bool {
	return (key == "command" || key == "cmd") && placeholder().FindString(text) != text
}

// mapStrings copies a JSON value, with each string changed. The key is the nearest one above it.
func mapStrings(key string, value any, change func(key, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(key, value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapStrings(key, item, change)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = mapStrings(name, field, change)
		}
		return fields
	}
	return value
}

// Match returns the values of the placeholders in a model's call, and whether the
// call has this form. Arguments without a placeholder may differ or be missing.
// A nil Call matches nothing.
func (c *Call) Match(tool string, input map[string]any) (map[string]string, bool) {
	all := c.MatchAll(tool, input)
	if len(all) == 0 {
		return nil, false
	}
	return all[0], true
}

// MatchAll is like Match, for a tool that takes a list. Where the form has a list
// of one item, each item of the call's list gives one set of values.
func (c *Call) MatchAll(tool string, input map[string]any) []map[string]string {
	if c == nil || tool != c.Tool {
		return nil
	}
	return match("", c.Input, input)
}

func match(key string, form, value any) []map[string]string {
	found := []map[string]string{{}}
	switch form := form.(type) {
	case string:
		return matchText(key, form, value)
	case map[string]any:
		fields, _ := value.(map[string]any)
		for name, field := range form {
			found = combine(found, match(name, field, fields[name]))
		}
	case []any:
		return matchList(key, form, value)
	}
	return found
}

func matchList(key string, form []any, value any) []map[string]string {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	var found []map[string]string
	if len(form) == 1 {
		for _, item := range items {
			found = append(found, match(key, form[0], item)...)
		}
		return found
	}
	items = append(items[:len(items):len(items)], make([]any, len(form))...)
	found = []map[string]string{{}}
	for i, item := range form {
		found = combine(found, match(key, item, items[i]))
	}
	return found
}

func matchText(key, form string, value any) []map[string]string {
	marks := placeholder().FindAllStringSubmatch(form, -1)
	if len(marks) == 0 {
		return []map[string]string{{}}
	}
	text, ok := value.(string)
	if !ok {
		return nil
	}
	part := `(.*)`
	if isShellLine(key, form) {
		part = `((?:'[^']*'|"[^"]*"|[^\s'";&|<>])+)` // one word
	}
	literals := placeholder().Split(form, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	parts := regexp.MustCompile(`(?s)^` + strings.Join(literals, part) + `$`).FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	values := map[string]string{}
	for i, mark := range marks {
		values[mark[1]] = parts[i+1]
		if isShellLine(key, form) {
			words, _ := proc.Split(parts[i+1]) // the pattern has matched closed quotes
			values[mark[1]] = strings.Join(words, "")
		}
	}
	return []map[string]string{values}
}

// combine joins each of one list's sets of values with each of the other's.
func combine(these, those []map[string]string) []map[string]string {
	var all []map[string]string
	for _, this := range these {
		for _, that := range those {
			both := maps.Clone(this)
			maps.Copy(both, that)
			all = append(all, both)
		}
	}
	return all
}
