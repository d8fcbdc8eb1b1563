package discover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/gitignore"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// learn notes what a folder's entries mean for all below it: that a work tree or
// a plugin starts here.
func (w *walker) learn(dir *Entry, entries []fs.DirEntry) {
	dir.Beside = entries
	askGit := dir.Depth == 0
	for _, entry := range entries {
		name := entry.Name()
		askGit = askGit || name == ".git"
		if HoldsManifests(name) && isPlugin(dir.Real, name) || name == "plugin.json" && isPluginRoot(dir.Real) {
			dir.Plugin = dir.Real
		}
	}
	if askGit {
		for _, path := range gitignore.Below(dir.Location) {
			w.ignored[join(dir.Location, path)] = true
		}
	}
}

func isPlugin(dir, manifests string) bool {
	return filetree.Exists(filepath.Join(dir, manifests, "plugin.json"))
}

// PluginSchemaHost is in the $schema of every manifest of the Agent Plugins format.
const PluginSchemaHost = "agent-plugins.org"

// isPluginRoot reports whether dir has a plugin.json that is about skills. Many
// programs give that name to files of their own.
func isPluginRoot(dir string) bool {
	if !isPlugin(dir, ".") || HoldsManifests(filepath.Base(dir)) {
		return false
	}
	if filetree.Exists(filepath.Join(dir, "skills")) {
		return true
	}
	text, _ := textfile.ReadText(filepath.Join(dir, "plugin.json"), 1<<20)
	return strings.Contains(text, PluginSchemaHost)
}

// pluginAbove returns the plugin that holds a path to which the walk has jumped,
// as to a root or through a symlink, or "".
func (w *walker) pluginAbove(path string) string {
	const highest = 4 // from skills/CATEGORY/NAME/SKILL.md to the plugin
	for range highest {
		path = filepath.Dir(path)
		if w.Repository && (isPlugin(path, ".claude-plugin") || isPlugin(path, ".codex-plugin") || isPluginRoot(path)) {
			return path
		}
	}
	return ""
}

// HoldsManifests reports whether a folder's name is one such as .claude-plugin.
func HoldsManifests(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, "-plugin")
}

var misnamings = []string{"skill.md.txt", "skill.md.md", "skill.markdown", "skill.mdx", "skill.txt", "skills.md"}

// authorsKind tells the kinds Stray and Manifest from other files in dir.
func authorsKind(dir, name string, inSkill bool) Kind {
	folder, lower := filepath.Base(dir), strings.ToLower(name)
	misnamed := slices.Contains(misnamings, lower) || strings.EqualFold(name, folder+".md")
	switch {
	case (name == "plugin.json" || name == "marketplace.json") && HoldsManifests(folder),
		name == "plugin.json" && isPluginRoot(dir):
		return Manifest
	case inSkill:
	case name == "skills" && strings.HasPrefix(folder, "."), folder == "skills" && !strings.Contains(name, "."):
		return Stray // if it is a file, it may be a symlink that was saved as text
	case misnamed && (folder == "skills" || filepath.Base(filepath.Dir(dir)) == "skills"),
		folder == "skills" && strings.HasSuffix(lower, ".md") && lower != "readme.md":
		return Stray
	}
	return Other
}
