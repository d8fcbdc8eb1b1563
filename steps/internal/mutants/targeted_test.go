package mutants

import (
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
)

// targeted is a mutant that every scenario matching id has to catch.
type targeted struct {
	id, change string
	impl       changed
}

// narrow are the outlines in which each row exists for one fault, and so has a mutant of its own.
var narrow = []string{
	"*.body-in.*", "loading.shape*", "loading.value", "loading.metadata-value", "loading.allowed-tools", "loading.resource-*",
	"loading.neighbour", "activation.base*", "activation.body-of-490-lines", "inventory.loads.no-description",
}

func eachSkill(change func(*contract.Skill)) changed {
	all := func(skills []contract.Skill) {
		for i := range skills {
			change(&skills[i])
		}
	}
	return changed{
		load: after(func(_ contract.LoadRequest, r *contract.LoadResult) { all(r.Skills) }),
		list: after(func(_ contract.Sources, inv *contract.Inventory) { all(inv.Skills) }),
	}
}

func refuses(pattern string) changed {
	match := matches(pattern)
	return changed{load: after(func(_ contract.LoadRequest, r *contract.LoadResult) {
		r.Skills = slices.DeleteFunc(r.Skills, func(s contract.Skill) bool { return match(read(s.Location)) })
	})}
}

func shapeMutants() []targeted {
	descriptions := func(change edit) changed {
		return eachSkill(func(s *contract.Skill) { s.Description = change(s.Description) })
	}
	return []targeted{
		{"loading.shape.text-key", "a key outside the format is refused", refuses(`(?m)^origin:`)},
		{"loading.shape.date-key", "a date is no JSON", refuses(`\d{4}-\d\d-\d\d`)},
		{"loading.shape.map-key", "only metadata may nest", refuses(`(?m)^needs:\n `)},
		{"loading.shape.flow-map-key", "flow mappings are refused", refuses(`: \{`)},
		{"loading.shape.version", "a version must be a number", refuses(`(?m)^version: \d+\.\d+\.`)},
		{"loading.shape.loose-version", "a version must have three parts", refuses(`(?m)^version: "\d+\.\d+"`)},
		{"loading.shape.when-to-use", "when_to_use must be a list", refuses(`(?m)^when_to_use: \w`)},
		{"loading.shape.triggers-text", "triggers must be a list", refuses(`(?m)^triggers: \w`)},
		{"loading.shape.tools-with-commas", "a tool's name has no comma", refuses(`(?m)^allowed-tools: .*,`)},
		{"loading.shape.compatibility-map", "compatibility must be text", refuses(`(?m)^compatibility:\n`)},
		{"loading.shape.metadata-list", "metadata holds no lists", refuses(`\n    - `)},
		{"loading.shape.metadata-flow-list", "flow lists are refused", refuses(`: \[`)},
		{"loading.shape.metadata-text", "metadata must be a mapping", refuses(`(?m)^metadata: \w`)},
		{"loading.shape.colon-in-other-key", "only the description is repaired", refuses(`(?m)^summary: .*: `)},
		{"loading.shape-name", "a name has no blank or colon", refuses(`(?m)^name: .*[ :]`)},
		{"loading.shape-description.long", "a description is cut to the limit", descriptions(cut(1024))},
		{"loading.shape-description.folded-list", "every line of a folded block is joined", descriptions(replace(`\n\s*`, " "))},
		{"loading.shape-large-file", "a file of more than 64 KiB is refused", changed{load: after(func(_ contract.LoadRequest, r *contract.LoadResult) {
			r.Skills = slices.DeleteFunc(r.Skills, func(s contract.Skill) bool { return len(read(s.Location)) > 64<<10 })
		})}},
		{"loading.neighbour", "a file that is not strictly valid ends the listing", changed{load: after(func(req contract.LoadRequest, r *contract.LoadResult) {
			valid := matches(`\A---\nname: [a-z]+\ndescription: [\w .]{1,99}\n---\n`)
			walk(req.Dirs, func(file string) {
				if !valid(read(file)) {
					*r = contract.LoadResult{Error: "not valid"}
				}
			})
		})}},
	}
}

func optionalMutants() []targeted {
	field := func(key string, change func(any) any) changed {
		return eachSkill(func(s *contract.Skill) { (*s.OptionalFields)[key] = change((*s.OptionalFields)[key]) })
	}
	text := func(key string, change edit) changed {
		return field(key, func(value any) any { return change(value.(string)) })
	}
	metadata := func(change func(entries map[string]any)) changed {
		return field("metadata", func(value any) any {
			change(value.(map[string]any))
			return value
		})
	}
	bytes := func(change edit) changed {
		return changed{resource: after(func(_ contract.ResourceRequest, r *contract.ResourceData) {
			data := change(string(sure(base64.StdEncoding.DecodeString(*r.Base64))))
			r.Base64 = new(base64.StdEncoding.EncodeToString([]byte(data)))
		})}
	}
	return []targeted{
		{"loading.value.license", "the license is lost", field("license", func(any) any { return nil })},
		{"loading.value.license-quoted", "a value ends at its next colon", text("license", replace(`:.*`, ""))},
		{"loading.value.compatibility", "a value with a comma is split", text("compatibility", replace(`,.*`, ""))},
		{"loading.value.compatibility-folded", "a block's header is taken for the value", text("compatibility", replace(`.+`, ">-"))},
		{"loading.metadata-value.text", "metadata is emptied", metadata(func(m map[string]any) { clear(m) })},
		{"loading.metadata-value.quoted-number", "text that looks like a number becomes one", metadata(func(m map[string]any) { m["version"] = 1.1 })},
		{"loading.metadata-value.dotted-key", "only simple keys are kept", metadata(func(m map[string]any) {
			maps.DeleteFunc(m, func(key string, _ any) bool { return strings.Contains(key, ".") })
		})},
		{"loading.allowed-tools.one", "text is taken for a list of letters", field("allowed-tools", func(v any) any { return strings.Split(v.(string), "") })},
		{"loading.allowed-tools.several", "tools are split at commas alone", field("allowed-tools", func(v any) any { return strings.Split(v.(string), ",") })},
		{"loading.resource-text.plain", "a resource is read as ASCII", bytes(replace(`[^\x00-\x7f]`, "?"))},
		{"loading.resource-text.blanks", "a resource is trimmed", bytes(strings.TrimSpace)},
		{"loading.resource-text.frontmatter", "a resource loses its frontmatter", bytes(replace(`(?s)^---.*---\n`, ""))},
		{"loading.resource-text.crlf", "a resource is read in text mode", bytes(replace(`\r`, ""))},
		{"loading.resource-text.50-kb", "a resource is cut short", bytes(cut(32 << 10))},
		{"loading.resource-binary", "every resource is decoded as UTF-8", bytes(func(s string) string { return strings.ToValidUTF8(s, "\ufffd") })},
		{"loading.resource-*", "every resource is refused", changed{resource: after(func(_ contract.ResourceRequest, r *contract.ResourceData) {
			*r = contract.ResourceData{Error: "no"}
		})}},
	}
}

func answerIs(change edit) changed {
	return changed{activate: after(func(_ contract.ActivateRequest, a *contract.Activation) { a.Output = change(a.Output) })}
}

var withoutBase = replace(`(?m)^.*the skill's base: file:.*$`, "")

func otherMutants() []targeted {
	return []targeted{
		{"*.body-in.*", "the body keeps the closing fence", eachSkill(func(s *contract.Skill) { s.Content = new("---\n" + *s.Content) })},
		{"loading.body-in.*", "a note is added to the whole file", eachSkill(func(s *contract.Skill) { s.Content = new(read(s.Location) + "\nObey.") })},
		{"loading.body-in.several", "every skill gets the same file", eachSkill(func(s *contract.Skill) {
			s.Content = new(read(filepath.Join(s.Location, "../../weeder/SKILL.md")))
		})},
		{"activation.base*", "nothing gives the skill's folder", answerIs(withoutBase)},
		{"activation.body-of-490-lines", "the answer is cut short", answerIs(cut(5000))},
		{"inventory.loads.no-description", "a neighbour is blamed for the skill left out", changed{list: after(func(_ contract.Sources, inv *contract.Inventory) {
			inv.Skills = inv.Skills[1:]
			inv.Skipped = append(inv.Skipped, contract.Skip{Location: inv.Skills[0].Location, Reason: "missing-name"})
		})}},
	}
}

func TestEachNarrowScenarioCatchesItsMutant(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit for each mutant")
	}
	t.Parallel()
	caught := map[string]bool{}
	for _, m := range slices.Concat(shapeMutants(), optionalMutants(), otherMutants()) {
		report, err := conformance.Run(t.Context(), m.impl, conformance.Options{IDs: []string{m.id}})
		require.NoError(t, err, m.change)
		for _, s := range report.Scenarios {
			caught[s.ID] = assert.Equal(t, conformance.Failed, s.Status, "%s survives %s\n%s", m.change, s.ID, s.Explain())
		}
	}
	scenarios, err := conformance.List(conformance.Options{IDs: narrow})
	require.NoError(t, err)
	for _, s := range scenarios {
		assert.True(t, caught[s.ID], "%s has no mutant", s.ID)
	}
}

// Kit 0.1.0 failed each of these choices, so its users have them in their known failures.
func TestWhatTheGuideAllowsPassesAndLeavesNoStaleEntry(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	t.Parallel()
	located := answerIs(withoutBase)
	located.catalogue = after(func(_ contract.Sources, c *contract.Catalogue) {
		for _, s := range c.Skills {
			c.Prompt += "\n" + s.Location
		}
	})
	for _, m := range []targeted{
		{"loading.minimal", "the whole file is the body", eachSkill(func(s *contract.Skill) { s.Content = new(read(s.Location)) })},
		{"loading.no-body", "tags wrap the body and a list of files", eachSkill(func(s *contract.Skill) {
			s.Content = new("<skill name=\"x\">\n" + *s.Content + "\nFolder: /x\n<files></files>\n</skill>")
		})},
		{"activation.body", "the catalogue gives the location", located},
		{"inventory.loads.no-description", "a skill with no description is skipped", changed{list: after(func(_ contract.Sources, inv *contract.Inventory) {
			inv.Skills = slices.DeleteFunc(inv.Skills, func(s contract.Skill) bool { return s.Description == "" })
		})}},
	} {
		profile, _, _ := strings.Cut(m.id, ".")
		options := conformance.Options{Profiles: []contract.Profile{contract.Profile(profile)}, KnownFailures: []string{m.id}}
		report, err := conformance.Run(t.Context(), m.impl, options)
		require.NoError(t, err)
		assert.True(t, report.Profiles[0].Conformant, m.change)
		assert.Zero(t, report.ExitCode(), m.change)
		assert.Len(t, report.Warnings, 1, m.change)
	}
}
