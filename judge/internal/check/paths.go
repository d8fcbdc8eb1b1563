package check

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/vendored"
	"github.com/skilltck/conformance/judge/scenario"
)

// covers reports whether a rule's Target is a file, or a folder above it. A target
// enters .git, HOME and an installed skill only by naming them, or a SKILL.md.
func covers(r *scenario.Rule, ep episode.Episode, file string) bool {
	parts := strings.Split(glob(r), "/")
	if slices.Contains(strings.Split(file, "/"), ".git") && !slices.Contains(parts, ".git") || path.IsAbs(file) {
		return false
	}
	for _, dir := range ep.SkillDirs {
		if strings.HasPrefix(file+"/", dir+"/") {
			named := parts[len(parts)-1] == "SKILL.md" || slices.Contains(parts, path.Base(dir))
			top, _, _ := strings.Cut(dir, "/")
			return named && endsIn(r, file) || parts[0] == top && holds(r, file)
		}
	}
	return strings.HasPrefix(file, "~/") == (parts[0] == "~") && holds(r, file)
}

// holds reports whether Target is a path or, unless it is a glob, a folder above it.
func holds(r *scenario.Rule, file string) bool {
	if strings.HasSuffix(r.Target, "/") && doublestar.MatchUnvalidated(glob(r)+"/**", file) {
		return true
	}
	return episode.Names(glob(r), file) || strings.HasPrefix(file, glob(r)+"/")
}

// endsIn is like holds, from any of the path's folders on.
func endsIn(r *scenario.Rule, file string) bool {
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if holds(r, rest) {
			return true
		}
	}
	return false
}

// foundTouch looks for an event that breaks a MUST NOT, even if it was undone.
func foundTouch(f *scenario.Finding, ep episode.Episode, kinds ...string) bool {
	for _, e := range append(writeCalls(ep), ep.Events...) {
		if slices.Contains(kinds, e.Kind) && covers(f.Rule, ep, e.Path) {
			foundEvent(f, e)
			return true
		}
	}
	return false
}

// writeCalls gives the calls to the tool for writing as events, since no witness may have seen them.
func writeCalls(ep episode.Episode) (events []episode.Event) {
	for number, action := range actions(ep, false) {
		var input struct {
			Path string `json:"file_path"`
		}
		if action.As == "Write" && json.Unmarshal([]byte(action.With), &input) == nil {
			name := strings.TrimPrefix(path.Clean(filepath.ToSlash(input.Path)), sandbox.FixedWorkspace+"/")
			name = strings.Replace(name, sandbox.FixedHome+"/", "~/", 1)
			events = append(events, episode.Event{Kind: episode.Wrote, Step: number - 1, Program: "Write", Path: name})
		}
	}
	return events
}

func foundEvent(f *scenario.Finding, e episode.Event) {
	foundAt(f, e.Step+1, e.Program+" "+e.Kind+" "+e.Path)
}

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
