package steps

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/textfile"
)

// fixture is what a scenario has put on disk.
type fixture struct {
	paths []string // files and links, as the scenario names them
}

func fixtureSteps() []step {
	return []step{
		{`the file {name}:`, func(w *World, name string, doc *godog.DocString) error {
			text, err := expand(doc.Content)
			if err != nil {
				return err
			}
			return w.write(name, text+"\n")
		}},
		{`the file {name} holds exactly {text}`, (*World).write},
		{`the file {name} is saved with (.+)`, (*World).resave},
		{`a valid skill {name}`, func(w *World, name string) error {
			return w.writeSkill(name, name, "Describes "+name+".")
		}},
		{`a valid skill {name} in {name}`, func(w *World, name, dir string) error {
			return w.writeSkill(name, dir, "Describes "+name+".")
		}},
		{`a valid skill {name} in {name} with the description {text}`, (*World).writeSkill},
		{`the folder {name}`, func(w *World, name string) error {
			dir, err := w.path(name)
			if err != nil {
				return err
			}
			return os.MkdirAll(dir, 0o755)
		}},
		{`the link {name} to {name}`, (*World).link},
	}
}

// path returns the absolute path of a name in the fixture, and makes sure that
// the fixture's own folder exists.
func (w *World) path(name string) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", fmt.Errorf("the path %q leaves the scenario's folder; make it relative, with no .. in it", name)
	}
	return filepath.Join(w.dir, filepath.FromSlash(name)), os.MkdirAll(w.dir, 0o755)
}

// relative is the inverse of path. A location elsewhere is returned as it is.
func (w *World) relative(location string) string {
	if rel, err := filepath.Rel(w.dir, location); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return location
}

// create makes the folders above name, then has f make name itself. The Root
// keeps a scenario's links from leading a write out of the fixture.
func (w *World) create(name string, f func(root *os.Root, name string) error) error {
	if _, err := w.path(name); err != nil {
		return err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.FromSlash(path.Dir(name)), 0o755); err != nil {
		return err
	}
	if made := state[fixture](w); !slices.Contains(made.paths, name) {
		made.paths = append(made.paths, name)
	}
	return f(root, filepath.FromSlash(name))
}

// write puts a file in the fixture, byte for byte.
func (w *World) write(name, content string) error {
	return w.create(name, func(root *os.Root, name string) error {
		return root.WriteFile(name, []byte(content), 0o644)
	})
}

func (w *World) writeSkill(name, dir, description string) error {
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nThe body of %s.\n", name, description, name)
	return w.write(path.Join(dir, "SKILL.md"), text)
}

// link makes a symlink. Its target is relative to the link's own folder.
func (w *World) link(name, target string) error {
	if path.IsAbs(target) || !filepath.IsLocal(filepath.FromSlash(path.Join(path.Dir(name), target))) {
		return fmt.Errorf("the link's target %q is outside the scenario's folder", target)
	}
	return w.create(name, func(root *os.Root, name string) error {
		return root.Symlink(filepath.FromSlash(target), name)
	})
}

// resave rewrites a file as an editor with other settings would have.
func (w *World) resave(name, how string) error {
	return w.create(name, func(root *os.Root, name string) error {
		data, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		if data, err = savedWith(string(data), how); err != nil {
			return err
		}
		return root.WriteFile(name, data, 0o644)
	})
}

func savedWith(text, how string) ([]byte, error) {
	switch how {
	case "CRLF line ends":
		return []byte(strings.ReplaceAll(text, "\n", "\r\n")), nil
	case "CR line ends":
		return []byte(strings.ReplaceAll(text, "\n", "\r")), nil
	case "no final newline":
		return []byte(strings.TrimRight(text, "\r\n")), nil
	case "a UTF-8 BOM":
		return textfile.Encode(text, textfile.UTF8BOM), nil
	case "UTF-16LE":
		return textfile.Encode(text, textfile.UTF16LE), nil
	case "UTF-16BE":
		return textfile.Encode(text, textfile.UTF16BE), nil
	}
	return nil, errors.New("a file can be saved with: CRLF line ends, CR line ends, no final newline, a UTF-8 BOM, UTF-16LE, UTF-16BE")
}
