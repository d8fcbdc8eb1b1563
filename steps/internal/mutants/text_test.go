package mutants

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// edit is a change to a text.
type edit func(string) string

func replace(pattern, with string) edit {
	re := regexp.MustCompile(pattern)
	return func(s string) string { return re.ReplaceAllString(s, with) }
}

func matches(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }

func cut(bytes int) edit { return func(s string) string { return s[:min(bytes, len(s))] } }

func read(path string) string {
	data, _ := os.ReadFile(path) // what cannot be read is empty
	return string(data)
}

// rewrite edits every SKILL.md below dirs, so that the reference reads it as a
// faulty parser would have.
func rewrite(change edit, dirs ...string) {
	walk(dirs, func(path string) {
		if filepath.Base(path) == "SKILL.md" {
			_ = os.WriteFile(path, []byte(change(read(path))), 0o644)
		}
	})
}

func walk(dirs []string, visit func(file string)) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				visit(path)
			}
			return nil
		})
	}
}

// below is the path from the first root that holds location, with slashes.
func below(dirs []string, location string) string {
	for _, dir := range dirs {
		if rel, ok := strings.CutPrefix(location, dir+string(filepath.Separator)); ok {
			return filepath.ToSlash(rel)
		}
	}
	return location
}

func folderOf(location string) string { return filepath.Base(filepath.Dir(location)) }
