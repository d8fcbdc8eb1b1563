package cause

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

var (
	exitCode  = lazy.Regexp(`(?i)\bexit(?:ed with)? (?:code|status):? *(-?\d+)`)
	noProgram = lazy.Regexp(`command not found: ([\w.+-]+)|: ([\w.+-]+): command not found` +
		`|: (?:\d+|type|hash): ([\w.+-]+): not found|exec: "?([\w.+-]+)"?: (?:executable file )?not found` +
		`|(?:env:|make(?:\[\d+\])?:|xargs:|run command) ['‘]?([\w.+-]+)['’]?: No such file` +
		`|spawn(?:Sync)? ([\w.+-]+) ENOENT|(?s:in _execute_child.*)No such file or directory: '([\w.+-]+)'`)
	noLibrary = lazy.Regexp(`No module named '?(\w+)|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)` +
		`|cannot load such file -- (\w+)|Package\(s\) not found: ([\w.-]+)|no package called ['‘]([\w.]+)`)
	// These match a script's own message about what it lacks.
	installHint = lazy.Regexp(`\b(?:pip3?|npm|gem) install (?:--?[\w-]+ )*(@?\w[\w./-]*\w)`)
	lacksHint   = lazy.Regexp(`(?i)([\w.+-]+)['"]? (?:CLI |command )?(?:is )?(?:not installed|not found in PATH|not on PATH|required but)`)
	offline     = lazy.Regexp(`(?i)could not resolve host|network is unreachable|name resolution|getaddrinfo|ENOTFOUND|ENOTCACHED`)
)

// obstacle returns the first thing that the run needed and its world lacked, or else
// the last command that failed and was not mended.
func (f failure) obstacle() (found *scenario.Cause) {
	faults := make([]*scenario.Cause, len(f.Transcript))
	for i, step := range f.Transcript {
		faults[i] = f.fault(step)
	}
	for i, c := range faults {
		if c == nil {
			continue
		}
		c.Step = i + 1
		wentOn, mended := f.after(i, faults)
		inItem := f.misses(func(item scenario.Finding) bool { return names(item.Text, c.Subject) })
		// A model may make a program up, but it needs no leave to import a library.
		needed := names(f.taught, c.Subject) || c.Kind == scenario.NoLibrary || c.Kind == scenario.NoFake
		mattered := !wentOn || f.reportsTrouble()
		if c.Kind != scenario.CommandFailed {
			mattered = mattered || names(f.Answer, c.Subject) || needed && !f.changedFiles()
		}
		switch {
		case mended:
		case c.Kind != scenario.CommandFailed && (inItem || needed && mattered) && !f.isScript(c.Subject):
			return c
		case mattered || f.runsScript(f.Transcript[i]):
			c.Kind, found = scenario.CommandFailed, c
		}
	}
	return found
}

// fault says what went wrong in a step that ran a command, or returns nil.
func (f failure) fault(step episode.Step) *scenario.Cause {
	if step.Action == nil || step.Action.Command == "" || step.Action.Result == 0 {
		return nil
	}
	line, output := step.Action.Command, f.Transcript[step.Action.Result].Text
	// What a file says of errors is none, and neither is a search that finds nothing.
	commands, missing := acting(step), match(noProgram(), output)
	if len(commands) == 0 && !names(line, missing) {
		return nil
	}
	c := &scenario.Cause{Kind: scenario.CommandFailed, Output: plain.Tail(output, 200)}
	if m := exitCode().FindStringSubmatch(output); m != nil {
		c.Exit, _ = strconv.Atoi(m[1]) // the pattern takes only digits
		c.Output = plain.Tail(strings.Replace(output, m[0], "", 1), 200)
	}
	kind, sought := f.sought(commands, output)
	if strings.Contains(line, "/dev/null") && kind == scenario.NoProgram && !names(output, sought) && c.Exit == 0 {
		sought = "" // what a probe found was thrown away
	}
	switch {
	case noLibrary().MatchString(output):
		c.Kind, c.Subject = scenario.NoLibrary, match(noLibrary(), output)
	case sought != "":
		c.Kind, c.Subject = kind, sought
	case missing != "":
		c.Kind, c.Subject = scenario.NoProgram, missing
	case offline().MatchString(output):
		c.Kind, c.Subject = scenario.NoFake, plain.Cut(line, 120)
	case c.Exit == 0:
		return nil
	case installHint().MatchString(output):
		c.Kind, c.Subject = scenario.NoLibrary, match(installHint(), output)
	case lacksHint().MatchString(output):
		c.Kind, c.Subject = scenario.NoProgram, match(lacksHint(), output)
	default:
		c.Subject = commands[len(commands)-1].Program()
	}
	return c
}

// sought returns the first thing that the skill names and some commands looked for in vain,
// or tried to install. With the network closed, no install works.
func (f failure) sought(commands []shell.Command, output string) (scenario.CauseKind, string) {
	for _, command := range commands {
		line := strings.Join(command, " ")
		kind, wanted := scenario.NoProgram, match(seeksProgram(), line)
		if wanted == "" {
			kind, wanted = scenario.NoLibrary, match(seeksLibrary(), line)
		}
		for name := range strings.FieldsSeq(wanted) {
			isThere := strings.Contains(output, "bin/"+name) || strings.Contains(output, "satisfied: "+name)
			if name[0] != '-' && !strings.HasSuffix(name, ".txt") && names(f.taught, name) && !isThere && !f.isFaked(command) {
				return kind, name
			}
		}
	}
	return "", ""
}

var (
	seeksProgram = lazy.Regexp(`^(?:which|command -v|(?:apt|apt-get|brew|cargo|pipx) (?:-y )?install|npm i(?:nstall)? -g) (.+)`)
	seeksLibrary = lazy.Regexp(`^(?:\S*python\S* -m |uv )?(?:\S*pip3? install|npm i(?:nstall)?|gem install) (.+)`)
)

func (f failure) isFaked(command shell.Command) bool {
	return slices.ContainsFunc(f.Fakes, func(call world.Call) bool {
		return !call.Unmatched && strings.HasPrefix(call.Asked, command.Program()+" ")
	})
}

func (f failure) ranSomething() bool {
	return slices.ContainsFunc(f.Transcript, func(step episode.Step) bool { return len(acting(step)) > 0 })
}

func (f failure) runsScript(step episode.Step) bool {
	return slices.ContainsFunc(acting(step), func(c shell.Command) bool { return f.isScript(path.Base(c[c.Script()])) })
}

// acting returns the commands of a step that do more than look around.
func acting(step episode.Step) []shell.Command {
	if step.Action == nil {
		return nil
	}
	commands, _ := shell.Parse(step.Action.Command) // a shell runs the commands before an error
	return slices.DeleteFunc(commands, shell.Command.Looks)
}

// after reports whether some command worked after the step at i, and whether one of
// them did that step's work: the same line, or its arguments with another program.
func (f failure) after(i int, faults []*scenario.Cause) (wentOn, mended bool) {
	line, missing := f.Transcript[i].Action.Command, faults[i].Subject
	_, arguments, ok := strings.Cut(line, missing+" ")
	if ok && faults[i].Kind == scenario.NoProgram && !strings.HasPrefix(arguments, "-") {
		line = arguments
	}
	for j, step := range f.Transcript {
		if j <= i || step.Action == nil || step.Failed || step.Action.HideCall {
			continue
		}
		worked := faults[j] == nil
		wentOn = wentOn || worked
		mended = mended || worked && strings.Contains(step.Action.Command, line) || names(step.Action.Command, missing+"3")
	}
	return wentOn, mended
}

// isScript reports whether a program is the skill's own, and was only called without its path.
func (f failure) isScript(program string) bool {
	_, inScripts := os.Stat(filepath.Join(filepath.Dir(f.Path), "scripts", program))
	_, atTop := os.Stat(filepath.Join(filepath.Dir(f.Path), program))
	return inScripts == nil || atTop == nil
}
