package load

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// settleItems marks the items that no baseline could meet, and refuses one that
// names a skill which no arm has.
func (l *loader) settleItems(s *scenario.Scenario) {
	for i := range s.Checklist {
		it := &s.Checklist[i]
		switch {
		case it.Rule != nil && it.Rule.Kind == check.Activates:
			it.Rule = activationOf(s, *it)
			it.GreenOnly = it.Rule.Skills[0] == s.Name
		case !s.PluginCase: // a case folder says so for each grader
			it.GreenOnly = it.GreenOnly || l.namesSkill(s, *it)
		}
	}
}

// activationOf returns an item's rule with the skill's own name, where the item
// may have its folder's or its plugin's.
func activationOf(s *scenario.Scenario, it scenario.Item) *scenario.Rule {
	typed := it.Rule.Skills[0]
	name := typed[strings.LastIndex(typed, ":")+1:]
	for _, other := range s.Setup.Others {
		if strings.EqualFold(name, other.Name) || strings.EqualFold(name, filepath.Base(other.Dir)) {
			return &scenario.Rule{Kind: check.Activates, Skills: []string{other.Name}}
		}
	}
	if !strings.EqualFold(name, s.Name) && !strings.EqualFold(name, filepath.Base(filepath.Dir(filetree.Real(s.Path)))) {
		s.Refuse(scenario.Invalid, `%q names a skill that is not installed: only %q is. `+
			`Name it under "skills:" in a world, or test the choice between skills with "## MUST Trigger"`, it.Text, s.Name)
	}
	return &scenario.Rule{Kind: check.Activates, Skills: []string{s.Name}}
}

// namesSkill reports whether an item names the skill or one of its files. A name
// of one word counts only beside "skill", since `ferry sail` is about the tool.
func (l *loader) namesSkill(s *scenario.Scenario, it scenario.Item) bool {
	text := it.Text
	if it.Rule != nil && it.Rule.Kind != check.Judged {
		if it.Rule.Kind != check.Reads && it.Rule.Kind != check.Runs && it.Rule.Kind != check.Calls {
			return false
		}
		text = it.Rule.Target + " " + strings.ReplaceAll(it.Rule.Pattern, `\`, "")
	}
	prose := strings.ToLower(strings.NewReplacer("`", "", "*", "", `"`, "").Replace(text))
	name := strings.ToLower(s.Name)
	isCommand := it.Rule != nil && it.Rule.Kind == check.Runs || strings.Contains(text, "`"+s.Name+" ")
	if hasWord(prose, "skill.md") || hasWord(prose, name+" skill") || hasWord(prose, "skill "+name) ||
		strings.Contains(name, "-") && hasWord(prose, name) && !isCommand {
		return true
	}
	own, beside := l.folder(filepath.Dir(s.Path)), s.Setup.Skills[0].Beside
	return slices.ContainsFunc(pathsIn(text), func(named string) bool {
		isOwn := func(file string) bool { return means(named, file) }
		isLinked := func(file episode.Input) bool { return isOwn(strings.TrimLeft(file.To, "./")) }
		return !hasInput(s, named) && (slices.ContainsFunc(own.files, isOwn) || slices.ContainsFunc(beside, isLinked))
	})
}

// means reports whether a path in an item is one of the skill's files. A bare name
// has to be that of a script or a reference, since any project has a README.md.
func means(named, file string) bool {
	if strings.Contains(named, "/") {
		matches, _ := doublestar.Match(named, file) // a bad pattern matches nothing
		return strings.Contains(file, "/") && (matches && !strings.HasPrefix(named, "*") || strings.HasSuffix("/"+named, "/"+file))
	}
	return named == path.Base(file) && isResource(file) && !strings.EqualFold(named, "README.md")
}

// isResource reports whether a skill's file lies where only its own parts do.
func isResource(name string) bool {
	top, _, nested := strings.Cut(name, "/")
	return nested && (top == "scripts" || top == "references" || top == "reference")
}

func hasInput(s *scenario.Scenario, named string) bool {
	return slices.ContainsFunc(s.Setup.Files, func(f episode.Input) bool {
		_, err := os.Stat(filepath.Join(f.From, named))
		return strings.HasSuffix("/"+f.To, "/"+named) || f.To == "." && err == nil
	})
}

var pathLike = lazy.Regexp(`[\pL\pN_./*@~+-]*[\pL\pN_*/]`)

// pathsIn returns the words of a text that could be paths.
func pathsIn(text string) (paths []string) {
	for _, word := range pathLike().FindAllString(text, -1) {
		if strings.ContainsAny(word, "./") {
			paths = append(paths, path.Clean(word))
		}
	}
	return paths
}

// hasWord reports whether a text has a word that is no part of a longer name.
func hasWord(text, word string) bool {
	inName := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	return textsearch.HasWord(text, word, inName)
}

// isSkills reports whether an input file is the skill under test or a part of it,
// which the baseline must not get. A data file in its folder is neither.
func (l *loader) isSkills(s *scenario.Scenario, file string) bool {
	if filepath.Base(file) == skillmd.FileName && repo.Locate(file).Declared == s.Name {
		return true
	}
	if strings.EqualFold(filepath.Ext(file), ".md") && repo.SameText(file, s.Path) || filetree.Real(file) == filetree.Real(s.Path) {
		return true
	}
	dir := filepath.Dir(s.Path)
	name, inside := repo.Within(dir, file)
	if !inside || l.folder(dir).leaves(name) {
		return false
	}
	text := s.System(scenario.Green)
	mentioned := strings.Contains(text, name) || path.Dir(name) != "." && strings.Contains(text, path.Dir(name)+"/")
	return isResource(name) || strings.EqualFold(path.Ext(name), ".md") && mentioned
}

// holdsChecks reports whether an input file is the scenario's own file, world or checker,
// or another test of its skill. The tests of a skill that is itself an input are inputs.
func (l *loader) holdsChecks(s *scenario.Scenario, file string) bool {
	own := append(worldFiles(s.File), s.File)
	if s.Setup != nil {
		for _, checker := range s.Setup.CheckFiles {
			own = append(own, checker.From)
		}
	}
	if slices.ContainsFunc(own, func(other string) bool { return repo.Holds(other, file) }) ||
		originalOf(filepath.Base(file)) == filepath.Base(s.File) {
		return true
	}
	dir := filepath.Dir(s.Path)
	name, inside := repo.Within(dir, file)
	if !inside || !l.folder(dir).tests[name] {
		return false
	}
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if _, err := repo.SkillFile(filepath.Join(dir, name)); err == nil {
			return false
		}
	}
	return true
}
