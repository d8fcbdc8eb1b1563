package skills

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Tool is the skill tool, in the shape that model APIs and MCP ask for.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema map[string]any `json:"inputSchema"`
	// Execute answers one call, whose arguments are {"name": "…"}. It only reads:
	// it never runs a skill's scripts.
	Execute func(args map[string]any) ToolResult `json:"-"`
}

// ToolResult is the answer to one call.
type ToolResult struct {
	Output  string `json:"output"`  // for the model
	IsError bool   `json:"isError"` // then Output tells the model how to do better
	// Skill is the skill that was served, or nil. A host that lets the model go on
	// to read or run its files has their classes and the safety state here.
	Skill *SkillInfo `json:"-"`
}

const (
	defaultSample = 10
	maxOffered    = 100 // names in the answer to an unknown one
)

func newTool(source *SkillSource, opts LoadSkillsOptions) Tool {
	execute := func(args map[string]any) ToolResult {
		name, _ := args["name"].(string)
		skill, ok := source.find(name)
		if !ok {
			return ToolResult{Output: source.unknown(name), IsError: true}
		}
		if opts.NoContent && skill.file != "" {
			file, err := skillmd.Parser{Lenient: opts.Lenient}.Read(skill.file)
			if err != nil {
				return ToolResult{Output: "The skill no longer loads: " + xmlText(err.Error()), IsError: true}
			}
			skill.Content = file.Body
		}
		return ToolResult{Output: render(skill, cmp.Or(opts.SampleLimit, defaultSample)), Skill: &skill}
	}
	return Tool{
		Name:        "skill",
		Description: "Returns the instructions of one skill from the system prompt's list, and the paths of its files. Call it before starting a task that a skill describes.",
		InputSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{"name": map[string]any{"type": "string", "description": "The skill's name, as listed"}},
			"required":   []string{"name"},
		},
		Execute: execute,
	}
}

// find looks a skill up by its name, or by that name as the prompt escapes it.
func (s *SkillSource) find(name string) (SkillInfo, bool) {
	name = strings.TrimSpace(name)
	if skill, ok := s.Skills[name]; ok {
		return skill, true
	}
	names := s.names()
	if i := slices.IndexFunc(names, func(known string) bool { return markdownText(known) == name }); i >= 0 {
		return s.Skills[names[i]], true
	}
	return SkillInfo{}, false
}

func (s *SkillSource) unknown(name string) string {
	answer := fmt.Sprintf(`Skill "%s" not found.`, xmlText(plain.Cut(name, 200)))
	if name == "" {
		answer = `The argument "name" must be a skill's name.`
	}
	names := s.names()
	if len(names) == 0 {
		return answer + " There are no skills to load."
	}
	offered := slice.Map(names[:min(len(names), maxOffered)], markdownText)
	answer += " Available: " + strings.Join(offered, ", ")
	if more := len(names) - len(offered); more > 0 {
		answer += fmt.Sprintf(", and %d more", more)
	}
	return answer
}

// frameTag matches the start of a tag that the tool's answer is framed with.
var frameTag = lazy.Regexp(`(?i)<(\s*/?\s*skill_(?:content|files)\b)`)

// render writes a skill for the model. The body is Markdown and stays as it is,
// except that it cannot close or forge the frame around it.
func render(skill SkillInfo, sample int) string {
	var b strings.Builder
	name := xmlText(skill.Name)
	fmt.Fprintf(&b, "<skill_content name=\"%s\">\n# Skill: %s\n\n", name, name)
	b.WriteString(frameTag().ReplaceAllString(strings.TrimSpace(skill.Content), "&lt;$1"))
	fmt.Fprintf(&b, "\n\nThe paths in these instructions are relative to the skill's base: %s\n", xmlText(skill.Base))
	if shown := min(sample, len(skill.Resources)); shown > 0 {
		if shown < len(skill.Resources) {
			fmt.Fprintf(&b, "These are %d of its %d files.\n", shown, len(skill.Resources))
		}
		b.WriteString("\n<skill_files>\n")
		for _, resource := range skill.Resources[:shown] {
			fmt.Fprintf(&b, "<file>%s</file>\n", xmlText(resource))
		}
		b.WriteString("</skill_files>\n")
	}
	b.WriteString("</skill_content>")
	return b.String()
}
