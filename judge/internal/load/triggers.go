package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/gitignore"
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
	named, read := map[string]found{"": own}, 0
	for _, q := range parsed.Queries {
		name := q.Skill
		if !q.Expected && q.Forbidden != nil {
			name = q.Forbidden[0]
		}
		skill, ok := named[name]
		if !ok {
			skill.file, skill.err = l.finder.Named(file, name)
			named[name] = skill
		}
		// A skill's own set may send a query to a skill that this repository lacks.
		if skill.err != nil && own.err == nil && q.Expected && name != "" && (parsed.Skill != "" || repo.Holds(filepath.Dir(own.file), file)) {
			q, skill = evals.Query{ID: q.ID, Text: q.Text, Line: q.Line, Split: q.Split, Problems: q.Problems}, own
		}
		if !l.wants(skill.file, skill.err) {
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
		l.attachSkill(&s, nil, skill.file, skill.err)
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
		s.Setup.Others = l.competitors(s)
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

// competitors lists the other skills of the repository, one of each name.
func (l *loader) competitors(s *scenario.Scenario) []episode.SkillFolder {
	key := s.File + "\x00" + s.Name
	rivals, ok := l.rivals[key]
	if ok {
		return rivals
	}
	taken := map[string]bool{strings.ToLower(s.Name): true}
	for _, skill := range l.skillsAround(s.File) {
		if name := strings.ToLower(skill.Name); !taken[name] {
			rivals, taken[name] = append(rivals, episode.SkillFolder{Name: skill.Name, Dir: filepath.Dir(skill.File), Bare: true}), true
		}
	}
	l.rivals[key] = rivals
	return rivals
}

// skillsAround lists the skills of a test's repository, less those that Skip or git
// passes by. What git ignores, such as a virtual environment, holds other people's.
func (l *loader) skillsAround(test string) []repo.Location {
	root := l.finder.Repository(test)
	ignored, asked := l.ignored[root]
	if !asked {
		ignored = map[string]bool{}
		for _, name := range gitignore.Below(root) {
			ignored[filepath.Join(root, name)] = true
		}
		l.ignored[root] = ignored
	}
	skips := func(path string) bool { return ignored[filepath.Clean(path)] || l.Skip != nil && l.Skip(path) }
	skipsFolder := func(dir string) bool { return skips(dir) && !repo.Holds(dir, test) }
	return slices.DeleteFunc(slices.Clone(l.finder.All(test)), func(skill repo.Location) bool {
		return skips(skill.File) || slices.ContainsFunc(repo.Ancestors(skill.File), skipsFolder)
	})
}
