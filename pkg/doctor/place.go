package doctor

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// home is a folder in which agents look for skills, such as .claude/skills.
type home struct {
	project string   // the absolute path above it; empty if the skill lies in no such folder
	folder  string   // its own two names
	below   []string // the names of the folders between it and the file
}

// homeOf finds the nearest home above a file.
func homeOf(names []string) home {
	for i := len(names) - 1; i > 0; i-- {
		if names[i] == "skills" && strings.HasPrefix(names[i-1], ".") {
			return home{strings.Join(names[:i-1], "/") + "/", names[i-1] + "/skills", names[i+1:]}
		}
	}
	return home{}
}

// checkPlace reports a SKILL.md that lies just beside the place for it.
func (e *examined) checkPlace() {
	names := e.folders
	if e.home.project != "" && len(e.home.below) == 0 {
		e.add(start, rule.SkillMisplaced,
			"the file lies directly in "+e.home.folder+", but a skill needs a folder of its own",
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
	wrong, right := parent, parent+"/skills"
	if _, nearMiss := suggest.Nearest(parent, []string{"skills"}); nearMiss {
		wrong, right = grandparent+"/"+parent, grandparent+"/skills"
	}
	if strings.HasPrefix(right, ".") && readTogether(right, right) && !readTogether(wrong, wrong) {
		e.add(start, rule.SkillMisplaced, "agents look for skills in "+right+", and not in "+wrong,
			"move the skill to "+path.Join(right, own))
	}
}

// checkFolder reports the agents that do not find the skill where it lies.
func (e *examined) checkFolder(all agents) {
	// A plugin's skill reaches agents with the plugin, whatever else links to it.
	shipped := filepath.Join(e.Plugin, "skills", e.folders[len(e.folders)-1], skillmd.FileName)
	if e.home.project != "" && (e.Plugin == "" || !filetree.Exists(shipped)) {
		e.checkHome(all)
		all = all.where(func(a *facts.Agent) bool { return reads(a, e.home.folder) })
	}
	depth := e.installedDepth()
	shallow := all.where(func(a *facts.Agent) bool { return a.Depth < facts.Deepest && depth > a.Depth })
	e.befalls(Dropped, shallow...)
	switch {
	case e.Outer != "" && depth > 1: // the rule skill-nested says this
		e.befalls(Dropped, all.where(func(a *facts.Agent) bool { return !a.Nested })...)
	case shallow == nil:
	case e.home.project == "" && strings.HasPrefix(e.folders[max(len(e.folders)-2, 0)], "."):
		// As in skills/.curated/NAME, from which an installer takes one skill.
	case e.inCatalogue:
		limited := e.agents.where(func(a *facts.Agent) bool { return a.Depth < facts.Deepest })
		e.note(start, limited.do("finds", "find")+" a deep skill only if it is installed without the folders above it")
	default:
		message := fmt.Sprintf("the skill lies %d folders deep; if it is installed so, ", depth)
		e.add(start, rule.AgentFolder, message+shallow.do("does", "do")+" not find it",
			"install it as skills/NAME/"+skillmd.FileName+", with no folder for its category")
		e.blame("depth", 0)
	}
}

// checkHome reports the agents that read neither the skill's folder nor one with a copy. In a
// project that publishes skills, those in an agent's folder are for its own work, and get a note.
func (e *examined) checkHome(all agents) {
	var copies lazy.Map[bool] // since agents share folders
	hasSkill := func(folder string) bool {
		file := path.Join(e.home.project, folder, path.Base(path.Join(e.home.below...)), skillmd.FileName)
		return copies.Get(file, func() bool { return filetree.Exists(file) })
	}
	absent := all.where(func(a *facts.Agent) bool {
		// For an agent that reads no folder of a project, the author can do nothing.
		return len(a.Folders) > 0 && !reads(a, e.home.folder) &&
			!slices.ContainsFunc(slices.Concat(a.Folders, a.UserFolders), hasSkill)
	})
	if absent == nil {
		return
	}
	message := absent.do("does", "do") + " not look for skills in " + e.home.folder
	if filetree.Exists(path.Join(e.home.project, "skills")) {
		e.note(start, message)
		return
	}
	var folders []string
	for _, a := range absent {
		if !slices.Contains(folders, a.Folders[0]) { // they are sorted, so .agents/skills comes first
			folders = append(folders, a.Folders[0])
		}
	}
	e.add(start, rule.AgentFolder, message, "copy or link the skills into "+strings.Join(folders, " and "))
	e.blame(e.home.folder, 0)
}

// installedDepth is 1 for skills/NAME/SKILL.md. As in compare, the last folder named
// skills stands for the agent's, or else the folder that is searched.
func (e *examined) installedDepth() int {
	if e.home.project != "" {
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

func (e *examined) folderName() string {
	if e.name == "" || !filepath.IsLocal(e.name) {
		return "NAME"
	}
	return e.name
}

// examineStray reports a file such as skills/sower.md if it is written as a skill,
// and one such as skills/sower if it should be a symlink.
func (e *examined) examineStray() {
	dir, base := filepath.Split(e.Location)
	if filepath.Ext(base) == "" {
		text, _ := textfile.Read(e.Location, rule.MaxLink)
		if message, fix := rule.TextLink(text); message != "" {
			e.add(start, rule.SymlinkBroken, message, fix)
			e.blame("git", 0)
		}
		return
	}
	if e.folders[len(e.folders)-1] == "skills" {
		dir += strings.TrimSuffix(base, filepath.Ext(base))
	}
	right := filepath.Join(dir, skillmd.FileName)
	isSource := filetree.Exists(right) // from which that skill may be made
	inDocs := slices.Contains(e.folders[max(len(e.folders)-3, 0):], "docs")
	file, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(e.Location)
	if err == nil && file.Description != "" && !isSource && !inDocs {
		e.add(start, rule.SkillMisplaced, base+" is written as a skill, but a skill is a folder with a file named SKILL.md",
			"move it to "+filepath.ToSlash(right))
	}
}

// examineMiscased checks a file such as skill.md. It may be a page about skills
// and no skill at all, so it is renamed only if it would then load. Inside a
// skill it may be a template too, so there it must also bear its folder's name.
func (e *examined) examineMiscased(doc skillmd.Parts) {
	isPage, rival := breaks(doc.Findings, rule.FrontmatterMissing), rivalOf(e.Location)
	isTemplate := rival == "" && (doc.Name == "" || breaks(doc.Findings, rule.NameFolder))
	inDocs := slices.Contains(strings.Split(filepath.ToSlash(e.Location), "/"), "docs")
	if isPage && inDocs && !e.IsRoot || e.InSkill && (isPage || isTemplate) {
		e.checked = e.IsRoot
		return
	}
	if filepath.Base(rival) == skillmd.FileName && filetree.Real(rival) == e.Real {
		return
	}
	e.checked = true
	e.add(start, rule.FileNameCase, "only a file named exactly SKILL.md is loaded, not "+filepath.Base(e.Location),
		"if it is a skill, rename it")
	if f := &e.findings[0]; rival != "" {
		f.Fix = filepath.Base(rival) + " is in the same folder, and macOS and Windows cannot hold both; keep one, as SKILL.md"
	} else if doc.Name != "" {
		f.Fix, f.Fixable = "rename it to SKILL.md (skilltck doctor --fix does it)", true
	}
	e.checkShapes(&document{}) // for the targets, only the file's name counts
	if rival == "" && !isPage {
		e.findings = append(e.findings, doc.Findings...)
		e.reviseKeys()
	}
}

// withoutLinkTargets drops each skill.md that a SKILL.md links to. It loads
// through that link, which a new name would break.
func withoutLinkTargets(all []*examined) []*examined {
	loaded := map[string]bool{}
	for _, e := range all {
		loaded[e.Real] = loaded[e.Real] || e.Kind == discover.Skill
	}
	return slices.DeleteFunc(all, func(e *examined) bool {
		return e.Kind == discover.Miscased && loaded[e.Real] && filepath.Base(e.Real) != skillmd.FileName
	})
}

// rivalOf returns another file beside path whose name differs only in letter
// case, or "". It reads the folder, since some systems open a file by any case.
func rivalOf(path string) string {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
			return dir + entry.Name()
		}
	}
	return ""
}
