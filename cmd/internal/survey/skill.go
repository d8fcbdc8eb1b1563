package survey

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Sample is a skill to put through an agent.
type Sample struct {
	Path        string    // where its file goes below the agent's skill folder, with slashes
	Data        []byte    // the file's bytes
	Resources   string    // a folder whose other files go beside it, or nothing
	Name        string    // as its author meant it; empty if the file gives none
	Description string    // likewise
	Body        string    // likewise
	Manual      bool      // whether it asks not to be offered to the model
	Company     []*Sample // what is installed with it in every launch, and not looked at

	folded  string   // the description on one line
	aliases []string // the names under which an agent may list it, the likeliest first
}

var (
	fence          = lazy.Regexp(`(?m)^---[ \t]*$`)
	notInFileNames = lazy.Regexp(`[:\\/<>*?"|]`)
	notInSlugs     = lazy.Regexp(`[^\pL\pN]+`)
)

// NewSample reads a file as its author meant it, which may be more than any agent does.
func NewSample(slashPath string, data []byte) *Sample {
	s, parser := &Sample{Path: slashPath, Data: data}, skillmd.Parser{Lenient: true}
	if file, err := parser.Parse(data); err == nil {
		manual, _ := file.Field("disable-model-invocation")
		s.Name, s.Description, s.Manual = file.Name, file.Description, manual == true || manual == "true"
		// A lenient reading takes text before the frontmatter for the start of the body.
		s.Body = strings.TrimPrefix(file.Body, fence().Split(s.text(), 2)[0])
	} else {
		// Some agents load a file that has no name, or whose frontmatter they cannot read.
		document, body, found := frontmatter.Split(s.text())
		_, fields, _ := strings.Cut(strings.TrimSpace(document), "\n")
		if named, err := parser.Parse([]byte("---\nname: unnamed\n" + fields + "\n---\n")); found && err == nil {
			s.Description = named.Description
		}
		s.Body = body
	}
	s.folded = plain.OneLine(s.Description)
	slug := strings.Trim(notInSlugs().ReplaceAllString(strings.ToLower(s.Name), "-"), "-")
	for _, name := range []string{s.Name, s.folder(), notInFileNames().ReplaceAllString(s.Name, "-"), slug} {
		if name != "" && !slices.Contains(s.aliases, name) {
			s.aliases = append(s.aliases, name)
		}
	}
	return s
}

// text is the whole file, with LF line ends.
func (s *Sample) text() string {
	decoded, _, err := textfile.Decode(s.Data)
	if err != nil {
		decoded = s.Data
	}
	return textfile.LF(strings.ToValidUTF8(string(decoded), "\uFFFD"))
}

func (s *Sample) folder() string { return path.Base(path.Dir(s.Path)) }

// depth is 1 for a skill that lies directly in the agent's skill folder.
func (s *Sample) depth() int { return strings.Count(s.Path, "/") }

// The most that is copied of one skill's resources. Agents show a model only
// their names, and far fewer than this.
const (
	maxResources     = 1000
	maxResourceBytes = 32 << 20
)

// install writes the skill into an agent's skill folder.
func (s *Sample) install(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return errors.Join(s.resources().Place(root, path.Dir(s.Path)), bundle.WriteFile(root, s.Path, string(s.Data)))
}

// resources lists the files that go beside the skill. What cannot be copied is
// left out, since the survey is about SKILL.md.
func (s *Sample) resources() *bundle.Bundle {
	root, err := os.OpenRoot(s.Resources)
	if err != nil {
		return new(bundle.Bundle)
	}
	defer root.Close()
	files, bytes := 0, int64(0)
	found, _ := bundle.Gather(s.Resources, func(m bundle.Member) bool {
		if m.Mode.IsDir() {
			_, err := root.Lstat(path.Join(m.Name, skillmd.FileName)) // another skill is no resource
			return m.Name != "." && (filetree.Ignored(path.Base(m.Name)) || !errors.Is(err, fs.ErrNotExist))
		}
		info, err := root.Stat(m.Name) // this fails for a link that leaves the folder
		if err != nil || !info.Mode().IsRegular() || files >= maxResources || bytes+info.Size() > maxResourceBytes {
			return true
		}
		files, bytes = files+1, bytes+info.Size()
		return false
	})
	return found
}

func (s *Sample) resembles(other *Sample) bool {
	sameName := slices.ContainsFunc(s.aliases, func(name string) bool {
		return slices.ContainsFunc(other.aliases, func(theirs string) bool { return strings.EqualFold(name, theirs) })
	})
	body := strings.TrimSpace(s.Body)
	sameBody := body != "" && body == strings.TrimSpace(other.Body)
	return sameName || sameBody || overlap(s.folded, other.folded) || s.encloses(other) || other.encloses(s)
}

func overlap(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// encloses reports whether the skill's folder holds another's.
func (s *Sample) encloses(inner *Sample) bool {
	dir := s.Path[:strings.LastIndexByte(s.Path, '/')+1]
	return len(inner.Path) > len(dir) && strings.EqualFold(inner.Path[:len(dir)], dir)
}
