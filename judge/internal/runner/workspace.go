package runner

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
)

// How much text an episode keeps: of a changed file that is not watched,
// and of all those others together.
const (
	maxChanged = 64 << 10
	maxChanges = 1 << 20
)

// A snapshot has a digest of each file of a workspace, and "" for each folder.
type snapshot map[string]string

// walk visits a workspace in order, and passes the installed skills by. It
// follows no link, and a folder that a command made unreadable counts as empty.
func walk(root *os.Root, skills string, visit func(name string, entry fs.DirEntry)) {
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == skills && err == nil && entry.IsDir():
			return fs.SkipDir
		case err == nil && name != "." && !strings.HasPrefix(skills, name+"/"):
			visit(name, entry)
		}
		return nil
	})
}

func takeSnapshot(root *os.Root, skills string) snapshot {
	files := snapshot{}
	walk(root, skills, func(name string, entry fs.DirEntry) { files[name] = fileDigest(root, name, entry) })
	return files
}

func fileDigest(root *os.Root, name string, entry fs.DirEntry) string {
	if entry.IsDir() {
		return ""
	}
	if !entry.Type().IsRegular() {
		target, _ := root.Readlink(name) // a pipe or a socket has none
		return entry.Type().String() + target
	}
	file, err := root.Open(name)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, file) // what could be read still tells one file from another
	return string(sum.Sum(nil))
}

// entries lists a workspace, and says what has changed since the snapshot. What
// git writes in its own folder is no change.
func (before snapshot) entries(root *os.Root, skills string, watch []string) (list []episode.File) {
	gone, room := maps.Clone(before), maxChanges
	walk(root, skills, func(name string, found fs.DirEntry) {
		entry := episode.File{Path: name, Folder: found.IsDir()}
		old, existed := before[name]
		delete(gone, name)
		switch {
		case inGit(name):
		case !existed:
			entry.Status = episode.New
		case old != fileDigest(root, name, found):
			entry.Status = episode.Changed
		}
		switch {
		case entry.Folder:
		case Watched(watch, name):
			readText(&entry, root, episode.MaxWatched)
		case entry.Status != "":
			readText(&entry, root, min(maxChanged, room))
			room -= len(entry.Text)
		}
		list = append(list, entry)
	})
	for name, digest := range gone {
		if !inGit(name) {
			list = append(list, episode.File{Path: name, Status: episode.Deleted, Folder: digest == ""})
		}
	}
	slices.SortFunc(list, func(a, b episode.File) int { return strings.Compare(a.Path, b.Path) })
	return list
}

func inGit(name string) bool { return strings.Contains("/"+name+"/", "/.git/") }

// Watched reports whether one of the globs names a file.
func Watched(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) })
}

// readText keeps up to so many bytes of the file's text.
func readText(e *episode.File, root *os.Root, most int) {
	data, size := readStart(root, e.Path, most)
	e.Size, e.Whole = size, int64(len(data)) == size
	if text, _, err := textfile.Decode(data); err == nil {
		data = text
	}
	if bytes.IndexByte(data, 0) >= 0 {
		e.Binary, e.Whole = true, true
		return
	}
	e.Text = strings.ToValidUTF8(string(data), "\ufffd")
}

// readStart returns the start of a regular file and its size. Anything else,
// such as a pipe or a link that leaves the root, reads as empty.
func readStart(root *os.Root, name string, most int) (data []byte, size int64) {
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, info.Size()
	}
	defer file.Close()
	data, _ = io.ReadAll(io.LimitReader(file, int64(most))) // a short read is not whole
	return data, info.Size()
}
