package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// schema is as much of a tool's JSON Schema as names its arguments.
type schema struct {
	Properties map[string]json.RawMessage
	Required   []string
}

func schemaOf(tool llm.Tool) schema {
	var s schema
	_ = json.Unmarshal(tool.Schema, &s) // a schema that cannot be read rules nothing out
	return s
}

// Fits is an error if the agent does not offer the call's tool, or not with these
// arguments. That is a mistake in the preset, and says nothing about the agent.
func (c Call) Fits(offer llm.Conversation) error {
	fault := c.misfit(offer)
	if fault == "" {
		return nil
	}
	return fmt.Errorf("the preset does not fit: %s\nIts tools, with ? after an optional argument:\n%s",
		fault, DescribeTools(offer.Tools))
}

func (c Call) misfit(offer llm.Conversation) string {
	tool, offered := offer.Tool(c.Tool)
	if !offered {
		return fmt.Sprintf("the agent does not offer the model the tool %q", c.Tool)
	}
	s := schemaOf(tool)
	for _, name := range slices.Sorted(maps.Keys(c.Input)) {
		if len(s.Properties) > 0 && s.Properties[name] == nil {
			return fmt.Sprintf("the agent's tool %q has no argument %q", c.Tool, name)
		}
	}
	for _, name := range s.Required {
		if _, given := c.Input[name]; !given {
			return fmt.Sprintf("the agent's tool %q needs the argument %q", c.Tool, name)
		}
	}
	return ""
}

// DescribeTools gives each tool a line, such as read(limit?, path).
func DescribeTools(tools []llm.Tool) string {
	var lines []string
	for _, tool := range tools {
		s := schemaOf(tool)
		names := slices.Sorted(maps.Keys(s.Properties))
		for i, name := range names {
			if !slices.Contains(s.Required, name) {
				names[i] += "?"
			}
		}
		lines = append(lines, tool.Name+"("+strings.Join(names, ", ")+")")
	}
	return strings.Join(lines, "\n")
}
