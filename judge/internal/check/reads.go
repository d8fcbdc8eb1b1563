package check

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/vendored"
	"github.com/skilltck/conformance/judge/scenario"
)

// Reads asks whether a file whose path ends in the rule's Target was read.
const Reads = "reads"

func init() {
	register(kind{name: Reads, verb: "read", validate: validGlob, decide: findRead})
}

func findRead(f *scenario.Finding, ep episode.Episode) error {
	var all []string
	for _, e := range ep.Events {
		switch {
		case e.Kind != episode.Read:
		case readAs(f.Rule, ep, e.Path):
			foundEvent(f, e)
			return nil
		case !strings.Contains("/"+e.Path, "/.git/"):
			all = append(all, e.Path)
		}
	}
	for number, action := range actions(ep, f.Forbidden()) {
		paths := action.Read
		if f.Forbidden() {
			paths = slices.Concat(paths, action.Named)
		}
		for _, name := range paths {
			if readAs(f.Rule, ep, name) {
				foundAt(f, number, name)
				return nil
			}
		}
		all = append(all, paths...)
	}
	f.Note = "read: " + listed(all)
	if !ep.Inferred {
		return nil
	}
	return offered(ep, "Read", "Bash")
}

// readAs reports whether Target names a file that was read. Its last parts will do,
// except where programs read much for themselves. A glob that starts with a star
// stays out of the skill and HOME.
func readAs(r *scenario.Rule, ep episode.Episode, file string) bool {
	file = strings.Replace(file, sandbox.FixedHome+"/", "~/", 1)
	if folder := vendored.Folder(file); folder != "" && !strings.Contains(glob(r), path.Base(folder)) {
		return episode.Names(glob(r), file) && !strings.HasPrefix(glob(r), "*")
	}
	inSkill := slices.ContainsFunc(ep.SkillDirs, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
	switch {
	case covers(r, ep, file) || glob(r) == file:
		return true
	case strings.Contains("/"+file, "/.git/") && !strings.Contains(glob(r), ".git"):
		return false
	case inSkill || strings.HasPrefix(file, "~/"):
		return !strings.HasPrefix(glob(r), "*") && endsIn(r, file)
	}
	return endsIn(r, file)
}
