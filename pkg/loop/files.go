package loop

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// files confines the file tools. Every folder is opened before the first
// command runs, so a command cannot swap one for a link that leads elsewhere.
type files struct {
	workspace *os.Root
	skills    []*os.Root
	knownAs   map[string]string
}

var errNotRegular = errors.New("it is not a regular file")

func (f *files) open(workspace string, skillFolders []string) error {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return fmt.Errorf("cannot open the workspace: %w", err)
	}
	f.workspace = root
	for _, folder := range skillFolders {
		root, err := os.OpenRoot(folder)
		if err != nil {
			f.close()
			return fmt.Errorf("cannot open a skill's folder: %w", err)
		}
		f.skills = append(f.skills, root)
	}
	return nil
}

func (f *files) close() {
	for _, root := range append(f.skills, f.workspace) {
		root.Close()
	}
}

// known puts the folders in a text as the model knows them.
func (f *files) known(text string) string {
	for folder, known := range f.knownAs {
		text = strings.ReplaceAll(text, folder, known)
	}
	return text
}

// absolute resolves a path as a model gives it. The skill tool names a skill's
// folder by a file URL, so that form is read too.
func (f *files) absolute(path string) string {
	address, err := url.Parse(path)
	if err == nil && address.Scheme == "file" && address.Path != "" {
		path = filepath.FromSlash(address.Path)
		if filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	}
	for folder, known := range f.knownAs {
		if below, err := filepath.Rel(known, path); err == nil && filepath.IsLocal(below) {
			return filepath.Join(folder, below)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.workspace.Name(), path)
}

// within returns the first of the roots that holds a path, and the path below it.
func within(path string, roots ...*os.Root) (*os.Root, string, error) {
	for _, root := range roots {
		below, err := filepath.Rel(root.Name(), path)
		if err == nil && filepath.IsLocal(below) {
			return root, below, nil
		}
	}
	return nil, "", errors.New("it is outside the working folder")
}

// read returns the start of a file, which is one byte longer than a result may
// be if there is more, or the names in a folder.
func (f *files) read(path string) (string, error) {
	root, below, err := within(path, append(slices.Clone(f.skills), f.workspace)...)
	if err != nil {
		return "", err
	}
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	file, err := root.OpenFile(below, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return list(file)
	case !info.Mode().IsRegular():
		return "", errNotRegular
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxResultBytes+1))
	if slices.Contains(data, 0) {
		return "", errors.New("it is not a text file")
	}
	return string(data), err
}

func list(folder *os.File) (string, error) {
	// No more names than this can fit in a result.
	entries, err := folder.ReadDir(MaxResultBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if entry.IsDir() {
			names[i] += "/"
		}
	}
	slices.Sort(names)
	return strings.Join(names, "\n"), nil
}

func (f *files) write(path, content string) error {
	root, below, err := within(path, f.workspace)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(below), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(below, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err == nil {
		_, err = file.WriteString(content)
	}
	return errors.Join(err, file.Close())
}
