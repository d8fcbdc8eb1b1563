package runner

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// addFile adds what a call did to a file, by way of a program or a tool.
func (o *observer) addFile(call *toolCall, by string, e witness.Event) {
	file, kind := o.shown(e.Path), episode.Wrote
	unchanged := func(info fs.FileInfo) bool { return info != nil && !info.ModTime().After(o.start) }
	switch {
	case e.Kind == witness.Listed, e.Kind == witness.Writable && unchanged(o.stat(file)):
		return
	case e.Kind == witness.Read:
		kind = episode.Read
		if o.skillFileAt(file) != "" && !runs(e.Process, e.Path) && o.wasShown(call, file) {
			call.HideResult, call.HideCall = true, shell.OnlyLooks(call.Command)
		}
	case e.Kind == witness.Removed && !o.has(e.Process, witness.Wrote, e.Path): // else it was replaced
		kind = episode.Removed
	}
	if key := [2]string{kind, file}; !o.known[key] {
		o.known[key] = true
		o.events = append(o.events, episode.Event{Kind: kind, Step: call.step, Program: by, Path: short(file)})
	}
}

// addToolFile adds what the agent did to a file, if that was the work of one of its tools.
func (o *observer) addToolFile(index int, e witness.Event) {
	file := o.shown(e.Path)
	name := strings.TrimPrefix(short(file), "~/")
	if strings.HasPrefix(file, shownWorkspace) {
		name = path.Base(name) // the call may have changed folders
	}
	for _, call := range o.calls {
		if e.Kind == witness.Listed || !call.holds(index) || call.carrier != nil {
			continue
		}
		fits := strings.Contains(call.text, name) && !inGit(file) || strings.Contains(call.text, short(file))
		if e.Kind == witness.Read {
			inReach := fits || strings.HasPrefix(file, shownWorkspace) && !inGit(file) || o.skillFileAt(file) != ""
			fits = inReach && o.wasShown(call, file)
		}
		if fits {
			o.addFile(call, call.As, e)
			return
		}
	}
}

func runs(p *witness.Process, file string) bool { return p.Args[0] == file || scriptOf(p) == file }

// passedOver reports whether a process only met a file in walking a folder, and
// showed none of its text.
func (o *observer) passedOver(call *toolCall, e witness.Event) bool {
	p, name := e.Process, path.Base(e.Path)
	c := shell.Command(p.Args)
	listed := o.has(p, witness.Listed, path.Dir(e.Path))
	several := o.reads[p] >= 3 || p.Parent != nil && shell.Command(p.Parent.Args).Is("find xargs")
	names := func(other shell.Command) bool {
		isFile := func(word string) bool { return path.Base(word) == name }
		return other.Name() == c.Name() && slices.ContainsFunc(other[1:], isFile)
	}
	var walked bool
	switch {
	case c.Name() == "git": // it takes its list of files from the index
		walked = !names(c)
	case c.Searches(): // the names that find, xargs or a glob gave it were not typed
		walked = listed || !slices.ContainsFunc(call.typed, names) && several
	default:
		// An interpreter lists a folder when it looks for modules, so that alone shows nothing.
		walked = listed && several && !strings.Contains(strings.Join(p.Args, " ")+o.scriptText(p), name)
	}
	return walked && !o.wasShown(call, o.shown(e.Path))
}

// wasShown reports whether a call's result has some of a file's text. A search
// puts the file's name before a line, which then tells however short it is.
func (o *observer) wasShown(call *toolCall, file string) bool {
	if call.result == "" {
		return false
	}
	text := o.textAt(file)
	for line := range strings.Lines(call.result) {
		_, rest, found := strings.Cut(line, path.Base(file)+":")
		rest = strings.TrimSpace(strings.TrimLeft(rest, "0123456789:"))
		if found && rest != "" && (text == "" || strings.Contains(text, rest)) {
			return true
		}
	}
	return call.shows(file, text)
}

// opened lists the skills' files that any process or any of our own tools opened,
// and the folders that the model's own programs listed.
func (o *observer) opened() []string {
	names := map[string]bool{}
	for _, e := range o.log {
		file := cmp.Or(e.Path, e.Process.Args[0]) // a start has no path
		switch name := o.skillFileAt(o.shown(file)); {
		case name == "":
		case e.Kind != witness.Listed:
			names[name] = true
		case o.owners[e.Process] != nil:
			names[strings.TrimSuffix(name, "/")+"/"] = true
		}
	}
	for _, call := range o.calls {
		for _, file := range call.Read {
			names[o.skillFileAt(long(file))] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
