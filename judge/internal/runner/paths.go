package runner

import (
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
		return s.home, rest
	}
	return s.workspace, short(file) // a root refuses an absolute path
}

func (s *site) exists(file string) bool {
	root, name := s.rootOf(file)
	_, err := root.Stat(name)
	return err == nil
}

// modified reports whether a file was written to since the agent started.
func (s *site) modified(file string) bool {
	root, name := s.rootOf(file)
	info, err := root.Stat(name)
	return err != nil || info.ModTime().After(s.start)
}

// textAt returns the start of a file.
func (s *site) textAt(file string) string {
	const most = 1 << 20
	root, name := s.rootOf(file)
	data, _ := readStart(root, name, most)
	return string(data)
}
