// Package config reads skilltck.yaml, which holds a repository's defaults for
// the flags of doctor and test.
//
// The file comes with a cloned repository, so it is not trusted. It cannot name
// a command, a preset file, a URL or a sandbox, and its paths stay in its folder.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/pflag"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge"
)

// FileName is the name of the configuration file.
const FileName = "skilltck.yaml"

const maxSize = 1 << 20

// File is a configuration. Its zero value sets nothing.
type File struct {
	path     string // relative to the working folder
	dir      string // absolute, with no symlinks
	exclude  []string
	settings []setting
	prices   map[string]judge.Price
}

// setting is a value for one flag of one command.
type setting struct {
	command, flag string
	values        []string
	line          int
}

// Find reads the nearest configuration file in the working folder or above it,
// up to the root of the repository. If there is none, the result sets nothing.
func Find() (*File, error) {
	root := filetree.Repository(filetree.Real("."))
	for dir, relative := filetree.Real("."), "."; ; dir, relative = filepath.Dir(dir), filepath.Join(relative, "..") {
		if path := filepath.Join(relative, FileName); exists(path) {
			return read(path, dir)
		}
		if path := filepath.Join(relative, "skilltck.yml"); exists(path) {
			return nil, fmt.Errorf("%s is not read; rename it to %s", path, FileName)
		}
		if dir == root || dir == filepath.Dir(dir) {
			return &File{}, nil
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func read(path, dir string) (*File, error) {
	text, err := textfile.ReadText(path, maxSize)
	if err != nil {
		return nil, err
	}
	r := reader{File: &File{path: path, dir: dir}}
	var root *yamldoc.Node
	if root, r.Faults = yamldoc.Parse(text); root != nil {
		r.top(root)
	}
	return r.File, r.Err(path)
}

// Apply sets the flags of a command that the command line left alone. It passes
// over a flag that cannot be used together with one that was given.
func (f *File) Apply(command string, flags *pflag.FlagSet) error {
	given := map[string]bool{}
	flags.Visit(func(flag *pflag.Flag) {
		given[flag.Name] = true
		for _, group := range flag.Annotations["cobra_annotation_mutually_exclusive"] {
			for name := range strings.FieldsSeq(group) {
				given[name] = true
			}
		}
	})
	for _, s := range f.settings {
		if s.command != command || given[s.flag] {
			continue
		}
		for _, value := range s.values {
			if err := flags.Set(s.flag, value); err != nil {
				return fmt.Errorf("%s:%d: %w", f.path, s.line, err)
			}
		}
	}
	return nil
}

// Prices returns the file's prices, by the model's name in lower case.
func (f *File) Prices() map[string]judge.Price { return f.prices }

// Sets reports whether the file has a value for a command's flag.
func (f *File) Sets(command, flag string) bool {
	return slices.ContainsFunc(f.settings, func(s setting) bool { return s.command == command && s.flag == flag })
}

// Skip returns a function that tells whether a search should pass a file or
// folder by. It is nil if the file excludes nothing.
func (f *File) Skip() func(path string) bool {
	if len(f.exclude) == 0 {
		return nil
	}
	here := filetree.Real(".")
	named, _ := os.Getwd() // which may lead through a symlink
	return func(path string) bool {
		if filepath.IsAbs(path) {
			relative, _ := filepath.Rel(named, path)
			path = cmp.Or(relative, path)
		}
		relative, err := filepath.Rel(f.dir, filepath.Join(here, path))
		return err == nil && filepath.IsLocal(relative) && slices.ContainsFunc(f.exclude, func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
		})
	}
}
