package load

import (
	"cmp"
	"errors"
	"fmt"
	"os"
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
)

// pastName returns the path in the checkout of a file in the copy of a git ref.
func (l *loader) pastName(file string) (string, bool) {
	if l.past == nil {
		return "", false
	}
	rel, err := filepath.Rel(l.past.Copy, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// setBaselineRef gives each scenario's baseline its skill as it was at a ref.
func (l *loader) setBaselineRef(ref *repo.Ref) error {
	dir, remove, err := scratch.Dir("skilltck-baseline-")
	l.suite.Cleanup = remove
	if err != nil {
		return err
	}
	ref.Copy = filepath.Join(filetree.Real(dir), filepath.Base(ref.Root))
	ref.Err = os.MkdirAll(filepath.Join(ref.Copy, ".git"), 0o755) // this marks it as a repository
	l.past, l.allowed = ref, append(l.allowed, ref.Copy)
	l.ignored.Get(ref.Copy, func() []string { return nil }) // git cannot be asked there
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
		switch err = errors.Join(err, ref.Err); {
		case err != nil:
			return fmt.Errorf("the skill %s at %s: %w", s.Name, ref.Name, err)
		case l.Against != "":
		case s.BaselineSkill == nil:
			added = append(added, s.Name)
		case s.BaselineSkill.Digest == s.Digest && (!l.Agent || !l.skillDiffers(ref, s.Path)):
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
	file := l.past.Earlier(s.Path)
	if file == "" {
		return nil
	}
	earlier, err := l.skill(file, nil, slices.Concat(s.Patterns, l.Include))
	if err != nil {
		return textfile.Cause(err)
	}
	name, _ := l.pastName(file)
	earlier.Path = l.past.Name + ":" + name // as git writes it, and the same in every run
	s.BaselineSkill = &earlier
	if s.Setup != nil {
		s.Setup.Earlier = l.asTheyWere(s.Setup.Skills)
	}
	return nil
}

// asTheyWere returns the earlier version of each skill that had one.
func (l *loader) asTheyWere(skills []episode.SkillFolder) (earlier []episode.SkillFolder) {
	for _, now := range skills {
		if file := l.past.Earlier(fileOf(now)); file != "" {
			l.past.Err = errors.Join(l.past.Err, l.confine(file))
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
		l.past.UnpackSkills()
		name, _ := repo.Within(l.past.Root, s.File)
		rivals = l.competitors(filepath.Join(l.past.Copy, name), s.BaselineSkill.Name)
	}
	s.Setup.EarlierOthers = rivals
	if whole := companions(s.Setup.Others); len(whole) > 0 || rivals == nil {
		s.Setup.EarlierOthers = withCompanions(l.asTheyWere(whole), rivals)
	}
}

func (l *loader) warnOfSkills(rule string, names []string, message string) {
	slices.Sort(names)
	if names != nil {
		listed := plain.Cut(strings.Join(slices.Compact(names), ", "), 200)
		l.warn(diag.Diagnostic{Rule: rule, Message: message + ": " + listed})
	}
}

// setBaselineSkill sends the earlier version with its own copies of the files
// that go with the current one.
func (l *loader) setBaselineSkill() error {
	file, err := repo.SkillFile(l.BaselineSkill)
	if err != nil {
		return err
	}
	first := ""
	for i := range l.suite.Scenarios {
		s := &l.suite.Scenarios[i]
		if s.NotRun != nil || s.Trigger != nil {
			continue
		}
		earlier, err := l.skill(file, nil, s.Included)
		if err != nil {
			return err
		}
		s.BaselineSkill = &earlier
		if s.Setup != nil { // it gets a plugin's other skills as they are
			s.Setup.Earlier = slices.Clone(s.Setup.Skills)
			s.Setup.Earlier[0] = l.earlierThan(s.Setup.Skills[0], file)
		}
		if first == "" {
			first = s.Path
			l.compareBaseline(s)
		} else if filetree.Real(s.Path) != filetree.Real(first) {
			const rule = "a baseline skill stands in for one skill"
			return fmt.Errorf("%s, but the scenarios test %s and %s: run one skill's scenarios", rule, first, s.Path)
		}
	}
	return nil
}

// compareBaseline warns of a baseline skill that is no earlier version.
func (l *loader) compareBaseline(s *scenario.Scenario) {
	file := s.BaselineSkill.Path
	switch name := repo.Locate(file).Declared; {
	case s.BaselineSkill.Digest == s.Digest && (!l.Agent || filetree.Real(file) == filetree.Real(s.Path)):
		const message = "the baseline skill is the same as the one under test"
		l.warn(diag.Diagnostic{Location: file, Rule: "same-skill", Message: message})
	case name != "" && !strings.EqualFold(name, s.Name):
		l.warn(diag.Diagnostic{
			Location: file, Rule: "other-skill",
			Message: fmt.Sprintf("the baseline skill is %q, and the one under test is %q", name, s.Name),
			Fix:     "unless the skill was renamed, give --baseline-skill an earlier version of it",
		})
	}
}

// earlierThan describes an earlier version of a skill. It leaves out the tests of both.
func (l *loader) earlierThan(now episode.SkillFolder, file string) episode.SkillFolder {
	earlier := l.installed(cmp.Or(repo.Locate(file).Declared, now.Name), file)
	earlier.Leave = append(earlier.Leave, slices.DeleteFunc(slices.Clone(now.Leave), func(name string) bool {
		return slices.Contains(l.linksOf(now.Dir).symlinks, name)
	})...)
	own := earlier.Beside
	earlier.TakePlaceOf(now)
	// A copy of the skill may lie where its links lead nowhere, and a plugin shares
	// whole folders. Both borrow those of today, and their own files go over them.
	earlier.Beside = slices.DeleteFunc(slices.Clone(now.Beside), func(file episode.Input) bool {
		return l.past != nil && now.Plugin == "" || !strings.HasPrefix(file.To, "../")
	})
	earlier.Beside = append(earlier.Beside, own...)
	return earlier
}
