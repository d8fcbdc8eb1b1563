package doctor

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/internal/textlink"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// home is a folder in which agents look for skills, such as .claude/skills.
type home struct {
	dir    string // absolute; empty if the skill lies in no such folder
	folder string // its last two names
	below  []string
}

// segments returns the names in the absolute path of a file's folder.
func (opts Options) segments(location string) []string {
	if !filepath.IsAbs(location) {
		location = filepath.Join(opts.here, location)
	}
	return strings.Split(filepath.ToSlash(filepath.Dir(location)), "/")
}

// homeOf finds the nearest home above a file. Its field below holds the names of
// the folders between the two.
func homeOf(names []string) home {
	for i := len(names) - 1; i > 0; i-- {
		if names[i] == "skills" && strings.HasPrefix(names[i-1], ".") {
			return home{strings.Join(names[:i+1], "/"), names[i-1] + "/skills", names[i+1:]}
		}
	}
	return home{}
}

// checkPlace reports a SKILL.md that lies just beside the place for it.
func (e *examined) checkPlace() {
	names := e.folders
	if e.home.dir != "" && len(e.home.below) == 0 {
		e.add(start, rule.SkillMisplaced, "the file lies directly in "+e.home.folder+", but a skill needs a folder of its own",
			"move it to "+path.Join(e.home.folder, e.folderName(), skillmd.FileName))
		return
	}
	if len(names) < 3 || e.Outer != "" {
		return
	}
	grandparent, parent, own := names[len(names)-3], names[len(names)-2], names[len(names)-1]
	if !strings.HasPrefix(grandparent, ".") && !strings.HasPrefix(parent, ".") {
		return
	}
	_, nearMiss := suggest.Nearest(parent, []string{"skills"})
	wrong, right := parent, parent+"/skills"
	if nearMiss {
		wrong, right = grandparent+"/"+parent, grandparent+"/skills"
	}
	if isAgentFolder(right) && !isAgentFolder(wrong) {
		e.add(start, rule.SkillMisplaced, "agents look for skills in "+right+", and not in "+wrong, "move the skill to "+path.Join(right, own))
	}
}

// checkFolder reports the agents that do not find the skill where it lies.
func (e *examined) checkFolder(targets agents) {
	all := e.offering(targets)
	// A plugin's skill reaches agents with the plugin, whatever else links to it.
	isShipped := e.Plugin != "" && filetree.Exists(filepath.Join(e.Plugin, "skills", e.folders[len(e.folders)-1], skillmd.FileName))
	if e.home.dir != "" && !isShipped {
		copies := map[string]bool{}
		absent := all.where(func(a *facts.Agent) bool {
			// For an agent that reads no folder of a project, the author can do nothing.
			return len(a.Folders) > 0 && !reads(a, e.home.folder) && !e.hasCopyFor(a, copies)
		})
		all = all.where(func(a *facts.Agent) bool { return reads(a, e.home.folder) })
		e.reportUnread(absent)
	}
	depth := e.installedDepth()
	shallow := all.where(func(a *facts.Agent) bool { return a.Depth < facts.Deepest && depth > a.Depth })
	if e.Outer != "" && depth > 1 {
		// The rule skill-nested says this.
		e.befalls(Dropped, append(shallow, all.where(func(a *facts.Agent) bool { return !a.Nested })...)...)
	} else if shallow != nil {
		e.befalls(Dropped, shallow...)
		if e.home.dir == "" && strings.HasPrefix(e.folders[max(len(e.folders)-2, 0)], ".") {
			return // as in skills/.curated/NAME, from which an installer takes one skill
		}
		if e.inCatalogue {
			limited := targets.where(func(a *facts.Agent) bool { return a.Depth < facts.Deepest })
			e.note(start, limited.do("finds", "find")+" a deep skill only if it is installed without the folders above it")
			return
		}
		e.add(start, rule.AgentFolder, fmt.Sprintf("the skill lies %d folders deep; if it is installed so, %s not find it", depth, shallow.do("does", "do")),
			"install it as skills/NAME/"+skillmd.FileName+", with no folder for its category")
		e.blame("depth", 0)
	}
}

// reportUnread reports the agents that do not read the skill's folder. In a project that
// publishes skills, those in an agent's folder are for its own work, and get a note.
func (e *examined) reportUnread(absent agents) {
	if absent == nil {
		return
	}
	message := absent.do("does", "do") + " not look for skills in " + e.home.folder
	if filetree.Exists(path.Join(e.home.dir, "../../skills")) {
		e.note(start, message)
		return
	}
	e.add(start, rule.AgentFolder, message, "copy or link the skills into "+foldersFor(absent))
	e.blame(e.home.folder, 0)
}

// installedDepth is 1 for skills/NAME/SKILL.md. As in compare, the last folder named
// skills stands for the agent's, or else the folder that is searched.
func (e *examined) installedDepth() int {
	if e.home.dir != "" {
		return len(e.home.below)
	}
	names := e.folders
	for depth := 1; depth < min(e.Depth, len(names)); depth++ {
		if names[len(names)-1-depth] == "skills" {
			return depth
		}
	}
	return e.Depth
}

// hasCopyFor reports whether the project has the skill in an agent's folder too.
// Agents share folders, so copies holds the answers so far.
func (e *examined) hasCopyFor(a *facts.Agent, copies map[string]bool) bool {
	project := path.Dir(path.Dir(e.home.dir))
	return slices.ContainsFunc(slices.Concat(a.Folders, a.UserFolders), func(folder string) bool {
		if _, asked := copies[folder]; !asked {
			copies[folder] = filetree.Exists(path.Join(project, folder, path.Base(path.Join(e.home.below...)), skillmd.FileName))
		}
		return copies[folder]
	})
}

// foldersFor names one folder for each agent, and as few as will do.
func foldersFor(all agents) string {
	var folders []string
	for _, a := range all {
		folder := a.Folders[0] // they are sorted, so .agents/skills comes first
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, " and ")
}

func (e *examined) folderName() string {
	if e.name == "" || !filepath.IsLocal(e.name) {
		return "NAME"
	}
	return e.name
}

// examineStray reports a file such as skills/sower.md if it is written as a skill,
// and one such as skills/sower if it should be a symlink.
func (e *examined) examineStray() {
	text, _ := textfile.Read(e.Location, textlink.MaxSize)
	if message := textlink.Explain(text); message != "" && filepath.Ext(e.Location) == "" {
		e.checked = true
		e.add(start, rule.SymlinkBroken, message, textlink.Fix)
		e.blame("git", 0)
	}
	if filepath.Ext(e.Location) == "" {
		return
	}
	file, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(e.Location)
	names := e.folders
	if err != nil || file.Description == "" {
		return
	}
	dir, base := filepath.Split(e.Location)
	if names[len(names)-1] == "skills" {
		dir = filepath.Join(dir, strings.TrimSuffix(base, filepath.Ext(base)))
	}
	// It may be the source from which a skill is made.
	right := filepath.Join(dir, skillmd.FileName)
	if filetree.Exists(right) || slices.Contains(names[max(len(names)-3, 0):], "docs") {
		return
	}
	e.checked = true
	e.add(start, rule.SkillMisplaced, fmt.Sprintf("%s is written as a skill, but a skill is a folder with a file named %s", base, skillmd.FileName),
		"move it to "+filepath.ToSlash(right))
}
