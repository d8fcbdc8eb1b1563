package skillmd

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// folder looks for the files that a skill's text names. It reads folders rather
// than opening files, since some systems open a file by any letter case.
type folder struct {
	dir      string
	listings map[string][]fs.DirEntry // by their clean paths from dir
}

// openFolder takes the entries beside a SKILL.md, if the caller has read them. If it
// is a symlink with nothing beside it, the skill's files are those beside its target.
func openFolder(location string, beside []fs.DirEntry) *folder {
	if beside == nil {
		beside, _ = os.ReadDir(filepath.Dir(location))
	}
	if len(beside) == 1 && beside[0].Type()&fs.ModeSymlink != 0 {
		return &folder{filepath.Dir(filetree.Real(location)), map[string][]fs.DirEntry{}}
	}
	return &folder{filepath.Dir(location), map[string][]fs.DirEntry{".": beside}}
}

// at does not clean, so that ".." leaves a linked folder as the system does.
func (f *folder) at(file string) string {
	return f.dir + string(filepath.Separator) + filepath.FromSlash(file)
}

func (f *folder) exists(file string) bool { return filetree.Exists(f.at(file)) }

// find returns the path of a file as the folders spell it, or "" if there is
// none in any letter case.
func (f *folder) find(file string) (spelled string) {
	// A folder above the skill may hold thousands of others, and is not read.
	if strings.HasPrefix(file+"/", "../") || file == "." {
		if f.exists(file) {
			return file
		}
		return ""
	}
	spelled = "."
	for name := range strings.SplitSeq(file, "/") {
		name = f.entry(spelled, name)
		if name == "" {
			return ""
		}
		spelled = path.Join(spelled, name)
	}
	return spelled
}

// entry returns a name as dir spells it, or "".
func (f *folder) entry(dir, name string) (spelled string) {
	entries, read := f.listings[dir]
	if !read {
		entries, _ = os.ReadDir(f.at(dir))
		f.listings[dir] = entries
	}
	for _, entry := range entries {
		listed := norm.NFC.String(entry.Name()) // macOS may store a name decomposed
		switch {
		case !strings.EqualFold(listed, name):
		case entry.Type()&fs.ModeSymlink != 0 && !f.exists(dir+"/"+entry.Name()):
		case listed == name:
			return name
		default:
			spelled = listed
		}
	}
	return spelled
}

// travelsWith reports whether a file outside the skill is installed together
// with it: as a part of another skill, or of the plugin that holds both.
func (f *folder) travelsWith(file string) bool {
	for dir := file; ; dir = path.Dir(dir) {
		if f.exists(dir + "/" + FileName) {
			return true
		}
		if path.Base(dir) == ".." {
			break
		}
	}
	const deepest = 3 // how far below its plugin's root a skill may lie
	for up := strings.Count(file+"/", "../"); up <= deepest; up++ {
		root := strings.Repeat("../", up)
		if f.exists(root+".claude-plugin/plugin.json") || f.exists(root+"plugin.json") {
			return true
		}
	}
	return false
}
