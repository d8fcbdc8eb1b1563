package runner

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/document"
	"github.com/skilltck/conformance/judge/internal/vendored"
)

// A snapshot has a digest of each file below a root, and "" for each folder.
type snapshot map[string]string

// walk visits the files below a folder in order, less the folders to skip. It follows
// no link, and a folder that a command made unreadable counts as empty.
func walk(folder fs.FS, skip map[string]bool, visit func(name string, entry fs.DirEntry)) {
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if skip[name] && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && name != "." {
			visit(name, entry)
		}
		return nil
	})
}

func (s *site) snapshot(root *os.Root) snapshot {
	files := snapshot{}
	walk(root.FS(), s.unwatched, func(name string, entry fs.DirEntry) {
		files[name] = fileDigest(root, name, entry.Type())
	})
	return files
}

// fileDigest tells files apart. For a regular one it is that of a [bundle.Member].
func fileDigest(root *os.Root, name string, mode fs.FileMode) string {
	if mode.IsDir() {
		return ""
	}
	if !mode.IsRegular() {
		target, _ := root.Readlink(name) // a pipe or a socket has none
		return mode.String() + target
	}
	file, err := root.Open(name)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, file) // what could be read still tells one file from another
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// compare lists the files below a root, and says what has changed since the snapshot.
func (s *site) compare(before snapshot, root *os.Root) (list []episode.File) {
	gone := maps.Clone(before)
	walk(root.FS(), s.unwatched, func(name string, found fs.DirEntry) {
		entry := episode.File{Path: name, Folder: found.IsDir()}
		old, existed := before[name]
		delete(gone, name)
		if !existed {
			entry.Status = episode.New
		} else if old != fileDigest(root, name, found.Type()) {
			entry.Status = episode.Changed
		}
		list = append(list, entry)
	})
	for name, digest := range gone {
		list = append(list, episode.File{Path: name, Status: episode.Deleted, Folder: digest == ""})
	}
	slices.SortFunc(list, func(a, b episode.File) int { return strings.Compare(a.Path, b.Path) })
	return list
}

// files returns the workspace as both arms have it, and apart from that what has
// changed in .git, in the installed skills and below HOME.
func (s *site) files(needs episode.Needs) (files, aside []episode.File) {
	keeper := textKeeper{site: s, Needs: needs, changes: episode.MaxWatched, searched: 2 * episode.MaxWatched}
	setAside := func(entry episode.File) {
		if entry.Status != "" && !strings.Contains(entry.Path, ".git/objects/") {
			keeper.keep(&entry, false)
			aside = append(aside, entry)
		}
	}
	for _, entry := range s.compare(s.before, s.WorkspaceRoot) {
		ours := s.installedAt(entry.Path)
		if ours || inGit(entry.Path) {
			setAside(entry)
			if ours || entry.Status == episode.Deleted {
				continue
			}
			entry.Status = "" // what git writes in its own folder is no change
		}
		keeper.keep(&entry, entry.Status != "")
		files = append(files, entry)
	}
	for _, entry := range s.compare(s.homeBefore, s.HomeRoot) {
		entry.Path = "~/" + entry.Path
		setAside(entry)
	}
	return files, aside
}

// installedAt reports whether a path of the workspace is there only because skills are.
func (s *site) installedAt(name string) bool {
	if _, ours := s.placed[name]; ours {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		if s.placed[name] {
			return true
		}
	}
	return false
}

func inGit(name string) bool { return strings.Contains("/"+name+"/", "/.git/") }

// Watched reports whether one of the globs names a file.
func Watched(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return episode.Names(glob, name) })
}

// A textKeeper decides how much of the files' text an episode keeps.
type textKeeper struct {
	*site
	episode.Needs
	changes  int // the room that is left for changed files that no check names
	searched int // and for files that checks only search
	images   int // how many images have been kept
}

func (k *textKeeper) keep(e *episode.File, changed bool) {
	if e.Folder || e.Status == episode.Deleted {
		return
	}
	watchers := slice.Filter(k.Watch, func(glob string) bool {
		return episode.Names(glob, e.Path) || !changed && e.Status != "" && episode.Names("**/"+glob, e.Path)
	})
	if len(watchers) == 0 {
		if changed && vendored.Folder(e.Path) == "" {
			k.read(e, k.changes)
			k.changes -= len(e.Text)
		}
		return
	}
	k.read(e, episode.MaxWatched)
	searches := k.SearchesOf(e.Path)
	if len(e.Text) <= k.searched || len(searches) < len(watchers) || !e.Whole {
		k.searched -= len(e.Text)
		return
	}
	e.Found = map[string]string{}
	for _, search := range searches {
		if evidence, err := search.Find(e.Text); err == nil {
			e.Found[search.Key] = strings.Clone(evidence)
		}
	}
	e.Text, e.Whole = "", false
}

// read keeps up to so many bytes of a file's text.
func (k *textKeeper) read(e *episode.File, most int) {
	const sniffed = 512 // enough to tell that a file is not text
	name := long(e.Path)
	data, size := k.readStart(name, max(most, sniffed))
	e.Size, e.Whole = size, int64(len(data)) == size
	if document.Is(name, data) {
		data, _ = k.readStart(name, document.MaxSize)
		if text, err := document.Text(name, data, episode.MaxWatched+1); err == nil {
			e.Text, e.Whole = strings.ToValidUTF8(text[:min(len(text), max(most, 0))], "\ufffd"), len(text) <= most
			return
		}
		e.Binary, e.Whole = true, !Watched(k.Watch, e.Path) // a check must not take it for empty
		return
	}
	if text, _, err := textfile.Decode(data); err == nil {
		data = text
	}
	if bytes.IndexByte(data, 0) >= 0 {
		e.Binary, e.Whole = true, true
		k.keepImage(e, data)
		return
	}
	e.Text = k.shown(strings.ToValidUTF8(string(data), "\ufffd"))
}

// keepImage keeps the first few images that the agent made, for the report and the judge.
func (k *textKeeper) keepImage(e *episode.File, start []byte) {
	const most, largest = 4, 1 << 20
	known := containsAny(http.DetectContentType(start), "image/png", "image/jpeg", "image/gif", "image/webp")
	if known && e.Status != "" && e.Size <= largest && k.images < most {
		e.Image, _ = k.readStart(long(e.Path), largest)
		k.images++
	}
}
