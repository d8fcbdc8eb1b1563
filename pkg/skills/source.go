package skills

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// SkillSource is the skills that one agent is given. It is safe for concurrent
// use as long as nobody changes it.
type SkillSource struct {
	Skills map[string]SkillInfo // by name, after the filter
	Tool   Tool
	// Skipped and Warnings are the inventory's, with a warning added for each
	// filter entry that names no skill.
	Skipped  []SkillSkip
	Warnings diag.List
}

// LoadSkills serves every skill under dirs.
func LoadSkills(dirs ...string) *SkillSource { return LoadSkillsWith(LoadSkillsOptions{Dirs: dirs}) }

// LoadSkillsWith serves the skills of [ListSkills] that the filter keeps.
func LoadSkillsWith(opts LoadSkillsOptions) *SkillSource {
	inventory := ListSkills(opts)
	source := &SkillSource{Skills: map[string]SkillInfo{}, Skipped: inventory.Skipped, Warnings: inventory.Warnings}
	allowlist := slices.Contains(slices.Collect(maps.Values(opts.Filter)), true)
	unknown := maps.Clone(opts.Filter)
	for _, skill := range inventory.Skills {
		delete(unknown, skill.Name)
		if allowed, listed := opts.Filter[skill.Name]; !allowed && (listed || allowlist) {
			continue
		}
		if skill.Origin == OriginFS {
			skill = withResources(skill)
		}
		source.Skills[skill.Name] = skill
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		warning := rule.FilterUnknown.At(0, 0, fmt.Sprintf("the filter names %q, but no skill has that name", name), "take the names from ListSkills")
		source.Warnings = append(source.Warnings, warning)
		opts.log(warning)
	}
	source.Tool = newTool(source, opts)
	return source
}

// Prompt returns the catalogue for a system prompt: a Markdown list of the
// skills that have a description, by name. Each takes one line, on which its
// markup is escaped, so no skill can forge another's entry or close a tag that
// the host has put around the list.
func (s *SkillSource) Prompt() string {
	var list strings.Builder
	for _, name := range s.names() {
		if description := s.Skills[name].Description; description != "" {
			fmt.Fprintf(&list, "- **%s**: %s\n", markdownText(name), markdownText(description))
		}
	}
	if list.Len() == 0 {
		return "There are no skills to load."
	}
	return "Each skill below holds instructions for one kind of task.\n" +
		"When a task fits a skill's description, first call the skill tool with that skill's name.\n\n" +
		"## Available Skills\n" + strings.TrimSuffix(list.String(), "\n")
}

func (s *SkillSource) names() []string { return slices.Sorted(maps.Keys(s.Skills)) }

var (
	xmlEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	markdownEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "*", `\*`, "`", "\\`", "[", `\[`)
)

// markdownText also folds every run of white space, Unicode's line ends included.
func markdownText(text string) string {
	return markdownEscaper.Replace(plain.Line(plain.OneLine(text)))
}

func xmlText(text string) string { return xmlEscaper.Replace(plain.Line(text)) }
