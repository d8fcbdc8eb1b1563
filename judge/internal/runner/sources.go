package runner

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/textsearch"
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

// Describe describes a world, wherever it is checked out. The folder of recordings,
// which may appear in it, is no part.
func (l *Library) Describe(world episode.World, recordings string) (Sources, error) {
	d, outline, err := l.describeFiles(world, recordings)
	world.Skills = slices.Clone(world.Skills)
	for i := range world.Skills {
		world.Skills[i].Bare, world.Skills[i].Beside = true, nil
	}
	rest, restErr := l.Digest(world)
	d.Outline = digestOf(rest, outline, world.Tools)
	return d, cmp.Or(err, restErr)
}

// Identify is like Digest, and also tells worlds apart by their executable files and their tools.
func (l *Library) Identify(world episode.World) (string, error) {
	sum, err := l.Digest(world)
	d, _, _ := l.describeFiles(world, "") // it reads the same files
	return sum + d.Executable + strings.Join(world.Tools, ","), err
}

func (l *Library) describeFiles(world episode.World, recordings string) (d Sources, outline []string, err error) {
	d.Files = map[string]bundle.Member{}
	var executable, layout []string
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
	for _, skill := range world.Skills {
		b, err := l.skill(skill)
		if err != nil {
			return d, nil, err
		}
		add(skill.Name, b, true)
		for _, file := range skill.Beside {
			file.To = path.Join(skill.Name, file.To)
			inputs = append(inputs, file)
		}
		outline = append(outline, skill.Place)
	}
	for i, file := range inputs {
		b, err := l.input(file)
		history, historyErr := l.history(file)
		if err := cmp.Or(err, historyErr); err != nil {
			return d, nil, err
		}
		add(file.To, b, i >= ofSkills)
		outline = append(outline, file.Content, history.Digest)
	}
	d.Layout, d.Executable = digestOf(layout), strings.Join(executable, " ")
	return d, outline, nil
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
	inWord := func(r rune) bool { return r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)) }
	has := func(text, word string) bool { return textsearch.HasWord(text, word, inWord) }
	for name, m := range d.Files {
		base, size := strings.ToValidUTF8(path.Base(name), ""), strconv.FormatInt(m.Size, 10)
		showsSize := func(line string) bool { return has(line, base) && has(line, size) }
		switch {
		case ep.Inferred || opened[name] || opened[path.Dir(name)] || has(inCalls, base): // a folder may be moved
			seen[name] = m.Digest
		case listed[path.Dir(name)] || has(inScripts, base) || slices.ContainsFunc(results, showsSize):
			seen[name] = size
		}
	}
	return seen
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
