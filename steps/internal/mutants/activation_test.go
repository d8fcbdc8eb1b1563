package mutants

import (
	"fmt"
	"html"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

func activationMutants() []mutant {
	type (
		sources   = contract.Sources
		catalogue = contract.Catalogue
		request   = contract.ActivateRequest
		answer    = contract.Activation
	)
	tool := func(change func(*request)) changed { return changed{activate: before[answer](change)} }
	both := func(change func(*sources)) changed {
		c := tool(func(r *request) { change(&r.Sources) })
		c.catalogue = before[catalogue](change)
		return c
	}
	filter := func(drop func(all map[string]bool, name string) bool) changed {
		return both(func(s *sources) {
			all := s.Filter
			s.Filter = maps.Clone(all)
			maps.DeleteFunc(s.Filter, func(name string, _ bool) bool { return drop(all, name) })
		})
	}
	limit := func(from, to int) changed {
		return tool(func(r *request) {
			if r.SampleLimit == from {
				r.SampleLimit = to
			}
		})
	}
	answers := func(change func(request, *answer)) changed { return changed{activate: after(change)} }
	outputs := func(change edit) changed { return answers(func(_ request, a *answer) { a.Output = change(a.Output) }) }
	prompts := func(entry func(contract.Skill) string) changed {
		return changed{catalogue: after(func(_ sources, c *catalogue) {
			c.Prompt = ""
			for _, s := range reversed(c.Skills) {
				c.Prompt += entry(s) + "\n"
			}
		})}
	}

	return []mutant{
		{must, "the prompt has no descriptions", prompts(func(s contract.Skill) string { return s.Name })},
		{must, "the prompt has no names", prompts(func(s contract.Skill) string { return s.Description })},
		{must, "the prompt has the bodies", prompts(func(s contract.Skill) string { return s.Name + s.Description + *s.Content })},
		{must, "descriptions are cut in the prompt", prompts(func(s contract.Skill) string { return s.Name + ": " + cut(100)(s.Description) })},
		{must, "data skills are not served", tool(func(r *request) { r.Skills = nil })},
		{must, "the last root wins", both(func(s *sources) { s.Dirs = reversed(s.Dirs) })},
		{must, "the filter is ignored", both(func(s *sources) { s.Filter = nil })},
		{must, "the tool ignores the filter", tool(func(r *request) { r.Filter = nil })},
		{must, "false entries are ignored", filter(func(all map[string]bool, name string) bool { return !all[name] })},
		{must, "true entries are ignored", filter(func(all map[string]bool, name string) bool { return all[name] })},
		{must, "an unknown name makes no allowlist", filter(func(_ map[string]bool, name string) bool { return name == "unknown" })},
		{must, "any filter is an allowlist", both(func(s *sources) {
			if len(s.Filter) > 0 {
				s.Filter = maps.Clone(s.Filter)
				s.Filter["nothing"] = true
			}
		})},
		{must, "a limit of 0 means none", limit(0, -1)},
		{must, "a limit of -1 means all", limit(-1, 1000)},
		{must, "the default limit is 20", limit(0, 20)},
		{must, "the limit cannot be raised", tool(func(r *request) { r.SampleLimit = min(r.SampleLimit, 10) })},
		{must, "a name is matched by its start", tool(func(r *request) { r.Name = replace(`^sort$`, "sorter")(r.Name) })},
		{must, "an unknown name is no error", answers(func(_ request, a *answer) { a.IsError = false })},
		{must, "an unknown name gets no list", answers(func(r request, a *answer) {
			if a.IsError {
				a.Output = "not found: " + r.Name
			}
		})},
		{must, "the body is escaped as HTML", outputs(html.EscapeString)},
		{must, "the answer is cut short", outputs(cut(5_000))},
		{must, "the answer has no base", answers(func(r request, a *answer) {
			for _, dir := range r.Dirs {
				a.Output = replace(`(?m)^.*`+filepath.Base(filepath.Dir(dir))+`.*$`, "")(a.Output)
			}
		})},
		{must, "resources are loaded at once", answers(func(r request, a *answer) {
			walk([]string{filepath.Join(r.Dirs[0], r.Name, "scripts")}, func(file string) { a.Output += read(file) })
		})},
		{must, "a given base is ignored", tool(func(r *request) {
			r.Skills = slices.Clone(r.Skills)
			for i := range r.Skills {
				r.Skills[i].Base = ""
			}
		})},
		{must, "a data skill shows a path of the host", answers(func(r request, a *answer) { a.Output += "\nSearched " + r.Dirs[0] })},
		{should, "descriptions are pasted as markup", prompts(func(s contract.Skill) string {
			return fmt.Sprintf("<skill><name>%s</name><description>%s</description></skill>", s.Name, s.Description)
		})},

		{free, "a catalogue in JSON", prompts(func(s contract.Skill) string {
			return fmt.Sprintf(`{"skill": %q, "use": %q}`, s.Name, s.Description)
		})},
		{free, "another frame", outputs(func(s string) string {
			return "[skill]\n" + strings.ReplaceAll(replace(`</?(skill_content|skill_files|file)[^>]*>`, " ")(s), "file://", "")
		})},
	}
}
