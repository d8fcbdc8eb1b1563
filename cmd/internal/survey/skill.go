package survey

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Skill is a skill to put through an agent.
type Skill struct {
	Path        string   // where its file goes below the agent's skill folder, with slashes
	Data        []byte   // the file's bytes
	Resources   string   // a folder whose other files go beside it, or nothing
	Name        string   // as its author meant it; empty if the file gives none
	Description string   // likewise
	Body        string   // likewise
	Manual      bool     // whether it asks not to be offered to the model
	Company     []*Skill // what is installed with it in every launch, and not looked at
}

var (
	fence  = lazy.Regexp(`(?m)^---[ \t]*$`)
	fences = lazy.Regexp(`(?s)^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)`)
)

// NewSkill reads a file as its author meant it, which may be more than any agent does.
func NewSkill(slashPath string, data []byte) *Skill {
	s := &Skill{Path: slashPath, Data: data}
	text := s.text()
	file, err := skillmd.Parser{Lenient: true}.Parse(data)
	if err == nil {
		manual, _ := file.Field("disable-model-invocation")
		s.Name, s.Description, s.Body, s.Manual = file.Name, file.Description, file.Body, manual == true || manual == "true"
		// A lenient reading takes text before the frontmatter for the start of the body.
		s.Body = strings.TrimPrefix(s.Body, fence().Split(text, 2)[0])
		return s
	}
	// Some agents load a file that has no name, or whose frontmatter they cannot read.
	s.Body = text
	if head := fences().FindStringSubmatch(s.Body); head != nil {
		s.Body = s.Body[len(head[0]):]
		named, err := skillmd.Parser{Lenient: true}.Parse([]byte("---\nname: unnamed\n" + head[1] + "\n---\n"))
		if err == nil {
			s.Description = named.Description
		}
	}
	return s
}

// text is the whole file, with LF line ends.
func (s *Skill) text() string {
	decoded, _, err := textfile.Decode(s.Data)
	if err != nil {
		decoded = s.Data
	}
	return textfile.LF(strings.ToValidUTF8(string(decoded), "\uFFFD"))
}

func (s *Skill) folder() string { return path.Base(path.Dir(s.Path)) }

// depth is 1 for a skill that lies directly in the agent's skill folder.
func (s *Skill) depth() int { return strings.Count(s.Path, "/") }

var (
	notInFileNames = lazy.Regexp(`[:\\/<>*?"|]`)
	notInSlugs     = lazy.Regexp(`[^\pL\pN]+`)
)

// aliases are the names under which an agent may list the skill, the likeliest first.
func (s *Skill) aliases() []string {
	slug := strings.Trim(notInSlugs().ReplaceAllString(strings.ToLower(s.Name), "-"), "-")
	var names []string
	for _, name := range []string{s.Name, s.folder(), notInFileNames().ReplaceAllString(s.Name, "-"), slug} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// The most that is copied of one skill's resources. Agents show a model only
// their names, and far fewer than this.
const (
	maxResources     = 1000
	maxResourceBytes = 32 << 20
)

// install writes the skill into an agent's skill folder.
func (s *Skill) install(dir string) error {
	file := filepath.Join(dir, filepath.FromSlash(s.Path))
	err := write(file, s.Data, 0o600)
	if err != nil || s.Resources == "" {
		return err
	}
	// A root keeps a symlink from bringing one of the user's other files into the sandbox.
	root, err := os.OpenRoot(s.Resources)
	if err != nil {
		return nil // an agent could not read the resources either
	}
	defer root.Close()
	files, bytes := 0, int64(0)
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, unreadable error) error {
		switch {
		case unreadable != nil || name == "." || name == path.Base(s.Path):
			return nil //nolint:nilerr // as above
		case entry.IsDir() && (filetree.Ignored(entry.Name()) || holdsSkill(root, name)):
			return fs.SkipDir
		case files >= maxResources:
			return fs.SkipAll
		}
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() || bytes+info.Size() > maxResourceBytes {
			return nil //nolint:nilerr // a link that leads out of the skill is left out
		}
		data, _ := root.ReadFile(name) // a file that cannot be read keeps its name
		files, bytes = files+1, bytes+info.Size()
		return write(filepath.Join(filepath.Dir(file), name), data, info.Mode().Perm()|0o600)
	})
}

func holdsSkill(root *os.Root, dir string) bool {
	_, err := root.Lstat(path.Join(dir, skillmd.FileName))
	return !errors.Is(err, fs.ErrNotExist)
}

func write(file string, data []byte, mode fs.FileMode) error {
	err := os.MkdirAll(filepath.Dir(file), 0o700)
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, mode)
}
