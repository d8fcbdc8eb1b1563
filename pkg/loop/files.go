package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// openFolders opens all that the file tools may reach. That is done before the first
// command runs, so a command cannot swap a folder for a link that leads elsewhere.
func (s *session) openFolders() error {
	workspace, err := os.OpenRoot(s.Workspace)
	if err != nil {
		return fmt.Errorf("cannot open the workspace: %w", err)
	}
	s.roots = []*os.Root{workspace}
	for _, skill := range s.skills.Skills {
		folder := filepath.Dir(skill.Location)
		below, _ := filepath.Rel(s.Workspace, folder)
		if _, err := workspace.Stat(below); err == nil {
			continue // thousands of skills would use up the open files
		}
		root, err := os.OpenRoot(folder)
		if err != nil {
			return fmt.Errorf("cannot open a skill: %w", err)
		}
		s.roots = slices.Insert(s.roots, 0, root)
	}
	return nil
}

// known puts the workspace in a text as the model knows it.
func (s *session) known(text string) string { return strings.ReplaceAll(text, s.Workspace, s.KnownAs) }

// absolute resolves a path as a model gives it. The skill tool names a skill's
// folder by a file URL, so that form is read too.
func (s *session) absolute(path string) string {
	address, err := url.Parse(path)
	if err == nil && address.Scheme == "file" && address.Path != "" {
		path = filepath.FromSlash(address.Path)
		if filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	}
	if below, err := filepath.Rel(s.KnownAs, path); err == nil && filepath.IsLocal(below) {
		path = below
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Workspace, path)
}

// open opens a file or folder in the first of the roots that holds it.
func open(roots []*os.Root, path string, flags int) (*os.File, error) {
	for _, root := range roots {
		below, err := filepath.Rel(root.Name(), path)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		if flags&os.O_CREATE != 0 {
			if err := root.MkdirAll(filepath.Dir(below), 0o755); err != nil {
				return nil, err
			}
		}
		// Without O_NONBLOCK, opening a named pipe would wait for ever.
		file, err := root.OpenFile(below, flags|syscall.O_NONBLOCK, 0o644)
		if info, _ := file.Stat(); info != nil && !info.IsDir() && !info.Mode().IsRegular() {
			file.Close()
			return nil, errors.New("it is not a regular file")
		}
		return file, err
	}
	return nil, errors.New("it is outside the working folder")
}

// contents returns the start of a file, which is one byte longer than a result may
// be if there is more, or the names in a folder.
func (s *session) contents(path string) (string, error) {
	file, err := open(s.roots, path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		entries, _ := file.ReadDir(MaxResultBytes) // no more can fit in a result
		names := slice.Map(entries, func(entry fs.DirEntry) string {
			if entry.IsDir() {
				return entry.Name() + "/"
			}
			return entry.Name()
		})
		slices.Sort(names)
		return strings.Join(names, "\n"), nil
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxResultBytes+1))
	if slices.Contains(data, 0) {
		return "", errors.New("it is not a text file")
	}
	return string(data), err
}

func (s *session) read(_ context.Context, values map[string]string) (string, error) {
	path := s.absolute(values["path"])
	text, err := s.contents(path)
	if errors.Is(err, fs.ErrNotExist) {
		return failure("%s does not exist.%s", path, s.hint(values["path"]))
	}
	if err != nil {
		return failure("cannot read %s: %v.", path, textfile.Cause(err))
	}
	for name, skill := range s.skills.Skills {
		if skill.Location == path && len(text) <= MaxResultBytes {
			s.activate(name)
		}
	}
	return shorten(text), nil
}

// hint points to the file of an active skill that a relative path may have meant.
func (s *session) hint(path string) string {
	for _, name := range s.activated {
		meant := filepath.Join(filepath.Dir(s.skills.Skills[name].Location), path)
		if _, err := s.contents(meant); err == nil {
			return " Did you mean " + meant + "?"
		}
	}
	return ""
}

func (s *session) write(_ context.Context, values map[string]string) (string, error) {
	path, workspace := s.absolute(values["path"]), s.roots[len(s.roots)-1:]
	file, err := open(workspace, path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err == nil {
		_, err = file.WriteString(values["content"])
		err = cmp.Or(err, file.Close())
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return "", fmt.Errorf("the workspace's disk is full: %w", err)
	}
	if err != nil {
		return failure("cannot write %s: %v.", path, textfile.Cause(err))
	}
	return "Wrote " + path + ".", nil
}
