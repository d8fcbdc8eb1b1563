package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

// readQueries adds the queries of a trigger set or a routing set.
func (l *loader) readQueries(file, owner string, parsed *evals.File, own found) {
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	parsed.SplitByName(stem)
	var named lazy.Map[found]
	routed, read := parsed.Routed(), 0
	for _, q := range parsed.Queries {
		// In a routing set of no one skill, a query for none is for none of the set's.
		if !q.Expected && q.Forbidden == nil && own.err != nil {
			q.Forbidden = routed
		}
		name := q.Skill
		if !q.Expected && q.Forbidden != nil {
			name = q.Forbidden[0]
		}
		skill := own
		if name != "" {
			skill = named.Get(name, func() found { return foundAs(l.finder.Named(file, name)) })
		}
		// A skill's own set may send a query to a skill that this repository lacks.
		if skill.err != nil && own.err == nil && q.Expected && name != "" && (parsed.Skill != "" || repo.Holds(filepath.Dir(own.file), file)) {
			q, skill = evals.Query{ID: q.ID, Text: q.Text, Line: q.Line, Split: q.Split, Problems: q.Problems}, own
		}
		if !l.wants(skill) {
			continue
		}
		read++
		if s, ok := l.query(file, owner+"/"+stem, q, skill); ok {
			l.add(s)
		}
	}
	l.suite.Filtered = l.suite.Filtered || 0 < read && read < len(parsed.Queries)
}

// query makes a scenario of a query, and reports whether the filters keep it.
func (l *loader) query(file, group string, q evals.Query, skill found) (scenario.Scenario, bool) {
	s := scenario.Scenario{Title: plain.Cut(plain.OneLine(q.Text), 100), File: file, Line: q.Line, Prompt: q.Text}
	if !l.admit(&s, group, cmp.Or(q.ID, q.Text)) {
		return s, false
	}
	refuseFor(&s, q.Problems)
	if l.Agent {
		l.attachSkill(&s, nil, skill)
	} else if skill.err == nil {
		s.Name, s.Path = repo.SkillName(skill.file), skill.file
	}
	l.makeQuery(&s, q)
	return s, true
}

// makeQuery gives a scenario the checklist of a query, and the skills that compete.
func (l *loader) makeQuery(s *scenario.Scenario, q evals.Query) {
	s.Trigger = &scenario.Trigger{Expected: q.Expected, Split: q.Split}
	if s.Setup != nil {
		s.Setup.Others = l.competitors(s.File, s.Name)
	}
	forbidden := l.namesOf(s, q.Forbidden)
	s.Checklist = nil
	if q.Expected {
		s.Checklist = append(s.Checklist, activation(false, append([]string{s.Name}, l.namesOf(s, q.Alternatives)...)...))
	} else if !slices.Contains(forbidden, s.Name) {
		forbidden = slices.Insert(forbidden, 0, s.Name)
	}
	for _, name := range forbidden {
		if q.Expected && slices.Contains(s.Checklist[0].Rule.Skills, name) {
			s.Refuse(scenario.Invalid, "line %d: the query both allows and forbids %q: remove one", s.Line, name)
		}
		s.Checklist = append(s.Checklist, activation(true, name))
	}
}

// namesOf gives skills by the names in their frontmatter, where a set has their
// folders'. One that the repository lacks keeps its name, and is never chosen.
func (l *loader) namesOf(s *scenario.Scenario, typed []string) (names []string) {
	for _, name := range typed {
		if file, err := l.finder.Named(s.File, name); err == nil {
			name = repo.SkillName(file)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func activation(forbidden bool, skills ...string) scenario.Item {
	return scenario.Item{
		Text: "activates `" + strings.Join(skills, "` or `") + "`", Kind: scenario.KindOf(forbidden),
		Rule: &scenario.Rule{Kind: check.Activates, Skills: skills},
	}
}

// competitors gives a test's neighbours as an agent gets them.
func (l *loader) competitors(test, skill string) []episode.SkillFolder {
	return l.rivals.Get(test+"\x00"+skill, func() []episode.SkillFolder {
		neighbours := l.neighbours(test, skill)
		rivals := slices.Grow([]episode.SkillFolder(nil), len(neighbours))
		for _, other := range neighbours {
			rivals = append(rivals, episode.SkillFolder{Name: other.Name, Dir: other.Dir, Bare: true})
		}
		return slices.Clip(rivals)
	})
}

// neighbours lists the other skills of a test's repository, one of each name.
func (l *loader) neighbours(test, skill string) []repo.Location {
	taken := map[string]bool{strings.ToLower(skill): true}
	return slices.DeleteFunc(slices.Clone(l.skillsAround(test)), func(other repo.Location) bool {
		name := strings.ToLower(other.Name)
		isNamesake := taken[name]
		taken[name] = true
		return isNamesake
	})
}

// skillsAround lists the skills of a test's repository, less those that Skip or git
// passes by. What git ignores, such as a virtual environment, holds other people's.
func (l *loader) skillsAround(test string) []repo.Location {
	root := l.finder.Repository(test)
	ignored := l.ignoredIn(root)
	skips := func(file string) bool {
		name, _ := filepath.Rel(root, file) // it was found there
		if then, isPast := l.pastName(file); isPast {
			file = filepath.Join(l.past.Root, then)
		}
		_, isIgnored := slices.BinarySearch(ignored, filepath.ToSlash(name))
		return isIgnored || l.skips(file)
	}
	// A skipped folder that holds the test was named, so its skills take part.
	named := slices.DeleteFunc(repo.Ancestors(test), func(dir string) bool { return !skips(dir) })
	skipsFolder := func(dir string) bool { return skips(dir) && !repo.Holds(dir, test) }
	return l.around.Get(strings.Join(append(named, root), "\x00"), func() []repo.Location {
		return slices.DeleteFunc(slices.Clone(l.finder.All(test)), func(skill repo.Location) bool {
			return skips(skill.File) || slices.ContainsFunc(repo.Ancestors(skill.File), skipsFolder) ||
				l.confine(skill.File) != nil
		})
	})
}
