package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/llm"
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
func (c Call) Uses(name string) bool { return strings.Contains(fmt.Sprint(c.Input), "{"+name+"}") }

// Fill returns the input with the placeholders replaced by the values of those
// names. Paths should be absolute, since some agents take no others.
func (c Call) Fill(values map[string]string) map[string]any {
	return fill("", c.Input, values).(map[string]any)
}

// fill copies a part of a form. Here and below, key is the nearest one above that part.
func fill(key string, form any, values map[string]string) any {
	switch form := form.(type) {
	case string:
		var pairs []string
		for name, value := range values {
			if isShellLine(key, form) {
				value = proc.Join(value)
			}
			pairs = append(pairs, "{"+name+"}", value)
		}
		return strings.NewReplacer(pairs...).Replace(form)
	case []any:
		items := make([]any, len(form))
		for i, item := range form {
			items[i] = fill(key, item, values)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, field := range form {
			fields[name] = fill(name, field, values)
		}
		return fields
	}
	return form
}

func isShellLine(key, text string) bool {
	return (key == "command" || key == "cmd") && placeholder().FindString(text) != text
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
		if placeholder().MatchString(form) {
			return matchText(key, form, value)
		}
	case map[string]any:
		fields, _ := value.(map[string]any)
		for name, field := range form {
			found = combine(found, match(name, field, fields[name]))
		}
	case []any:
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		if len(form) == 1 {
			return slices.Concat(slice.Map(items, func(item any) []map[string]string { return match(key, form[0], item) })...)
		}
		items = slices.Concat(items, make([]any, len(form))) // what is missing is nil
		for i, item := range form {
			found = combine(found, match(key, item, items[i]))
		}
	}
	return found
}

func matchText(key, form string, value any) []map[string]string {
	part := `(.*)`
	if isShellLine(key, form) {
		part = `((?:'[^']*'|"[^"]*"|[^\s'";&|<>])+)` // one word
	}
	literals := slice.Map(placeholder().Split(form, -1), regexp.QuoteMeta)
	text, isText := value.(string)
	parts := regexp.MustCompile(`(?s)^` + strings.Join(literals, part) + `$`).FindStringSubmatch(text)
	if !isText || parts == nil {
		return nil
	}
	values := map[string]string{}
	for i, mark := range placeholder().FindAllStringSubmatch(form, -1) {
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

// argumentsOf returns the names of a tool's arguments. A schema that cannot be read has none.
func argumentsOf(tool llm.Tool) (all, required []string) {
	var schema struct {
		Properties map[string]any
		Required   []string
	}
	_ = json.Unmarshal(tool.Schema, &schema)
	return slices.Sorted(maps.Keys(schema.Properties)), schema.Required
}

// Fits is an error if the agent does not offer the call's tool, or not with these
// arguments. That is a mistake in the preset, and says nothing about the agent.
func (c Call) Fits(offer llm.Conversation) error {
	misfit := func(format string, args ...any) error {
		return fmt.Errorf("the preset does not fit: %s\nIts tools, with ? after an optional argument:\n%s",
			fmt.Sprintf(format, args...), DescribeTools(offer.Tools))
	}
	tool, offered := offer.Tool(c.Tool)
	if !offered {
		return misfit("the agent does not offer the model the tool %q", c.Tool)
	}
	names, required := argumentsOf(tool)
	for _, name := range slices.Sorted(maps.Keys(c.Input)) {
		if len(names) > 0 && !slices.Contains(names, name) {
			return misfit("the agent's tool %q has no argument %q", c.Tool, name)
		}
	}
	for _, name := range required {
		if _, given := c.Input[name]; !given {
			return misfit("the agent's tool %q needs the argument %q", c.Tool, name)
		}
	}
	return nil
}

// DescribeTools gives each tool a line, such as read(limit?, path).
func DescribeTools(tools []llm.Tool) string {
	var lines []string
	for _, tool := range tools {
		names, required := argumentsOf(tool)
		for i, name := range names {
			if !slices.Contains(required, name) {
				names[i] += "?"
			}
		}
		lines = append(lines, tool.Name+"("+strings.Join(names, ", ")+")")
	}
	return strings.Join(lines, "\n")
}
