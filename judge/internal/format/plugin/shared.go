package plugin

import (
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/repo"
)

var outward = lazy.Regexp(`(\$\{?CLAUDE_PLUGIN_ROOT\}?|\.\.)((?:/[\w.-]*[\w-]|/\.\.)*)`)

// Shared returns the plugin's files and folders outside a skill's own that its
// SKILL.md refers to, each by its path from the skill's folder. Other skills, hidden
// files and whatever holds the case are left out. If the skill uses the variable
// CLAUDE_PLUGIN_ROOT, root is the path from its folder to the plugin's.
func (p *Plugin) Shared(skill, caseDir string) (root string, files []episode.Input) {
	text, _ := textfile.ReadText(skill, maxFileSize) // one that cannot be read is reported when it is installed
	dir := filepath.Dir(skill)
	for _, m := range outward().FindAllStringSubmatch(text, -1) {
		target := filepath.Join(dir, m[0])
		if m[1] != ".." {
			root, target = relative(dir, p.Dir), filepath.Join(p.Dir, m[2])
		}
		to := outermost().FindString(relative(dir, target))
		file := episode.Input{To: to, From: filepath.Join(dir, to)}
		holds := func(other string) bool { return repo.Holds(file.From, other) }
		known := slices.ContainsFunc(files, func(other episode.Input) bool { return other.To == to })
		if to != "" && !known && filetree.Exists(file.From) && repo.Holds(p.Dir, file.From) && !holds(caseDir) && !slices.ContainsFunc(p.Skills, holds) {
			files = append(files, file)
		}
	}
	return root, files
}

// An agent keeps its skills two folders deep, so nothing further out has a place.
var outermost = lazy.Regexp(`^(?:\.\./){1,2}[^./][^/]*`)

func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to) // both start at the plugin's folder
	return filepath.ToSlash(rel)
}
