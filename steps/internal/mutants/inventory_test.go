package mutants

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

func inventoryMutants() []mutant {
	type (
		sources   = contract.Sources
		inventory = contract.Inventory
		skill     = contract.Skill
		skip      = contract.Skip
	)
	const missing, malformed, duplicate, unreadable = "missing-name", "malformed-frontmatter", "duplicate-name", "unreadable"
	results := func(change func(sources, *inventory)) changed { return changed{list: after(change)} }
	requests := func(change func(*sources)) changed { return changed{list: before[inventory](change)} }
	skills := func(change func(*skill)) changed {
		return results(func(_ sources, inv *inventory) {
			for i := range inv.Skills {
				change(&inv.Skills[i])
			}
		})
	}
	drops := func(drop func(sources, skill) bool) changed {
		return results(func(req sources, inv *inventory) {
			inv.Skills = slices.DeleteFunc(inv.Skills, func(s skill) bool { return drop(req, s) })
		})
	}
	// skips changes each skip, and drops those left with no reason.
	skips := func(change func(*skip)) changed {
		return results(func(_ sources, inv *inventory) {
			for i := range inv.Skipped {
				change(&inv.Skipped[i])
			}
			inv.Skipped = slices.DeleteFunc(inv.Skipped, func(s skip) bool { return s.Reason == "" })
		})
	}
	reasons := func(from, to string) changed {
		return skips(func(s *skip) { s.Reason = strings.Replace(s.Reason, from, to, 1) })
	}

	return []mutant{
		{must, "the last root wins", requests(func(s *sources) { s.Dirs = reversed(s.Dirs) })},
		{must, "roots are sorted", requests(func(s *sources) { s.Dirs = slices.Sorted(slices.Values(s.Dirs)) })},
		{must, "the last data skill wins", requests(func(s *sources) { s.Skills = reversed(s.Skills) })},
		{must, "a data skill beats a folder", results(func(req sources, inv *inventory) {
			for i, s := range inv.Skills {
				if slices.ContainsFunc(req.Skills, func(d contract.DataSkill) bool { return d.Name == s.Name }) {
					inv.Skills[i].Origin = "logical"
				}
			}
		})},
		{must, "data skills are left out", requests(func(s *sources) { s.Skills = nil })},
		{must, "a nameless data skill is dropped in silence", requests(func(s *sources) {
			s.Skills = slices.DeleteFunc(slices.Clone(s.Skills), func(d contract.DataSkill) bool { return d.Name == "" })
		})},
		{must, "the allowlist is applied", drops(func(req sources, s skill) bool { return req.Filter["sorter"] && !req.Filter[s.Name] })},
		{must, "the drop list is applied", drops(func(req sources, s skill) bool {
			allowed, listed := req.Filter[s.Name]
			return listed && !allowed
		})},
		{must, "the sample limit caps the skills", results(func(req sources, inv *inventory) {
			if req.SampleLimit > 0 {
				inv.Skills = first(inv.Skills, req.SampleLimit)
			}
		})},
		{must, "the default sample limit caps the skills", results(func(_ sources, inv *inventory) { inv.Skills = first(inv.Skills, 10) })},
		{must, "only one level is searched", drops(func(req sources, s skill) bool {
			return s.Origin == "fs" && strings.Count(below(req.Dirs, s.Location), "/") > 1
		})},
		{must, "a skill with no description ends the listing", results(func(_ sources, inv *inventory) {
			if slices.ContainsFunc(inv.Skills, func(s skill) bool { return s.Description == "" }) {
				*inv = inventory{Error: "no description"}
			}
		})},
		{must, "the name must be the folder's", drops(func(_ sources, s skill) bool { return s.Origin == "fs" && s.Name != folderOf(s.Location) })},
		{must, "every origin is fs", skills(func(s *skill) { s.Origin = "fs" })},
		{must, "a missing root is a skip", results(func(req sources, inv *inventory) {
			if i := slices.IndexFunc(req.Dirs, matches(`gone$`)); i >= 0 {
				inv.Skipped = append(inv.Skipped, skip{Location: req.Dirs[i], Reason: unreadable})
			}
		})},
		{must, "a missing root ends the listing", requests(func(s *sources) {
			if i := slices.IndexFunc(s.Dirs, matches(`gone$`)); i >= 0 {
				s.Dirs = s.Dirs[:i]
			}
		})},
		{must, "no frontmatter is malformed", skips(func(s *skip) {
			if !strings.HasPrefix(read(s.Location), "---") && s.Reason == missing {
				s.Reason = malformed
			}
		})},
		{must, "malformed is a missing name", reasons(malformed, missing)},
		{must, "a reason is spelt otherwise", reasons(malformed, "malformed")},
		{must, "duplicates are dropped in silence", reasons(duplicate, "")},
		{must, "broken links are dropped in silence", reasons(unreadable, "")},
		{must, "a skip has no location", skips(func(s *skip) { s.Location = "" })},
		{must, "one skip is kept for each reason", results(func(_ sources, inv *inventory) {
			inv.Skipped = slices.CompactFunc(inv.Skipped, func(a, b skip) bool { return a.Reason == b.Reason })
		})},
		{must, "a clash is blamed on the winner", results(func(_ sources, inv *inventory) {
			for i, s := range inv.Skipped {
				if s.Reason == duplicate {
					inv.Skipped[i].Location = inv.Skills[0].Location
				}
			}
		})},
		{should, "names that differ in letter case clash", results(func(_ sources, inv *inventory) {
			slices.SortFunc(inv.Skills, func(a, b skill) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
			inv.Skills = slices.CompactFunc(inv.Skills, func(a, b skill) bool { return strings.EqualFold(a.Name, b.Name) })
		})},
		{should, "a file that is not UTF-8 is malformed", skips(func(s *skip) {
			if s.Reason == unreadable && read(s.Location) != "" {
				s.Reason = malformed
			}
		})},

		{free, "another order", results(func(_ sources, inv *inventory) {
			slices.Reverse(inv.Skills)
			slices.Reverse(inv.Skipped)
		})},
		{free, "other locations for data skills", skills(func(s *skill) {
			if s.Origin == "logical" {
				s.Location = "memory:" + s.Name
			}
		})},
	}
}
