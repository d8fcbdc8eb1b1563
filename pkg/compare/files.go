package compare

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// tree is the author's skills.
type tree struct {
	roots []string // the folders to ask a loader for, as absolute paths
	files []*file
	byID  map[string]*file
	// control gives, for each depth, a root that holds just a valid skill at that depth.
	control map[int]func() (string, error)
}

// file is one SKILL.md.
type file struct {
	Skill
	depth int // 1 for ROOT/name/SKILL.md, and 0 for a skill that was named itself
	// alone returns a root that holds just a copy of the file.
	alone func() (string, error)
}

// errNoCopy is the error of alone for a file that cannot be read.
var errNoCopy = errors.New("the file cannot be read")

// find reads the skills under paths. Copies of them will go under stage.
func find(paths []string, stage string) (*tree, error) {
	t := &tree{byID: map[string]*file{}, control: map[int]func() (string, error){}}
	for _, path := range paths {
		root, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		for entry := range discover.Walk([]string{path}) {
			if entry.Kind != discover.Skill && entry.Kind != discover.Miscased {
				if err := unsearchable(entry); err != nil {
					return nil, err
				}
				continue
			}
			below, _ := filepath.Rel(path, entry.Location) // the walk joined it to path
			f := &file{depth: strings.Count(below, string(filepath.Separator))}
			if f.depth > 0 && !slices.Contains(t.roots, root) {
				t.roots = append(t.roots, root)
			}
			if !t.add(f, entry) {
				continue
			}
			f.Skill = read(entry)
			copyRoot := filepath.Join(stage, strconv.Itoa(len(t.files)))
			f.alone = sync.OnceValues(func() (string, error) { return copyRoot, copySkill(filepath.Join(root, below), copyRoot) })
			if t.control[f.depth] == nil {
				t.control[f.depth] = sync.OnceValues(func() (string, error) { return writeControl(stage, f.depth) })
			}
		}
	}
	if len(t.files) == 0 {
		return nil, fmt.Errorf("there is no SKILL.md under %q; name the folder that holds the skills", paths)
	}
	return t, nil
}

// unsearchable is the error for an entry that may hide skills from the comparison.
func unsearchable(entry discover.Entry) error {
	switch {
	case entry.Fault != nil && entry.Fault.Severity == diag.Error:
		return *entry.Fault
	case entry.IsRoot:
		return fmt.Errorf("%s is neither a folder nor a SKILL.md; name the folder that holds the skills", entry.Location)
	}
	return nil
}

// add reports whether the file is new, and not one reached before by another path.
func (t *tree) add(f *file, entry discover.Entry) bool {
	id := filetree.Real(entry.Location)
	if t.byID[id] != nil {
		return false
	}
	t.byID[id], t.files = f, append(t.files, f)
	if entry.Kind == discover.Miscased {
		// Some loaders that take skill.md report it as SKILL.md.
		t.byID[filetree.Real(filepath.Join(filepath.Dir(entry.Location), skillmd.FileName))] = f
	}
	return true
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

// copySkill copies a file into root, under its own folder's name.
func copySkill(path, root string) error {
	data, err := textfile.Read(path, skillmd.MaxSize)
	if err != nil {
		return errNoCopy
	}
	return write(filepath.Join(root, filepath.Base(filepath.Dir(path)), filepath.Base(path)), data)
}

func writeControl(stage string, depth int) (root string, err error) {
	root = filepath.Join(stage, "depth-"+strconv.Itoa(depth))
	path := filepath.Join(root, strings.Repeat("control/", depth), skillmd.FileName)
	return root, write(path, []byte("---\nname: control\ndescription: Shows how deep a loader looks.\n---\n\nNothing.\n"))
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot write a temporary skill: %w", err)
	}
	return os.WriteFile(path, data, 0o600)
}
