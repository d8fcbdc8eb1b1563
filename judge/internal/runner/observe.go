package runner

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// An observer turns the witness's log into the events of an episode.
type observer struct {
	*transcriber
	attribution
	touched map[*witness.Process]map[touch]bool // all that each process did to files
	events  []episode.Event
	known   map[[2]string]bool // the kind and path of each event about a file
}

type touch struct {
	kind witness.Kind
	path string
}

// observe returns the model's events and the skills' files that were opened. It
// corrects what the transcript has inferred.
func (n *transcriber) observe(log []witness.Event) (events []episode.Event, opened []string) {
	o := observer{transcriber: n, touched: map[*witness.Process]map[touch]bool{}, known: map[[2]string]bool{}}
	o.attribution = attribute(n.toolCalls(), log)
	for _, e := range log {
		if o.touched[e.Process] == nil {
			o.touched[e.Process] = map[touch]bool{}
		}
		o.touched[e.Process][touch{e.Kind, e.Path}] = true
	}
	for _, call := range o.calls {
		o.correct(call)
	}
	for i, e := range log {
		call := o.ownerAt(e.Process, i, path.Base(e.Path))
		switch {
		case e.Kind == witness.Started:
			o.addStart(o.owners[e.Process], e.Process)
		case call != nil:
			o.addFile(call, e)
		default:
			o.addToolFile(i, e)
		}
	}
	for _, call := range o.calls {
		o.addUnstarted(call)
	}
	slices.SortStableFunc(o.events, func(a, b episode.Event) int { return a.Step - b.Step })
	return o.events, n.opened(log, o.attribution, n.steps)
}

func (n *transcriber) toolCalls() (calls []*toolCall) {
	for i, step := range n.steps {
		if step.Action == nil {
			continue
		}
		call := &toolCall{Action: step.Action, window: n.windowOf[i], step: i, texts: []string{step.Action.Command}}
		if call.Command == "" {
			call.texts = append(textsearch.JSONStrings(step.Input), step.Text)
		}
		if call.Result > 0 {
			call.result = n.steps[call.Result].Text
		}
		call.typed, _ = shell.Parse(call.Command) // a shell runs the commands before an error
		call.text = strings.Join(call.texts, "\n")
		call.sent = sync.OnceValue(func() *textsearch.Text { return textsearch.New(call.result) })
		calls = append(calls, call)
	}
	return calls
}

// correct replaces guesses about a call by what was seen. A shell line that started
// nothing, although it opens with a program, was refused.
func (o *observer) correct(call *toolCall) {
	call.Named = slices.DeleteFunc(call.Named, func(name string) bool { return !path.IsAbs(short(name)) })
	if call.Command == "" {
		return
	}
	call.Read = nil
	commands := call.typed
	switch {
	case len(call.started) > 0:
		o.steps[call.step].Failed = false
	case len(commands) > 0 && !commands[0].Builtin() && !notFound(call.result, commands[0]):
		o.steps[call.step].Failed = true
	}
}

// notFound reports whether a shell or make says that it could not find a program.
func notFound(output string, c shell.Command) bool {
	endings := []string{": not found", ": command not found", ": No such file", `": executable file not found`}
	return !strings.Contains(c[0], "/") && slices.ContainsFunc(endings, func(ending string) bool {
		return strings.Contains(" "+output, " "+c[0]+ending) || strings.Contains(output, `"`+c[0]+ending)
	})
}

func (o *observer) addCommand(kind string, call *toolCall, by string, args []string) {
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = o.shown(arg)
	}
	o.events = append(o.events, episode.Event{Kind: kind, Step: call.step, Program: by, Args: shown})
}

func (o *observer) addStart(call *toolCall, p *witness.Process) {
	if call == nil || p == call.carrier || call.Command != "" && shell.Command(p.Args).Inline() == call.Command {
		return
	}
	c, by := shell.Command(slices.Clone(p.Args)), call.As
	if p.Parent != nil && o.owners[p.Parent] != nil {
		parent := shell.Command(p.Parent.Args)
		if by = parent.Program(); parent.Name() == c.Name() && !c.Launches() {
			return // it only calls itself again, as git stash starts git reset
		}
	}
	kind := episode.Started
	if script := scriptOf(p); script != "" && !p.Missing && !path.IsAbs(short(o.shown(script))) {
		if o.touched[p][touch{witness.Read, script}] || o.exists(o.shown(script)) {
			c[c.Script()] = script
		} else if strings.ContainsAny(c[c.Script()], "./") { // else it may be a subcommand, as of uv
			kind = episode.Tried
		}
	}
	o.addCommand(kind, call, by, c)
	// A closed network keeps these from getting as far as the program that they were asked for.
	if inner := c.Wrapped(); len(inner) > 0 && (p.Missing || c.Name() == "npx" || c.Name() == "uvx") {
		o.addCommand(kind, call, c.Program(), inner)
	}
}

// scriptOf returns the absolute path of the script that an interpreter was given, or "".
func scriptOf(p *witness.Process) string {
	at := shell.Command(p.Args).Script()
	switch {
	case at == 0:
		return ""
	case path.IsAbs(p.Args[at]):
		return path.Clean(p.Args[at])
	}
	return path.Join(p.Dir, p.Args[at])
}

// scriptText returns the text of the script that a process was given, as it is now.
func (o *observer) scriptText(p *witness.Process) string {
	if script := scriptOf(p); script != "" {
		return o.textAt(o.shown(script))
	}
	return shell.Command(p.Args).Inline()
}

// addUnstarted adds the commands for which no program starts: a shell's builtins,
// and missing programs in a shell that has no hook for them.
func (o *observer) addUnstarted(call *toolCall) {
	if o.steps[call.step].Failed {
		return
	}
	commands := slices.Clone(call.typed)
	for _, c := range commands {
		read := func(e episode.Event) bool { return e.Step == call.step && path.Base(e.Path) == path.Base(c[1]) }
		if c.Builtin() && (c.Script() == 0 || slices.ContainsFunc(o.events, read)) {
			o.addCommand(episode.Started, call, call.As, c)
		}
	}
	if !strings.Contains(call.result, "not found") && !strings.Contains(call.result, "No such file") {
		return
	}
	for _, p := range call.started {
		if shell.Command(p.Args).IsShell() {
			more, _ := shell.Parse(o.scriptText(p))
			commands = append(commands, more...)
		}
	}
	tried := map[string]bool{}
	for _, p := range call.started {
		tried[shell.Command(p.Args).Program()] = true
	}
	// Of several commands with one program, only the first is sure to have been reached.
	for _, c := range commands {
		if !tried[c[0]] && notFound(call.result, c) {
			tried[c[0]] = true
			o.addCommand(episode.Started, call, "sh", c)
		}
	}
}

// addFile adds what one of the model's processes did to a file.
func (o *observer) addFile(call *toolCall, e witness.Event) {
	if e.Kind == witness.Read && o.passedOver(call, e) {
		return
	}
	o.addTouch(call, shell.Command(e.Process.Args).Program(), e)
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
			o.addTouch(call, call.As, e)
			return
		}
	}
}

func (o *observer) addTouch(call *toolCall, by string, e witness.Event) {
	file, kind := o.shown(e.Path), episode.Wrote
	switch {
	case e.Kind == witness.Listed, e.Kind == witness.Writable && !o.modified(file):
		return
	case e.Kind == witness.Read:
		kind = episode.Read
		if o.skillFileAt(file) != "" && !runs(e.Process, e.Path) && o.wasShown(call, file) {
			call.HideResult, call.HideCall = true, onlyLooks(call.Command)
		}
	case e.Kind == witness.Removed && !o.touched[e.Process][touch{witness.Wrote, e.Path}]: // else it was replaced
		kind = episode.Removed
	}
	if key := [2]string{kind, file}; !o.known[key] {
		o.known[key] = true
		o.events = append(o.events, episode.Event{Kind: kind, Step: call.step, Program: by, Path: short(file)})
	}
}

func runs(p *witness.Process, file string) bool { return p.Args[0] == file || scriptOf(p) == file }

// passedOver reports whether a process only met a file in walking a folder, and
// showed none of its text.
func (o *observer) passedOver(call *toolCall, e witness.Event) bool {
	p, name := e.Process, path.Base(e.Path)
	c := shell.Command(p.Args)
	listed := o.touched[p][touch{witness.Listed, path.Dir(e.Path)}]
	names := func(other shell.Command) bool {
		return other.Name() == c.Name() && slices.ContainsFunc(other[1:], func(word string) bool { return path.Base(word) == name })
	}
	var walked bool
	switch {
	case c.Name() == "git": // it takes its list of files from the index
		walked = !names(c)
	case c.Searches(): // the names that find, xargs or a glob gave it were not typed
		walked = listed || !slices.ContainsFunc(call.typed, names) && o.severalRead(p)
	default:
		// An interpreter lists a folder when it looks for modules, so that alone shows nothing.
		walked = listed && o.severalRead(p) && !strings.Contains(strings.Join(p.Args, " ")+o.scriptText(p), name)
	}
	return walked && !o.wasShown(call, o.shown(e.Path))
}

func (o *observer) severalRead(p *witness.Process) bool {
	const several = 3
	count := 0
	for t := range maps.Keys(o.touched[p]) {
		if t.kind == witness.Read && !runs(p, t.path) {
			count++
		}
		if count == several {
			return true
		}
	}
	return p.Parent != nil && slices.Contains([]string{"find", "xargs"}, shell.Command(p.Parent.Args).Name())
}

// wasShown reports whether a call's result has some of a file's text. A search
// puts the file's name before a line, which then tells however short it is.
func (o *observer) wasShown(call *toolCall, file string) bool {
	if call.result == "" {
		return false
	}
	if o.shows(call.sent(), file) {
		return true
	}
	text := o.textAt(file)
	for line := range strings.Lines(call.result) {
		_, rest, found := strings.Cut(line, path.Base(file)+":")
		rest = strings.TrimSpace(strings.TrimLeft(rest, "0123456789:"))
		if found && rest != "" && (text == "" || strings.Contains(text, rest)) {
			return true
		}
	}
	return false
}
