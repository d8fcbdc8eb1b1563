package load

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// maxLinked limits the files that are installed with a skill from elsewhere.
const maxLinked = 1000

// links is what a skill needs from the rest of its repository: the targets of its
// symlinks, the files that its Markdown refers to, and those that they refer to.
type links struct {
	files    []episode.Input // each by its path from the skill's folder
	symlinks []string        // those of its own that files take the place of
	targets  []string        // all that it refers to, even what is absent
	leftOut  []omission      // what it refers to and does not get
	warned   bool

	loader    *loader
	dir, root string          // the real paths of the skill's folder and of its repository
	seen      map[string]bool // by path from the skill's folder
}

type omission struct {
	episode.Input
	reason string
}

// linksOf follows the links of the skill in a folder.
func (l *loader) linksOf(dir string) *links {
	return l.links.Get(dir, func() *links { return l.followLinks(dir) })
}

func (l *loader) followLinks(dir string) *links {
	own := l.folder(dir)
	root := l.finder.Repository(filepath.Join(dir, skillmd.FileName))
	k := &links{loader: l, dir: filetree.Real(dir), root: filetree.Real(root), seen: map[string]bool{}}
	var pages []episode.Input
	_ = fs.WalkDir(os.DirFS(k.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		file := episode.Input{To: name, From: filepath.Join(k.dir, name)}
		switch {
		case err != nil:
			return fs.SkipDir // installing the skill reports it
		case entry.IsDir() && (own.leaves(name) || filetree.Ignored(entry.Name())):
			return fs.SkipDir
		case entry.IsDir() || own.leaves(name):
		case entry.Type().IsRegular() || name == skillmd.FileName || repo.Holds(k.dir, file.From):
			pages, k.seen[name] = append(pages, file), true
		case k.withheld(file.From) == "": // any other link stays, and installing it is refused
			k.symlinks = append(k.symlinks, name)
			k.follow(file, true)
		}
		return nil
	})
	for _, page := range pages {
		k.read(page, true)
	}
	for i := 0; i < len(k.files); i++ { // reading one may add more
		k.read(k.files[i], false)
	}
	return k
}

var (
	markdownLink = lazy.Regexp(`\]\(\s*(?:<([^>#:\n]+)|([^\s)#:<]+)[\s)#])`)
	upwardPath   = lazy.Regexp(`(?:\.\./)+[\pL\pN_./@+-]*[\pL\pN_]`)
)

// read follows the links of a Markdown file. Those that lead nowhere useful are
// named if it is one of the skill's own.
func (k *links) read(page episode.Input, own bool) {
	if !strings.EqualFold(path.Ext(page.To), ".md") || k.loader.confine(page.From) != nil {
		return
	}
	text, _ := textfile.ReadText(page.From, MaxFileSize) // what is not text has no links
	var named []string
	if strings.Contains(text, "../") {
		named = upwardPath().FindAllString(text, -1)
	}
	for _, m := range markdownLink().FindAllStringSubmatch(text, -1) {
		decoded, _ := url.PathUnescape(m[1] + m[2]) // a stray % stands for itself
		named = append(named, cmp.Or(decoded, m[1]+m[2]))
	}
	from := filepath.Dir(filetree.Real(page.From))
	for _, name := range named {
		if !path.IsAbs(name) {
			k.follow(episode.Input{To: path.Join(path.Dir(page.To), name), From: filepath.Join(from, name)}, own)
		}
	}
}

// follow takes in a file, or the files of a folder.
func (k *links) follow(target episode.Input, tell bool) {
	if k.seen[target.To] || repo.Holds(target.From, k.dir) {
		return
	}
	k.seen[target.To] = true
	if then, isPast := k.loader.pastName(target.From); isPast {
		k.loader.past.Unpack(then)
	}
	name, inside := repo.Within(k.dir, target.From)
	if !inside && repo.Holds(k.root, target.From) {
		k.targets = append(k.targets, target.From)
	}
	info, err := os.Stat(target.From)
	if err != nil {
		return
	}
	var reason string
	switch {
	case !inside:
		reason = cmp.Or(k.withheld(target.From), k.noRoomFor(target.To))
	case covers(k.loader.ignoredIn(k.dir), name):
		reason = "git ignores it"
	}
	switch {
	case reason != "" && tell:
		k.leftOut = append(k.leftOut, omission{target, reason})
	case reason != "" || inside:
	case info.IsDir():
		entries, _ := os.ReadDir(target.From) // what cannot be listed, an agent could not list either
		for _, entry := range entries {
			name := entry.Name()
			child := episode.Input{To: path.Join(target.To, name), From: filepath.Join(target.From, name)}
			if entry.IsDir() || !filetree.IsFolder(child.From) { // a linked folder could be a cycle
				k.follow(child, tell && name[0] != '.')
			}
		}
	case info.Mode().IsRegular():
		k.files = append(k.files, target)
	}
}

// withheld says why no arm may get a file from outside the skill's folder, or is "".
func (k *links) withheld(file string) string {
	fromRoot, inside := repo.Within(k.root, file)
	if !inside {
		return "it lies outside the repository"
	}
	fromSkill, _ := repo.Within(k.dir, file)
	up := upward().FindString(fromSkill)
	first, rest, _ := strings.Cut(fromSkill[len(up):], "/")
	top := filepath.Join(k.dir, up, first)
	if name, isPast := k.loader.pastName(top); isPast && rest != "" {
		top = filepath.Join(k.loader.past.Root, name) // a folder of the copy has only the files fetched so far
	}
	ignored := k.loader.ignoredIn(k.root)
	ownFolder, _ := repo.Within(k.root, k.dir)
	switch {
	case strings.Contains("/"+fromSkill[len(up):], "/."):
		return "it is hidden"
	case strings.EqualFold(path.Base(fromSkill), skillmd.FileName) ||
		strings.EqualFold(filepath.Base(file), skillmd.FileName):
		return "it is another skill"
	case covers(ignored, fromRoot) && !covers(ignored, ownFolder):
		return "git ignores it"
	case filetree.IsFolder(top) && (k.loader.folder(top).leaves(rest) ||
		repo.IsTestFolder(first) && len(k.loader.folder(top).tests) > 0):
		return "it is among tests"
	case !filetree.IsFolder(file) && (isBystander(file) || k.loader.testFilesOf(file) != nil):
		return "it is a test"
	}
	return ""
}

var upward = lazy.Regexp(`^(?:\.\./)*`)

// noRoomFor says why nothing can be installed at a path from the skill's folder, or is "".
func (k *links) noRoomFor(to string) string {
	switch {
	case strings.HasPrefix(to, "../../../"): // an agent keeps its skills two folders deep in the workspace
		return "it is more than two folders up"
	case len(k.files) >= maxLinked:
		return fmt.Sprintf("it is past the limit of %d files", maxLinked)
	}
	return ""
}

// warnOfLeftOut names, once, what the skill in a file refers to and does not get.
// Another skill may be installed beside it in its own right.
func (l *loader) warnOfLeftOut(file string, installed []episode.SkillFolder) {
	k := l.linksOf(filepath.Dir(file))
	var names []string
	for _, left := range k.leftOut {
		isThere := func(skill episode.SkillFolder) bool { return left.To == "../"+skill.Name+"/"+skillmd.FileName }
		if !slices.ContainsFunc(installed, isThere) {
			names = append(names, fmt.Sprintf("%s (%s)", left.To, left.reason))
		}
	}
	if k.warned || names == nil {
		return
	}
	k.warned = true
	l.warn(diag.Diagnostic{
		Location: file, Rule: "left-out",
		Message: "the skill is installed without " + plain.Cut(strings.Join(names, ", "), 1000),
		Fix:     `put what it needs in its own folder, or name another skill under "skills:" in a world`,
	})
}
