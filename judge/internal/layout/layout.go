// Package layout knows where a repository keeps its skills and their tests.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/pkg/skillmd"
)

// The fixed names of the mirrored tree.
const (
	Tests = "tests"
	Log   = "test-results.md"
	Index = "index.md"

	skillFile = skillmd.FileName
)

// IsScenarioFile reports whether a file's name is of the form test-*.md, and is
// not that of a log.
func IsScenarioFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "test-") && strings.HasSuffix(name, ".md") && name != Log
}

// Stem is a scenario file's name without "test-" and its extension.
func Stem(file string) string {
	name := strings.ToLower(filepath.Base(file))
	return strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name)), "test-")
}

// Component is a plugin or a package.
type Component struct {
	Root string // the folder that holds tests/
	Kind string // "plugins" or "packages"
	Name string
}

// Source is the component's own folder.
func (c Component) Source() string { return filepath.Join(c.Root, c.Kind, c.Name) }

// Tests is the folder that mirrors it.
func (c Component) Tests() string { return filepath.Join(c.Root, Tests, c.Kind, c.Name) }

// ComponentOf returns the component in whose tests a file lies.
func ComponentOf(file string) (Component, bool) {
	for _, dir := range ancestors(file) {
		abs := absolute(dir)
		kind, tests := filepath.Base(filepath.Dir(abs)), filepath.Base(filepath.Dir(filepath.Dir(abs)))
		if tests == Tests && (kind == "plugins" || kind == "packages") {
			return Component{filepath.Join(dir, "..", "..", ".."), kind, filepath.Base(abs)}, true
		}
	}
	return Component{}, false
}

// ancestors lists the folders around a file, from the nearest up to the root of
// its repository or file system. They are relative if the file's path is.
func ancestors(file string) []string {
	var dirs []string
	for dir := filepath.Dir(file); ; dir = filepath.Join(dir, "..") {
		dirs = append(dirs, dir)
		if abs := absolute(dir); abs == filepath.Dir(abs) || exists(filepath.Join(dir, ".git")) {
			return dirs
		}
	}
}

// absolute fails only without a working folder, when no relative path opens.
func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return abs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SkillFile returns the file that a path means: itself, or a folder's SKILL.md.
func SkillFile(path string) (string, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, skillFile)
		_, err = os.Stat(path)
	}
	if err != nil {
		return "", fmt.Errorf("no skill at %s: %w", path, errors.Unwrap(err))
	}
	return filepath.Clean(path), nil
}

// SkillName is the name in a skill's frontmatter, or else its folder's.
func SkillName(file string) string {
	name := ""
	if skill, err := (skillmd.Parser{Lenient: true, NoBody: true}).Read(file); err == nil {
		name = skill.Name
	}
	return cmp.Or(name, filepath.Base(filepath.Dir(absolute(file))))
}
