package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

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
