package runner

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
)

// skillFileAt names the file at a shown path as "skill/path", or returns "" if it
// belongs to no skill.
func (s *site) skillFileAt(file string) string {
	for _, skill := range s.skills {
		if rest, ok := strings.CutPrefix(file+"/", skill.shown+"/"); ok {
			return skill.Name + "/" + strings.TrimSuffix(rest, "/")
		}
		for _, beside := range skill.Beside {
			if rest, ok := strings.CutPrefix(file+"/", path.Join(skill.shown, beside.To)+"/"); ok {
				return skill.Name + "/" + path.Join(beside.To, rest)
			}
		}
	}
	return ""
}

// opened lists the skills' files that any process or any of our own tools opened,
// and the folders that the model's own programs listed.
func (s *site) opened(log []witness.Event, a attribution, steps []episode.Step) []string {
	names := map[string]bool{}
	for _, e := range log {
		file := e.Path
		if e.Kind == witness.Started {
			file = e.Process.Args[0]
		}
		switch name := s.skillFileAt(s.shown(file)); {
		case name == "":
		case e.Kind != witness.Listed:
			names[name] = true
		case a.owners[e.Process] != nil:
			names[strings.TrimSuffix(name, "/")+"/"] = true
		}
	}
	for _, step := range steps {
		if step.Action == nil {
			continue
		}
		for _, file := range step.Action.Read {
			names[s.skillFileAt(long(filepath.ToSlash(file)))] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
