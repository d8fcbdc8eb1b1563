package skills

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skillpack"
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

// maxEntries is how many files and folders of one skill are looked at, so that
// a stray data set or a link to a home folder cannot stall an agent's start.
const maxEntries = 10_000

// withResources completes a skill on disk with its base and its regular files. It leaves
// out dot-files, which may be secrets, and what cannot be read.
func withResources(skill SkillInfo) SkillInfo {
	skill.file, _ = filepath.Abs(skill.Location)
	dir, entries := filepath.Dir(skill.file), 0
	skill.Base = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
	for file := range filetree.FilesExcept(dir, func(name string) bool {
		entries++
		return entries > maxEntries || strings.HasPrefix(name, ".") || filetree.Ignored(name)
	}) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && file != skill.file {
			skill.Resources = append(skill.Resources, file)
		}
	}
	slices.SortFunc(skill.Resources, func(a, b string) int { // as the walk would, if linked folders did not come last
		return slices.Compare(strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator)))
	})
	skill.Files = classify(filepath.ToSlash(dir)+"/", slice.Map(skill.Resources, filepath.ToSlash))
	return skill
}

// classify gives the class of each resource, and its path from a base that ends in a slash.
func classify(base string, names []string) []skillpack.Resource {
	return slice.Map(names, func(name string) skillpack.Resource {
		relative := path.Clean(strings.TrimPrefix(name, base))
		return skillpack.Resource{Path: relative, Class: skillpack.Classify(relative)}
	})
}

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
