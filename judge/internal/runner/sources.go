package runner

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/judge/episode"
)

// Sources describes a world in parts, so that a recording can depend on only some.
type Sources struct {
	// Outline is a digest of all that every episode depends on. Of a skill's files
	// other than SKILL.md it has only the names.
	Outline    string
	Files      map[string]bundle.Member // those files, each as "skill/path"
	Executable string                   // the names of the executable files
	Layout     string                   // a digest of what git does not keep: empty folders, and the rest of the modes
}

// Describe describes a world, wherever it is checked out. The folder of recordings, which may appear in it, is no part.
func (l *Library) Describe(world episode.World, recordings string) (Sources, error) {
	d := Sources{Files: map[string]bundle.Member{}}
	var outline, executable, layout []string
	add := func(at string, b *contents, ofSkill bool) {
		for _, m := range b.Members {
			name := path.Join(at, m.Name)
			if m.Name != "." && !strings.HasPrefix(recordings, m.From+string(filepath.Separator)) || !m.Mode.IsDir() {
				layout = append(layout, fmt.Sprint(name, m.Mode.Perm()&0o755))
			}
			if m.Mode&0o100 != 0 {
				executable = append(executable, name)
			}
			_, taken := d.Files[name]
			switch {
			case m.Mode.IsDir() || !ofSkill:
			case m.Link != "" || taken && d.Files[name].Digest != m.Digest: // a name no longer tells the file
				outline = append(outline, b.Digest)
			default:
				outline, d.Files[name] = append(outline, name), m
			}
		}
	}
	inputs, ofSkills := slices.Concat(world.Files, world.Plugins), len(world.Files)+len(world.Plugins)
	world.Skills = slices.Clone(world.Skills)
	for i, skill := range world.Skills {
		b, err := l.skill(skill)
		if err != nil {
			return d, err
		}
		add(skill.Name, b, true)
		for _, file := range skill.Beside {
			file.To = path.Join(skill.Name, file.To)
			inputs = append(inputs, file)
		}
		outline, world.Skills[i].Bare, world.Skills[i].Beside = append(outline, skill.Place), true, nil
	}
	for i, file := range inputs {
		b, err := l.input(file)
		history, historyErr := l.history(file)
		if err := cmp.Or(err, historyErr); err != nil {
			return d, err
		}
		add(file.To, b, i >= ofSkills)
		outline = append(outline, file.Content, history.Digest)
	}
	rest, err := l.Digest(world)
	d.Outline, d.Layout = digestOf(rest, outline, world.Tools), digestOf(layout)
	d.Executable = strings.Join(executable, " ")
	return d, err
}

// Digest identifies the whole world.
func (d Sources) Digest() string {
	return digestOf(d.Outline, d.Executable, d.Seen(episode.Episode{Inferred: true}))
}

// Seen returns what an episode may have learnt of each of the skills' files: its
// digest, or only its size. The witness does not see a look at a size, so that goes
// by the folders that were listed, the scripts that were opened, and the results.
func (d Sources) Seen(ep episode.Episode) map[string]string {
	var typed, scripts, results []string
	for _, step := range ep.Transcript {
		if step.Action != nil {
			typed = append(typed, strings.ReplaceAll(step.Action.With, `\n`, " "), step.Action.Command)
		}
		results = append(results, strings.Split(step.Text, "\n")...)
	}
	for _, event := range ep.Events {
		typed = append(typed, event.Args...)
	}
	opened, listed := map[string]bool{}, map[string]bool{}
	for _, name := range ep.Opened {
		listed[path.Clean(name)] = true
		if !strings.HasSuffix(name, "/") {
			opened[path.Clean(name)] = true
		}
		if m, ok := d.Files[path.Clean(name)]; ok && !strings.EqualFold(path.Ext(name), ".md") {
			text, _ := textfile.ReadText(m.From, episode.MaxWatched) // what is not text names no file
			scripts = append(scripts, text)
		}
	}
	seen, inCalls, inScripts := map[string]string{}, strings.Join(typed, " "), strings.Join(scripts, " ")
	for name, m := range d.Files {
		base, size := strings.ToValidUTF8(path.Base(name), ""), strconv.FormatInt(m.Size, 10)
		showsSize := func(line string) bool { return names(line, base) && names(line, size) }
		switch {
		case ep.Inferred || opened[name] || opened[path.Dir(name)] || names(inCalls, base): // a folder may be moved
			seen[name] = m.Digest
		case listed[path.Dir(name)] || names(inScripts, base) || slices.ContainsFunc(results, showsSize):
			seen[name] = size
		}
	}
	return seen
}

// names reports whether a text has a name that is no part of a longer word.
func names(text, name string) bool {
	return strings.Contains(text, name) && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(name)+`($|\W)`).MatchString(text)
}

// Unchanged reports whether the files are still as an episode has seen them.
func (d Sources) Unchanged(seen map[string]string) bool {
	for name, was := range seen {
		if m := d.Files[name]; was != m.Digest && was != strconv.FormatInt(m.Size, 10) {
			return false
		}
	}
	return true
}
