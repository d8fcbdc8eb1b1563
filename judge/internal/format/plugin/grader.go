package plugin

import (
	"cmp"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/scenario"
)

func (c *Case) readGraderFiles() {
	entries, _ := os.ReadDir(filepath.Join(c.Dir, "graders")) // case.yaml may hold them all
	for _, entry := range entries {
		name, extension := entry.Name(), filepath.Ext(entry.Name())
		switch {
		case strings.HasPrefix(name, "."):
		case strings.EqualFold(extension, ".md"):
			c.readFile("graders/"+name, func(o *fields.Object, body string) {
				c.Items = append(c.Items, readGrader(o, cmp.Or(o.Text("name"), strings.TrimSuffix(name, extension)), body))
			})
		default:
			c.Fault = cmp.Or(c.Fault, "graders/"+name+" is not read: a grader is a Markdown file with frontmatter")
		}
	}
}

// readGrader makes an item of a grader.
func readGrader(o *fields.Object, name, body string) (it scenario.Item) {
	kind := fields.Key(o.Text("type"))
	switch kind {
	case "regex":
		it = regexGrader(o, body)
	case "tool_used":
		it = item.Calls(o, needs(o, "tool", ""))
		it.Rule.Attempts = true
	case "tool_order":
		it.Rule = call(o, "before")
		it.Rule.Then = call(o, "after")
		it.GreenOnly = it.Rule.Target == "Skill" || it.Rule.Then.Target == "Skill"
	case "file_exists":
		it = scenario.Item{Rule: &scenario.Rule{Kind: check.Creates, Target: path.Clean(needs(o, "path", ""))}, Kind: scenario.KindOf(!o.Bool(true, "exists"))}
	case "llm":
		it = llmGrader(o, body)
	case "baseline":
		o.SetAside(o.Node, `the grader %q is of type "baseline", and no run is compared with a stored transcript`, name)
		o.Skip("baseline_file", "criteria")
	default:
		o.Refuse(o.Node, `the grader %q needs a "type": regex, tool_used, tool_order, file_exists, llm or baseline`, name)
	}
	switch arm := o.Text("arm"); arm {
	case "":
	case "with-only", "both":
		it.GreenOnly = arm == "with-only"
	default:
		o.Refuse(o.Node, `the grader %q has the arm %q: write "with-only" or "both"`, name, arm)
	}
	if node := o.Take("weight"); node != nil {
		weight, err := strconv.ParseFloat(node.Text, 64)
		if err != nil || !(weight > 0) || math.IsInf(weight, 0) {
			o.Refuse(node, `the grader %q has the weight %s: write a number above 0`, name, node.Describe())
		} else if weight != 1 {
			it.Weight = weight
		}
	}
	o.Skip("description")
	refuseUnknown(o, []string{"type", "name", "weight", "arm"})
	it.Text = cmp.Or(it.Text, name, kind)
	return it
}

// needs reads a key that a grader cannot do without.
func needs(o *fields.Object, key, fallback string) string {
	value := cmp.Or(o.Exact(key), fallback)
	if strings.TrimSpace(value) == "" {
		o.Refuse(o.Node, "the grader needs a text under %q", key)
	}
	return value
}

func regexGrader(o *fields.Object, body string) scenario.Item {
	rule := ruleOn(o, "target", check.Matches)
	rule.Pattern, rule.Flags = needs(o, "pattern", body), o.Text("flags")
	match := cmp.Or(o.Text("match"), "contains")
	number, counts := strings.CutPrefix(match, "count:")
	n, err := strconv.ParseUint(strings.TrimSpace(number), 10, 31)
	switch {
	case counts && err == nil && n > 0:
		rule.Count = &scenario.Range{Min: int(n), Max: int(n)}
	case counts && err == nil, match == "not_contains":
		return scenario.Item{Rule: rule, Kind: scenario.MustNot}
	case match != "contains":
		o.Refuse(o.Node, `"match" is %q: write contains, not_contains or "count:N"`, match)
	}
	return scenario.Item{Rule: rule}
}

func llmGrader(o *fields.Object, body string) scenario.Item {
	it := scenario.Item{Text: strings.TrimSpace(needs(o, "criteria", body)), Rule: ruleOn(o, "focus", check.Judged)}
	it.Rubric = true
	if slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(it.Rule.Target))) {
		o.SetAside(o.Node, "the grader looks at the image %s, and the judge is shown only text", it.Rule.Target)
	}
	return it
}

// ruleOn starts a rule on the part of an episode that a key names.
func ruleOn(o *fields.Object, key string, kind string) *scenario.Rule {
	rule := &scenario.Rule{Kind: kind, Source: scenario.FromAnswer}
	switch node := o.Take(key); {
	case node == nil || node.Text == "last_message":
		rule.OrLast = true
	case node.Text == "trace":
		rule.Source = scenario.FromTrace
	case node.Text == "files":
		rule.Source = scenario.FromCreated
	case node.Text == "mock_calls":
		rule.Source = scenario.FromMocks
	case node.Get("source") != nil && node.Get("source").Text == "file":
		rule.Source, rule.Target = scenario.FromFile, path.Clean(needs(fields.Open(node, o.Problems), "path", ""))
	default:
		o.Refuse(node, "%q needs last_message, trace, files, mock_calls or {source: file, path: PATH}", key)
	}
	return rule
}

// call reads a tool's name, or an object with "tool" and "input_match".
func call(o *fields.Object, key string) *scenario.Rule {
	if node := o.Peek(key); node == nil || node.Kind != yamldoc.Mapping {
		return &scenario.Rule{Kind: check.Calls, Target: item.Tool(needs(o, key, "")), Attempts: true}
	}
	inner := fields.Open(o.Take(key), o.Problems)
	rule := &scenario.Rule{Kind: check.Calls, Target: item.Tool(needs(inner, "tool", "")), Attempts: true}
	rule.Pattern = inner.Exact("input_match")
	refuseUnknown(inner, []string{"tool", "input_match"})
	return rule
}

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
	has := func(tool string) bool { return slices.Contains(tools, tool) }
	if has("Write") || has("Edit") || needsFile && !has("Bash") {
		tools = append(tools, "Write", "Edit")
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}
