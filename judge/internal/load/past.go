package load

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// A past is the checkout at a git ref, in a temporary folder. Only what is asked
// for is unpacked.
type past struct {
	*repo.Ref
	dir    string
	err    error                      // of unpacking
	skills map[string]*scenario.Skill // by path and includes; nil for a new one
	asked  map[string][2][]question   // by test file, then and now
}

// name returns the path in the checkout of a file in the temporary folder. A nil past has none.
func (p *past) name(file string) (string, bool) {
	if p == nil {
		return "", false
	}
	rel, err := filepath.Rel(p.dir, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// fetch unpacks a path in the temporary folder, and does nothing for any other.
func (p *past) fetch(file string) {
	if name, ok := p.name(file); ok {
		p.err = errors.Join(p.err, p.Unpack(p.dir, name))
	}
}

// earlier returns where a file of that time now lies, with its folder, or "" if there was none.
func (p *past) earlier(file string) string {
	resolved, inside := p.Path(file)
	if !inside {
		p.err = fmt.Errorf("%s lies outside the checkout, so %s has no version of it: use --baseline-skill",
			file, p.Name)
		return ""
	}
	// A link on the way may have led elsewhere then, or not have been there.
	for _, name := range []string{p.TypedPath(file), resolved} {
		then := filepath.Join(p.dir, name)
		if p.fetch(filepath.Dir(then)); filetree.Exists(then) {
			return then
		}
	}
	return ""
}

// setBaselineRef gives each scenario's baseline its skill as it was at a ref.
func (l *loader) setBaselineRef(ref *repo.Ref) error {
	dir, remove, err := scratch.Dir("skilltck-baseline-")
	l.suite.Cleanup = remove
	if err != nil {
		return err
	}
	dir = filepath.Join(filetree.Real(dir), filepath.Base(ref.Root))
	p := &past{Ref: ref, dir: dir, skills: map[string]*scenario.Skill{}, asked: map[string][2][]question{}}
	p.err = os.MkdirAll(filepath.Join(dir, ".git"), 0o755) // this marks it as a repository
	l.past, l.allowed, l.ignored[dir] = p, append(l.allowed, dir), nil
	var same, added []string
	for i := range l.suite.Scenarios {
		s := &l.suite.Scenarios[i]
		if s.NotRun != nil || s.Trigger != nil && l.Against == "" {
			continue
		}
		err := l.readPast(s)
		if l.Against != "" {
			s.New = s.BaselineSkill == nil || l.isNew(s)
			l.stageEarlierOthers(s)
		}
		switch err = errors.Join(err, p.err); {
		case err != nil:
			return fmt.Errorf("the skill %s at %s: %w", s.Name, ref.Name, err)
		case l.Against != "":
		case s.BaselineSkill == nil:
			added = append(added, s.Name)
		case s.BaselineSkill.Digest == s.Digest && (!l.Agent || !anyDiffers(ref, l.sourcesOfSkill(s.Path))):
			same = append(same, s.Name)
		}
	}
	l.warnOfSkills("new-skill", added, "the baseline has no skill where there was none at "+ref.Name)
	l.warnOfSkills("same-skill", same, "both arms get the same skill where it is as it was at "+ref.Name)
	return nil
}

// readPast gives a scenario its skills as they were, with the files that its
// includes matched then.
func (l *loader) readPast(s *scenario.Scenario) error {
	key := strings.Join(append([]string{s.Path}, s.Patterns...), "\x00")
	if _, ok := l.past.skills[key]; !ok {
		l.past.skills[key] = nil
		if file := l.past.earlier(s.Path); file != "" {
			earlier, err := l.readSkill(file, nil, slices.Concat(s.Patterns, l.Include))
			if err != nil {
				return textfile.Cause(err)
			}
			name, _ := l.past.name(file)
			earlier.Path = l.past.Name + ":" + name // as git writes it, and the same in every run
			l.past.skills[key] = &earlier
		}
	}
	s.BaselineSkill = l.past.skills[key]
	if s.BaselineSkill != nil && s.Setup != nil {
		s.Setup.Earlier = l.asTheyWere(s.Setup.Skills)
	}
	return nil
}

// asTheyWere returns the earlier version of each skill that had one.
func (l *loader) asTheyWere(skills []episode.SkillFolder) (earlier []episode.SkillFolder) {
	for _, now := range skills {
		if file := l.past.earlier(fileOf(now)); file != "" {
			l.past.err = errors.Join(l.past.err, l.confine(file))
			earlier = append(earlier, l.earlierThan(now, file))
		}
	}
	return earlier
}

// stageEarlierOthers gives the baseline a world's skills and a query's competitors
// as they were, since an edit to one of those may be what broke the scenario.
func (l *loader) stageEarlierOthers(s *scenario.Scenario) {
	if s.Setup == nil || s.BaselineSkill == nil || s.Trigger == nil && s.Setup.Others == nil {
		return
	}
	var rivals []episode.SkillFolder
	if s.Trigger != nil {
		l.past.listSkills()
		name, _ := l.past.Path(s.File)
		rivals = l.competitors(&scenario.Scenario{Skill: *s.BaselineSkill, File: filepath.Join(l.past.dir, name)})
	}
	s.Setup.EarlierOthers = rivals
	if whole := s.Setup.Others[:companions(s.Setup.Others)]; len(whole) > 0 || rivals == nil {
		s.Setup.EarlierOthers = withCompanions(l.asTheyWere(whole), rivals)
	}
}

// listSkills unpacks every SKILL.md.
func (p *past) listSkills() {
	isSkill := func(name string) bool { return path.Base(name) == skillmd.FileName }
	if _, done := p.skills[""]; !done {
		p.skills[""], p.err = nil, errors.Join(p.err, p.Unpack(p.dir, p.Files(isSkill)...))
	}
}

// A question is a prompt of a test file, with all that is asked of its response.
type question struct {
	line           int
	prompt, checks string
}

// isNew reports whether the ref lacked a scenario's prompt with this checklist.
func (l *loader) isNew(s *scenario.Scenario) bool {
	p := l.past
	if formatOfNamed(s.File) == caseFolder {
		return p.Differs(filepath.Dir(s.File), nil)
	}
	if !p.Differs(s.File, nil) {
		return false
	}
	asked, ok := p.asked[s.File]
	if !ok {
		asked = [2][]question{l.questionsOf(p.earlier(s.File)), l.questionsOf(s.File)}
		p.asked[s.File] = asked
	}
	return slices.ContainsFunc(asked[1], func(now question) bool {
		same := func(then question) bool { return then.prompt == now.prompt && then.checks == now.checks }
		isOurs := now.line == s.Line && strings.HasPrefix(s.Prompt+"\n\n", now.prompt+"\n\n") // inputs may follow
		return isOurs && !slices.ContainsFunc(asked[0], same)
	})
}

// questionsOf reads a test file. One that is absent or broken asks nothing.
func (l *loader) questionsOf(file string) (all []question) {
	if formatOfNamed(file) == markdownFile {
		parsed, err := parseMarkdown(file)
		for i := 0; err == nil && i < len(parsed.Tests); i++ {
			test, checks := parsed.Tests[i], ""
			for _, entry := range test.Items {
				checks += fmt.Sprintln(entry.Not, entry.Do, entry.Text)
			}
			all = append(all, question{test.Line, test.Prompt, checks})
			for _, q := range test.Queries {
				all = append(all, question{q.Line, q.Text, fmt.Sprint(q.Not)})
			}
		}
		return all
	}
	parsed, err := l.parseData(file, evalsFile)
	if err != nil {
		return nil
	}
	for _, c := range parsed.Cases {
		checks := fmt.Sprintln(c.Expected, c.Skill, c.Script, c.Activates, c.NoSkill)
		for _, it := range c.Items {
			checks += fmt.Sprintln(it.Kind, it.Text, it.Pattern)
			if r := it.Rule; r != nil {
				checks += fmt.Sprintln(r.Kind, r.Target, r.Pattern, r.Count)
			}
		}
		all = append(all, question{c.Line, c.Prompt, checks})
	}
	for _, q := range parsed.Queries {
		all = append(all, question{q.Line, q.Text, fmt.Sprintln(q.Expected, q.Skill, q.Alternatives, q.Forbidden)})
	}
	return all
}

func (l *loader) warnOfSkills(rule string, names []string, message string) {
	slices.Sort(names)
	if names != nil {
		listed := plain.Cut(strings.Join(slices.Compact(names), ", "), 200)
		l.warn(diag.Diagnostic{Rule: rule, Message: message + ": " + listed})
	}
}
