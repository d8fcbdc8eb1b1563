package load

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// openRef finds a git ref, or its merge base with HEAD, in the checkout of the first path.
func openRef(paths []string, name string, mergeBase bool) (*repo.Ref, error) {
	dir := "."
	if len(paths) > 0 {
		dir = paths[0]
	}
	if !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	return repo.OpenRef(dir, name, mergeBase)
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
		kept := listingChanged && (s.Trigger != nil || s.NotRun != nil && s.NotRun.Reason == scenario.SkillNotFound) ||
			differs(ref, s)
		files[s.File], files[s.Path] = files[s.File] || kept, files[s.Path] || kept
		return !kept
	})
	l.suite.Warnings = slices.DeleteFunc(l.suite.Warnings, func(d diag.Diagnostic) bool { return !files[d.Location] && !ref.Differs(d.Location, nil) })
	l.suite.Filtered = l.suite.Filtered || len(l.suite.Scenarios) < before
	return nil
}

// differs reports whether anything that a scenario is made of has changed.
func differs(ref *repo.Ref, s scenario.Scenario) bool {
	// An input that is gone is among no scenario's sources.
	lacksInput := s.NotRun != nil && (s.NotRun.Reason == scenario.MissingInput || s.NotRun.Reason == scenario.Invalid)
	return lacksInput && ref.Differs(filepath.Dir(s.File), nil) || anyDiffers(ref, s.Sources)
}

func anyDiffers(ref *repo.Ref, sources []scenario.Dependency) bool {
	return slices.ContainsFunc(sources, func(source scenario.Dependency) bool {
		if _, inside := ref.Path(source.Path); !inside && filepath.Base(source.Path) == settingsFile {
			return false // the settings of another checkout have no earlier version here
		}
		return ref.Differs(source.Path, func(name string) bool {
			return slices.ContainsFunc(source.Leave, func(left string) bool {
				return strings.HasPrefix(name+"/", left+"/")
			})
		})
	})
}

// listingDiffers reports whether a skill came or went, or is offered in other words.
func listingDiffers(ref *repo.Ref) (bool, error) {
	var edited []string
	for _, name := range ref.Changed {
		// A linked folder or a submodule may hold any skill.
		if ref.WasLink(name) || isFolder(filepath.Join(ref.Root, name)) {
			return true, nil
		}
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
