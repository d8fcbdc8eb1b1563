package load

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// openRef finds a git ref in the checkout of the first path.
func openRef(paths []string, name string) (*repo.Ref, error) {
	dir := "."
	if len(paths) > 0 {
		dir = paths[0]
	}
	if !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	return repo.OpenRef(dir, name)
}

// keepChanged leaves out the scenarios, and the warnings, that no change touches.
func (l *loader) keepChanged(ref *repo.Ref) error {
	listingChanged, err := listingDiffers(ref)
	if err != nil {
		return err
	}
	before := len(l.suite.Scenarios)
	if before+len(l.suite.Warnings) > 0 {
		l.suite.Changed = ref.Name
	}
	files := map[string]bool{}
	l.suite.Scenarios = slices.DeleteFunc(l.suite.Scenarios, func(s scenario.Scenario) bool {
		// Every description competes for every query, and a new name may lose a test its skill.
		kept := listingChanged && (s.Trigger != nil || s.NotRun != nil && s.NotRun.Reason == scenario.SkillNotFound) || l.differs(ref, s)
		files[s.File] = files[s.File] || kept
		return !kept
	})
	l.suite.Warnings = slices.DeleteFunc(l.suite.Warnings, func(d diag.Diagnostic) bool { return !files[d.Location] && !ref.Differs(d.Location, nil) })
	l.suite.Filtered = l.suite.Filtered || len(l.suite.Scenarios) < before
	return nil
}

// differs reports whether anything that a scenario is made of has changed. A
// skill's other tests are no part of it, although they may lie in its folder.
func (l *loader) differs(ref *repo.Ref, s scenario.Scenario) bool {
	if s.Path != "" && ref.Differs(s.Path, nil) {
		return true
	}
	// An input that is gone is among no scenario's sources.
	if s.NotRun != nil && (s.NotRun.Reason == scenario.MissingInput || s.NotRun.Reason == scenario.Invalid) && ref.Differs(filepath.Dir(s.File), nil) {
		return true
	}
	return slices.ContainsFunc(s.Sources, func(source string) bool {
		if own, isSkill := l.folders[source]; isSkill || source == filepath.Dir(s.Path) && s.Path != "" {
			own = cmp.Or(own, l.folder(source))
			return ref.Differs(source, own.leaves)
		}
		return ref.Differs(source, nil)
	})
}

// listingDiffers reports whether a skill came or went, or is offered in other words.
func listingDiffers(ref *repo.Ref) (bool, error) {
	var edited []string
	for _, name := range ref.Changed {
		if path.Base(name) != skillmd.FileName {
			continue
		}
		if !ref.Had(name) {
			return true, nil
		}
		edited = append(edited, name)
	}
	contents, err := ref.Read(edited...)
	for i, before := range contents {
		now, _ := textfile.Read(filepath.Join(ref.Root, edited[i]), MaxFileSize) // a file that is gone lists nothing
		if listing(before) != listing(now) {
			return true, nil
		}
	}
	return false, err
}

// listing gives the parts of a SKILL.md by which an agent chooses it.
func listing(data []byte) string {
	skill, err := skillmd.Parser{Lenient: true, NoBody: true}.Parse(data)
	if err != nil {
		return ""
	}
	keys := skill.Fields()
	return fmt.Sprintln(skill.Name, skill.Description, keys["when_to_use"], keys["disable-model-invocation"])
}

// A past is the skills of a git ref, unpacked in a temporary folder.
type past struct {
	*repo.Ref
	dir      string
	unpacked map[string]string // from a skill's file now to the one then, or to "" if it is new
}

// fileOf returns where a skill's file of that time now lies, or "" if there was none.
func (p *past) fileOf(file string) (string, error) {
	if earlier, ok := p.unpacked[file]; ok {
		return earlier, nil
	}
	folder, inside := p.Path(filepath.Dir(file))
	if !inside {
		return "", fmt.Errorf("%s lies outside the checkout, so %s has no version of it: use --baseline-skill", file, p.Name)
	}
	if !p.Had(path.Join(folder, filepath.Base(file))) {
		p.unpacked[file] = ""
		return "", nil
	}
	to := filepath.Join(p.dir, strconv.Itoa(len(p.unpacked)), filepath.Base(filepath.Join(p.Root, folder)))
	p.unpacked[file] = filepath.Join(to, filepath.Base(file))
	return p.unpacked[file], p.Unpack(folder, to)
}

// setBaselineRef gives each scenario's baseline its skill's whole folder at a ref.
func (l *loader) setBaselineRef(ref *repo.Ref) error {
	dir, remove, err := scratch.Dir("skilltck-baseline-")
	l.suite.Cleanup = remove
	if err != nil {
		return err
	}
	p, read := &past{ref, dir, map[string]string{}}, map[string]*scenario.Skill{}
	var same, added []string
	for i := range l.suite.Scenarios {
		s := &l.suite.Scenarios[i]
		if s.NotRun != nil || s.Trigger != nil {
			continue
		}
		key := strings.Join(append([]string{s.Path}, s.Patterns...), "\x00")
		earlier, ok := read[key]
		if !ok {
			earlier, err = l.readPast(p, s)
			read[key] = earlier
		}
		if err == nil && earlier != nil {
			s.BaselineSkill, err = earlier, l.stagePast(p, s)
		}
		switch {
		case err != nil:
			return fmt.Errorf("the skill %s at %s: %w", s.Name, ref.Name, err)
		case ok:
		case earlier == nil:
			added = append(added, s.Name)
		case earlier.Digest == s.Digest && (!l.Agent || !l.differs(ref, scenario.Scenario{Skill: s.Skill, Sources: []string{filepath.Dir(s.Path)}})):
			same = append(same, s.Name)
		}
	}
	l.warnOfSkills("new-skill", added, "the baseline has no skill where there was none at "+ref.Name)
	l.warnOfSkills("same-skill", same, "both arms get the same skill where it is as it was at "+ref.Name)
	return nil
}

// readPast reads a scenario's skill as it was, with the files that its includes
// matched then. It returns nil for a new skill.
func (l *loader) readPast(p *past, s *scenario.Scenario) (*scenario.Skill, error) {
	file, err := p.fileOf(s.Path)
	if file == "" || err != nil {
		return nil, err
	}
	earlier, err := l.readSkill(file, nil, slices.Concat(s.Patterns, l.Include))
	name, _ := p.Path(s.Path)
	earlier.Path = p.Name + ":" + name // as git writes it, and the same in every run
	return &earlier, textfile.Cause(err)
}

// stagePast installs, in the baseline, each of a scenario's skills that was there.
func (l *loader) stagePast(p *past, s *scenario.Scenario) error {
	if s.Setup == nil {
		return nil
	}
	for _, now := range s.Setup.Skills {
		file, err := p.fileOf(cmp.Or(now.File, filepath.Join(now.Dir, skillmd.FileName)))
		if err != nil {
			return err
		}
		if file != "" {
			s.Setup.Earlier = append(s.Setup.Earlier, l.earlierThan(now, file))
		}
	}
	return nil
}

func (l *loader) warnOfSkills(rule string, names []string, message string) {
	slices.Sort(names)
	if names != nil {
		l.warn(diag.Diagnostic{Rule: rule, Message: message + ": " + plain.Cut(strings.Join(slices.Compact(names), ", "), 200)})
	}
}
