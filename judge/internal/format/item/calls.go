package item

import (
	"strings"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/scenario"
)

// Tool gives a tool's name as Claude Code writes it, which is how a rule has it.
func Tool(name string) string {
	for _, known := range []string{"Bash", "Read", "Write", "Edit", "Glob", "Grep", "Skill"} {
		if strings.EqualFold(name, known) {
			return known
		}
	}
	return name
}

// Calls reads a check on how often a tool is called: its "input_match", "min"
// and "max". A "max" of 0 forbids the call, whatever the default of "min".
func Calls(o *fields.Object, tool string) scenario.Item {
	rule := &scenario.Rule{Kind: check.Calls, Target: Tool(tool), Pattern: o.Exact("input_match")}
	most := o.Count(-1, "max")
	least := o.Count(-1, "min")
	switch {
	case most >= 0 && least > most:
		o.Refuse(o.Node, `"min" is above "max", so the check can never pass`)
	case most == 0:
	case least < 0 && most > 0:
		rule.Count = &scenario.Range{Min: 1, Max: most}
	case least >= 0 && (least != 1 || most > 0):
		rule.Count = &scenario.Range{Min: least, Max: most}
	}
	return scenario.Item{Rule: rule, Kind: scenario.KindOf(most == 0), GreenOnly: rule.Target == "Skill"}
}
