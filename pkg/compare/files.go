package compare

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// tree is the author's skills.
type tree struct {
	roots []string // the folders to ask a loader for, as absolute paths
	files []*file
	byID  map[string]*file
}

// file is one SKILL.md.
type file struct {
	Skill
	path  string // absolute
	depth int    // 1 for ROOT/name/SKILL.md, and 0 for a skill that was named itself
}

// find reads the skills under paths.
func find(paths []string) (*tree, error) {
	t := &tree{byID: map[string]*file{}}
	for _, path := range paths {
		root, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		for entry := range discover.Walk([]string{path}) {
			switch {
			case entry.Kind == discover.Skill || entry.Kind == discover.Miscased:
				below, _ := filepath.Rel(path, entry.Location) // the walk joined it to path
				t.add(entry, root, below)
			case entry.Fault != nil && entry.Fault.Severity == diag.Error: // it may hide skills
				return nil, *entry.Fault
			case entry.IsRoot:
				return nil, fmt.Errorf("%s is neither a folder nor a SKILL.md; %s", entry.Location, nameTheFolder)
			}
		}
	}
	if len(t.files) == 0 {
		return nil, fmt.Errorf("there is no SKILL.md under %q; %s", paths, nameTheFolder)
	}
	return t, nil
}

const nameTheFolder = "name the folder that holds the skills"

// add keeps a file, unless it was reached before by another path.
func (t *tree) add(entry discover.Entry, root, below string) {
	id, depth := filetree.Real(entry.Location), strings.Count(below, string(filepath.Separator))
	if depth > 0 && !slices.Contains(t.roots, root) {
		t.roots = append(t.roots, root)
	}
	if t.byID[id] != nil {
		return
	}
	f := &file{Skill: read(entry), path: filepath.Join(root, below), depth: depth}
	t.byID[id], t.files = f, append(t.files, f)
	if entry.Kind == discover.Miscased {
		// Some loaders that take skill.md report it as SKILL.md.
		t.byID[filetree.Real(filepath.Join(filepath.Dir(entry.Location), skillmd.FileName))] = f
	}
}

// report has the files, and no loaders yet.
func (t *tree) report() *Report {
	return &Report{Version: 1, Skills: slice.Map(t.files, func(f *file) Skill { return f.Skill })}
}

func read(entry discover.Entry) Skill {
	skill := Skill{Location: entry.Location}
	parsed, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(entry.Location)
	faults, _ := errors.AsType[diag.List](err)
	if err == nil {
		skill.Name, skill.Description, faults = parsed.Name, parsed.Description, parsed.Repairs
	}
	switch {
	case entry.Kind == discover.Miscased:
		skill.Fault = "the file is not named exactly " + skillmd.FileName
	case len(faults) > 0:
		skill.Fault = faults[0].Message
	}
	return skill
}
