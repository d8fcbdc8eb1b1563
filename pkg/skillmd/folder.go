package skillmd

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
)

// folder looks for the files that a skill's text names. It reads folders rather
// than opening files, since some systems open a file by any letter case.
type folder struct {
	dir      string
	beside   []fs.DirEntry                      // the entries of dir, or nil if they have not been read
	listings lazy.Map[map[string][]fs.DirEntry] // by their clean paths from dir, then by folded name
}

// openFolder takes the entries beside a SKILL.md, if the caller has read them. If it
// is a symlink with nothing beside it, the skill's files are those beside its target.
func openFolder(location string, beside []fs.DirEntry) *folder {
	if beside == nil {
		beside, _ = os.ReadDir(filepath.Dir(location))
	}
	if len(beside) == 1 && beside[0].Type()&fs.ModeSymlink != 0 {
		location, beside = filetree.Real(location), nil
	}
	return &folder{dir: filepath.Dir(location), beside: beside}
}

// at does not clean, so that ".." leaves a linked folder as the system does.
func (f *folder) at(file string) string {
	return f.dir + string(filepath.Separator) + filepath.FromSlash(file)
}

func (f *folder) exists(file string) bool { return filetree.Exists(f.at(file)) }

// find returns the path of a file as the folders spell it, or "" if there is
// none in any letter case.
func (f *folder) find(file string) (spelled string) {
	// A folder above the skill may hold thousands of others, and is not read: no listing has "..".
	if (strings.HasPrefix(file+"/", "../") || file == ".") && f.exists(file) {
		return file
	}
	spelled = "."
	for name := range strings.SplitSeq(file, "/") {
		if name = f.entry(spelled, name); name == "" {
			return ""
		}
		spelled = path.Join(spelled, name)
	}
	return spelled
}

// folded is the same for names that differ in letter case, or that macOS has decomposed.
func folded(name string) string { return strings.ToUpper(norm.NFC.String(name)) }

// entry returns a name as dir spells it, or "".
func (f *folder) entry(dir, name string) (spelled string) {
	listing := f.listings.Get(dir, func() map[string][]fs.DirEntry {
		entries, byName := f.beside, map[string][]fs.DirEntry{}
		if dir != "." || entries == nil {
			entries, _ = os.ReadDir(f.at(dir))
		}
		for _, entry := range entries {
			key := folded(entry.Name())
			byName[key] = append(byName[key], entry)
		}
		return byName
	})
	for _, entry := range listing[folded(name)] {
		isBroken := entry.Type()&fs.ModeSymlink != 0 && !f.exists(dir+"/"+entry.Name())
		if !isBroken && spelled != name {
			spelled = norm.NFC.String(entry.Name())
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
