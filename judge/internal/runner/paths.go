package runner

import (
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/sandbox"
)

// Where an episode says that the box was. Without bubblewrap its real place may
// differ from run to run, and would keep a judge's recorded replies from being used again.
const (
	shownWorkspace = sandbox.FixedWorkspace
	shownHome      = sandbox.FixedHome
)

// shownPaths replaces the box's folders as we know them, as its commands do, and
// as JSON writes them on Windows.
func shownPaths(box *sandbox.Box) *strings.Replacer {
	var pairs []string
	for _, folder := range [][2]string{{box.Workspace, shownWorkspace}, {box.Home, shownHome}} {
		escaped := strings.Trim(string(rawjson.Of(folder[0])), `"`)
		pairs = append(pairs, folder[0], folder[1], box.Inside(folder[0]), folder[1], escaped, folder[1])
	}
	return strings.NewReplacer(pairs...)
}

func (s *site) shown(text string) string { return s.paths.Replace(text) }

// short gives a shown path as an episode has it: from the workspace, or from "~/".
func short(file string) string {
	if rest, ok := strings.CutPrefix(file, shownHome+"/"); ok {
		return "~/" + rest
	}
	return strings.TrimPrefix(file, shownWorkspace+"/")
}

// long undoes short.
func long(file string) string {
	if path.IsAbs(file) {
		return file
	}
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return path.Join(shownHome, rest)
	}
	return path.Join(shownWorkspace, file)
}

// rootOf returns the folder that holds a shown path, and the path below it.
func (s *site) rootOf(file string) (*os.Root, string) {
	if rest, ok := strings.CutPrefix(file, shownHome+"/"); ok {
		return s.HomeRoot, rest
	}
	return s.WorkspaceRoot, short(file) // a root refuses an absolute path
}

// stat describes the file at a shown path, or returns nil.
func (s *site) stat(file string) fs.FileInfo {
	root, name := s.rootOf(file)
	info, _ := root.Stat(name)
	return info
}

// readStart returns the start of a regular file and its size. Anything else,
// such as a pipe or a link that leaves its folder, reads as empty.
func (s *site) readStart(shown string, most int) (data []byte, size int64) {
	root, name := s.rootOf(shown)
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, info.Size()
	}
	defer file.Close()
	data = make([]byte, min(info.Size(), int64(most)))
	n, _ := io.ReadFull(file, data) // a short read is not whole
	return data[:n], info.Size()
}

// textAt returns the start of a file.
func (s *site) textAt(file string) string {
	const most = 1 << 20
	data, _ := s.readStart(file, most)
	return string(data)
}

// skillFileAt names the file at a shown path as "skill/path", or returns "" if it
// belongs to no skill.
func (s *site) skillFileAt(file string) string {
	file += "/"
	for i := range s.skills {
		skill := &s.skills[i]
		if rest, ok := strings.CutPrefix(file, skill.shown); ok && strings.HasPrefix(rest, "/") {
			return skill.Name + "/" + strings.Trim(rest, "/")
		}
		for _, beside := range skill.Beside {
			if rest, ok := strings.CutPrefix(file, path.Join(skill.shown, beside.To)+"/"); ok {
				return skill.Name + "/" + path.Join(beside.To, rest)
			}
		}
	}
	return ""
}
