package runner

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
)

const skillFile = "SKILL.md"

func textOf(s episode.SkillFolder) (string, error) {
	if s.Text != "" {
		return s.Text, nil
	}
	// The bytes stay as they are, since an agent may drop a skill for its encoding.
	data, err := textfile.Read(cmp.Or(s.File, filepath.Join(s.Dir, skillFile)), episode.MaxWatched)
	return string(data), err
}

// folderOf gives the name under which the skill is installed. That of its folder on
// disk may be a checkout's.
func folderOf(s episode.SkillFolder) string {
	if filepath.IsLocal(s.Name) && s.Name != "." && !strings.ContainsAny(s.Name, `/\`) {
		return s.Name
	}
	return filepath.Base(filetree.Real(s.Dir))
}
