package repo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// ListingDiffers reports whether a skill came or went, or is offered in other words.
func (r *Ref) ListingDiffers() (bool, error) {
	var edited []string
	for _, name := range r.changed {
		then, had := r.entries[name]
		now, err := os.Stat(filepath.Join(r.Root, name))
		switch {
		case then.isLink() || err == nil && now.IsDir(): // a linked folder or a submodule may hold any skill
			return true, nil
		case path.Base(name) != skillFile:
		case !had:
			return true, nil
		default:
			edited = append(edited, name)
		}
	}
	contents, err := r.read(edited)
	for i, then := range contents {
		now, _ := textfile.Read(filepath.Join(r.Root, edited[i]), maxSkillSize) // a file that is gone lists nothing
		if listing(then) != listing(now) {
			return true, nil
		}
	}
	return false, err
}

// listing gives the parts of a SKILL.md by which an agent chooses it.
func listing(data []byte) string {
	skill, err := frontmatterParser.Parse(data)
	if err != nil {
		return ""
	}
	keys := skill.Fields()
	return fmt.Sprintln(skill.Name, skill.Description, keys["when_to_use"], keys["disable-model-invocation"])
}

// Earlier unpacks a file's folder, and returns where the file lies in Copy, or ""
// if the commit lacks it.
func (r *Ref) Earlier(file string) string {
	resolved, inside := Within(r.Root, file)
	if !inside {
		r.Err = fmt.Errorf("%s lies outside the checkout, so %s has no version of it: use --baseline-skill",
			file, r.Name)
		return ""
	}
	// A link on the way may have led elsewhere then, or not have been there.
	for _, name := range []string{r.typedPath(file), resolved} {
		r.Unpack(path.Dir(name))
		if then := filepath.Join(r.Copy, name); filetree.Exists(then) {
			return then
		}
	}
	return ""
}

// UnpackSkills unpacks every SKILL.md.
func (r *Ref) UnpackSkills() {
	r.Unpack(r.skills...)
	r.skills = nil
}

// read returns the content that files had. Each has to be one that the commit has.
func (r *Ref) read(names []string) (contents [][]byte, err error) {
	objects, answers := map[*Ref][]string{}, map[*Ref][]byte{}
	for _, name := range names {
		e := r.entries[name]
		objects[e.checkout] = append(objects[e.checkout], e.object+"\n")
	}
	for checkout, wanted := range objects {
		answers[checkout], err = checkout.git(strings.Join(wanted, ""), "cat-file", "--batch")
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		checkout := r.entries[name].checkout
		header, rest, _ := bytes.Cut(answers[checkout], []byte("\n")) // the object, its type and its size
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git does not have %s as it was at %s: fetch that commit whole", name, r.Name)
		}
		contents, answers[checkout] = append(contents, rest[:size]), rest[size+1:]
	}
	return contents, nil
}

// Unpack writes files and folders to Copy, with whatever their links led to. It
// writes no file twice. Unlike git archive, it leaves out nothing that an attribute
// marks as not for export.
func (r *Ref) Unpack(paths ...string) {
	names := r.unwritten(paths)
	contents, err := r.read(names)
	var targets []string
	for i, content := range contents {
		err = errors.Join(err, r.write(names[i], content))
		if r.entries[names[i]].mode == link {
			targets = append(targets, path.Join(path.Dir(names[i]), string(content)))
		}
	}
	r.Err = errors.Join(r.Err, err)
	if targets != nil {
		r.Unpack(targets...)
	}
}

// unwritten takes on the files at some paths, and the links on the way to them.
func (r *Ref) unwritten(paths []string) (names []string) {
	for _, at := range paths {
		files := slices.Clone(Below(r.files, at))
		for ; at != path.Dir(at); at = path.Dir(at) {
			files = append(files, at)
		}
		for _, name := range files {
			if e, had := r.entries[name]; had && e.mode != submodule && !r.written[name] {
				names, r.written[name] = append(names, name), true
			}
		}
	}
	return names
}

func (r *Ref) write(name string, content []byte) error {
	root, err := os.OpenRoot(r.Copy)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch r.entries[name].mode {
	case link:
		return root.Symlink(string(content), name)
	case executable:
		return root.WriteFile(name, content, 0o755)
	}
	return root.WriteFile(name, content, 0o644)
}
