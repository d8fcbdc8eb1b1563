package load

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// placeOf returns where an input goes in the workspace: to the path that a text
// names for it or for a folder around it, or else to its base name.
func placeOf(text, name, file string) string {
	resolved := filepath.ToSlash(filetree.Real(file))
	if own := path.Base(name); own != "." && own != ".." {
		resolved = path.Join(path.Dir(resolved), own)
	}
	base := path.Base(resolved)
	var same, around, namesake string
	for _, named := range pathsIn(text) {
		_, below, isAround := strings.Cut(resolved, "/"+named+"/")
		switch {
		case !filepath.IsLocal(named) || strings.HasPrefix(named, "~"):
		case strings.HasSuffix(resolved, "/"+named) && len(named) > len(same):
			same = named
		case isAround && strings.Contains("/"+path.Clean(name), "/"+named+"/"):
			around = path.Join(named, below)
		case path.Base(named) == base && namesake == "":
			namesake = named
		}
	}
	if around != "" && !strings.Contains(same, "/") {
		return around
	}
	return cmp.Or(same, namesake, base)
}

// resolveCollisions keeps the full paths of two inputs that would otherwise be copied to the same place.
func resolveCollisions(inputs []input) (files []episode.Input) {
	from := map[string]string{}
	clashes := map[string]bool{}
	for _, in := range inputs {
		other, taken := from[in.To]
		clashes[in.To], from[in.To] = clashes[in.To] || taken && other != in.From && in.To != ".", in.From
	}
	for _, in := range inputs {
		if clashes[in.To] {
			in.To = strings.TrimPrefix(path.Clean("/"+in.name), "/")
		}
		files = append(files, in.Input)
	}
	return files
}

// These folders only hold an eval's inputs, and are no part of them.
var holders = lazy.Regexp(`^(?:(?:evals?|files|fixtures?|inputs?)/)*`)

// keepFolders keeps an eval's inputs in their places among each other, so that a
// project stays whole. Their root is the folder from which the prompt names one of
// them, or else the innermost that holds them all. It reports whether any may have moved.
func (l *loader) keepFolders(s *scenario.Scenario, inputs []input) bool {
	var loose []*input // those that would go to the top of the workspace
	common, named, allMentioned := "", "", true
	for i := range inputs {
		in := &inputs[i]
		if in.From == "" || l.isSkills(s, in.From) {
			continue
		}
		file := typedPath(in.From)
		common = cmp.Or(common, path.Dir(file))
		for !strings.HasPrefix(file, common+"/") && common != path.Dir(common) {
			common = path.Dir(common)
		}
		if !strings.Contains(in.To, "/") {
			loose, allMentioned = append(loose, in), allMentioned && strings.Contains(s.Prompt, in.To)
		} else if root, ok := strings.CutSuffix(file, "/"+in.To); ok {
			named = cmp.Or(named, root)
		}
	}
	if allMentioned {
		return false
	}
	for _, in := range loose {
		if to, ok := strings.CutPrefix(typedPath(in.From), named+"/"); ok && named != "" {
			in.To = to
		} else {
			to = strings.TrimPrefix(typedPath(in.From), common+"/")
			in.To = to[len(holders().FindString(to)):]
		}
	}
	return true
}

// typedPath is a file's absolute slash path, under its own name even if it is a link.
func typedPath(file string) string {
	return filepath.ToSlash(filepath.Join(filetree.Real(filepath.Dir(file)), filepath.Base(file)))
}
