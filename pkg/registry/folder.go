package registry

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// folder is what reading one SKILL.md gave.
type folder struct {
	file *skillmd.File
	err  error
}

// addFolder adds the tool that hands a model the folder's instructions, and so
// writes nothing.
func (r *resolver) addFolder(set *resolution, dir string, entry skillconfig.SkillFolder) {
	path := filepath.Join(filepath.FromSlash(entry.Path), skillmd.FileName)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	f, read := r.folders[path]
	if !read {
		f.file, f.err = skillmd.Parser{NoBody: true}.Read(path)
		r.folders[path] = f
	}
	if f.err != nil {
		set.report(Failed, fmt.Sprintf("skill folder %s: %v", entry.Path, f.err))
		return
	}
	set.add(Tool{
		Name: cmp.Or(entry.Name, f.file.Name), Description: f.file.Description,
		Writes: new(false), Source: FromFolder, Skill: set.Skill,
	})
}
