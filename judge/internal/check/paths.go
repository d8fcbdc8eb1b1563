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
