package runner

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// An observer turns the witness's log into the events of an episode.
type observer struct {
	*transcript
	attribution
	log    []witness.Event
	did    map[witness.Event]bool   // all of the log
	reads  map[*witness.Process]int // how many files each process read, beside its own script
	events []episode.Event
	known  map[[2]string]bool // the kind and path of each event about a file
}

// observe returns the model's events and the skills' files that were opened. It
// corrects what the transcript has inferred.
func (t *transcript) observe(log []witness.Event) (events []episode.Event, opened []string) {
	o := observer{
		transcript: t, attribution: attribute(t.calls, log), log: log,
		did: map[witness.Event]bool{}, reads: map[*witness.Process]int{}, known: map[[2]string]bool{},
	}
	for _, e := range log {
		if e.Kind == witness.Read && !o.did[e] && !runs(e.Process, e.Path) {
			o.reads[e.Process]++
		}
		o.did[e] = true
	}
	for _, call := range t.calls {
		o.correct(call)
	}
	for i, e := range log {
		switch call := o.ownerAt(e.Process, i, path.Base(e.Path)); {
		case e.Kind == witness.Started:
			o.addStart(o.owners[e.Process], e.Process)
		case call == nil:
			o.addToolFile(i, e)
		case e.Kind != witness.Read || !o.passedOver(call, e):
			o.addFile(call, shell.Command(e.Process.Args).Program(), e)
		}
	}
	for _, call := range t.calls {
		o.addUnstarted(call)
	}
	slices.SortStableFunc(o.events, func(a, b episode.Event) int { return a.Step - b.Step })
	return o.events, o.opened()
}

// has reports whether a process did something to a file.
func (o *observer) has(p *witness.Process, kind witness.Kind, file string) bool {
	return o.did[witness.Event{Kind: kind, Process: p, Path: file}]
}

// correct replaces guesses about a call by what was seen. A shell line that started
// nothing, although it opens with a program, was refused.
func (o *observer) correct(call *toolCall) {
	call.Named = slices.DeleteFunc(call.Named, func(name string) bool { return !path.IsAbs(short(name)) })
	if call.Command == "" {
		return
	}
	call.Read = nil
	switch {
	case len(call.started) > 0:
		o.steps[call.step].Failed = false
	case len(call.typed) > 0 && !call.typed[0].Builtin() && !notFound(call.result, call.typed[0]):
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
	shown := slice.Map(args, o.shown)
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
		if o.has(p, witness.Read, script) || o.stat(o.shown(script)) != nil {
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
// and missing programs in make, or in a shell that has no hook for them.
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
	if !containsAny(call.result, "not found", "No such file") {
		return
	}
	tried := map[string]bool{}
	for _, p := range call.started {
		tried[shell.Command(p.Args).Program()] = true
		if shell.Command(p.Args).IsShell() {
			commands = append(commands, shell.Commands(o.scriptText(p))...)
		}
	}
	if tried["make"] || tried["gmake"] {
		o.addMissedByMake(call)
	}
	// Of several commands with one program, only the first is sure to have been reached.
	for _, c := range commands {
		if !tried[c[0]] && notFound(call.result, c) {
			tried[c[0]] = true
			o.addCommand(episode.Started, call, "sh", c)
		}
	}
}

// makeMissed matches the line that make echoed, if any, the program that it did not
// find, and the file and line of that recipe.
var makeMissed = lazy.Regexp(`(?m)(?:^(.*)\n)?^g?make\S*: (\S+): No such file.*\n.*?: .*?\[(.+?):(\d+): `)

// addMissedByMake adds the commands whose program make looked for in vain. It does
// that by itself, and starts nothing.
func (o *observer) addMissedByMake(call *toolCall) {
	for _, m := range makeMissed().FindAllStringSubmatch(call.result, -1) {
		program := m[2]
		arguments, echoed := strings.CutPrefix(m[1]+" ", program+" ")
		if !echoed {
			number, _ := strconv.Atoi(m[4])
			arguments = o.recipeArguments(call, program, m[3], number)
		}
		words, _ := proc.Split(arguments) // make gives a line with stranger quoting to a shell
		o.addCommand(episode.Started, call, "make", append([]string{program}, words...))
	}
}

// recipeArguments returns what a line of a makefile gives to a program, which it may name by a variable.
func (o *observer) recipeArguments(call *toolCall, program, makefile string, number int) string {
	for _, e := range slices.Backward(o.log) { // a make that another has started comes later
		if e.Kind == witness.Read && o.owners[e.Process] == call && path.Base(e.Path) == path.Base(makefile) {
			line := textfile.Line(o.textAt(o.shown(e.Path)), number)
			first, arguments, _ := strings.Cut(strings.TrimLeft(line, "\t @+-"), " ")
			if first == program || strings.HasPrefix(first, "$") {
				return arguments
			}
		}
	}
	return ""
}
