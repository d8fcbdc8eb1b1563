package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/gitignore"
)

// learn notes what a folder's entries mean for all below it: that a work tree or
// a plugin starts here.
func (w *walker) learn(dir place, entries []fs.DirEntry, around *surroundings) {
	around.entries = entries
	askGit := around.depth == 0
	for _, entry := range entries {
		askGit = askGit || entry.Name() == ".git"
		if holdsManifests(entry.Name()) && isPlugin(dir.real, entry.Name()) {
			around.plugin = dir.real
		}
	}
	if askGit {
		for _, path := range gitignore.Below(dir.location) {
			w.ignored[join(dir.location, path)] = true
		}
	}
}

func isPlugin(dir, manifests string) bool {
	_, err := os.Stat(filepath.Join(dir, manifests, "plugin.json"))
	return err == nil
}

// pluginAbove returns the plugin that holds a path to which the walk has jumped,
// as to a root or through a symlink, or "".
func (w *walker) pluginAbove(path string) string {
	const highest = 4 // from skills/CATEGORY/NAME/SKILL.md to the plugin
	for range highest {
		path = filepath.Dir(path)
		if w.Repository && (isPlugin(path, ".claude-plugin") || isPlugin(path, ".codex-plugin")) {
			return path
		}
	}
	return ""
}

// holdsManifests reports whether a folder's name is one such as .claude-plugin.
func holdsManifests(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, "-plugin")
}

// authorsKind tells the kinds Stray and Manifest from other files in dir.
func authorsKind(dir, name string, inSkill bool) Kind {
	if (name == "plugin.json" || name == "marketplace.json") && holdsManifests(filepath.Base(dir)) {
		return Manifest
	}
	if inSkill {
		return Other
	}
	folder := filepath.Base(dir)
	switch lower := strings.ToLower(name); lower {
	case "skill.md.txt", "skill.md.md", "skill.markdown", "skill.mdx", "skill.txt", "skills.md", strings.ToLower(folder) + ".md":
		if folder == "skills" || filepath.Base(filepath.Dir(dir)) == "skills" {
			return Stray
		}
	default:
		if folder == "skills" && strings.HasSuffix(lower, ".md") && lower != "readme.md" {
			return Stray
		}
	}
	return Other
}
