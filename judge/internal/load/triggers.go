package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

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
		// In a routing set of no one skill, a query for none is for none of the set's.
		if !q.Expected && q.Forbidden == nil && own.err != nil {
			q.Forbidden = parsed.Routed()
		}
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
	around := l.skillsAround(s.File)
	rivals = slices.Grow(rivals, len(around))
	for _, skill := range around {
		if !skill.Namesake && !strings.EqualFold(skill.Name, s.Name) {
			rivals = append(rivals, episode.SkillFolder{Name: skill.Name, Dir: skill.Dir, Bare: true})
		}
	}
	rivals = slices.Clip(rivals)
	l.rivals[key] = rivals
	return rivals
}

// skillsAround lists the skills of a test's repository, less those that Skip or git
// passes by. What git ignores, such as a virtual environment, holds other people's.
func (l *loader) skillsAround(test string) []neighbour {
	root := l.finder.Repository(test)
	ignored := l.ignoredIn(root)
	skips := func(file string) bool {
		name, _ := filepath.Rel(root, file) // it was found there
		if then, ok := l.past.name(file); ok {
			file = filepath.Join(l.past.Root, then)
		}
		_, isIgnored := slices.BinarySearch(ignored, filepath.ToSlash(name))
		return isIgnored || l.Skip != nil && l.Skip(file)
	}
	// A skipped folder that holds the test was named, so its skills take part.
	named := slices.DeleteFunc(repo.Ancestors(test), func(dir string) bool { return !skips(dir) })
	key := strings.Join(append(named, root), "\x00")
	skills, ok := l.around[key]
	if ok {
		return skills
	}
	skipsFolder := func(dir string) bool { return skips(dir) && !repo.Holds(dir, test) }
	taken := map[string]bool{}
	for _, skill := range l.finder.All(test) {
		if !skips(skill.File) && !slices.ContainsFunc(repo.Ancestors(skill.File), skipsFolder) &&
			l.confine(skill.File) == nil {
			name := strings.ToLower(skill.Name)
			skills, taken[name] = append(skills, neighbour{skill, filepath.Dir(skill.File), taken[name]}), true
		}
	}
	l.around[key] = skills
	return skills
}

// A neighbour is one of a repository's skills.
type neighbour struct {
	repo.Location
	Dir      string
	Namesake bool // an earlier one has its name
}
