package plugin

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/scenario"
)

// grantedTools lists the tools of a case's runs. "claude plugin eval" always offers
// the first five, and takes the others from a flag. That flag is in no file, so they
// are here what the case asks for, and what its graders cannot pass without.
func (c *Case) grantedTools() []string {
	tools := []string{"Agent", "Glob", "Grep", "Read", "Skill"}
	for _, entry := range c.Tools {
		name, _, _ := strings.Cut(entry, "(") // as in "Bash(npm test *)"
		tools = append(tools, item.Tool(strings.TrimSpace(name)))
	}
	needsFile := false
	for _, it := range c.Items {
		if it.Rule == nil || it.Forbidden() || it.Rule.Allows(0) {
			continue
		}
		for rule := it.Rule; rule != nil && rule.Kind == check.Calls; rule = rule.Then {
			tools = append(tools, rule.Target)
		}
		onFiles := it.Rule.Source == scenario.FromFile || it.Rule.Source == scenario.FromCreated
		needsFile = needsFile || onFiles || it.Rule.Kind == check.Creates
	}
	// There, a grant of one of these two offers both.
	if slices.Contains(tools, "Write") || slices.Contains(tools, "Edit") || needsFile && !slices.Contains(tools, "Bash") {
		tools = append(tools, "Write", "Edit")
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}
