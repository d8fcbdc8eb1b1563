package cause

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
)

var (
	exitCode  = lazy.Regexp(`(?i)\bexit(?:ed with)? (?:code|status):? *(-?\d+)`)
	noProgram = lazy.Regexp(`command not found: ([\w.+-]+)|: ([\w.+-]+): command not found` +
		`|: \d+: ([\w.+-]+): not found|(?:env:|run command) ['‘]?([\w.+-]+)['’]?: No such file` +
		`|spawn(?:Sync)? ([\w.+-]+) ENOENT|(?s:in _execute_child.*)No such file or directory: '([\w.+-]+)'`)
	noLibrary = lazy.Regexp(`No module named '?(\w+)|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)` +
		`|cannot load such file -- (\w+)|Package\(s\) not found: ([\w.-]+)|no package called ['‘]([\w.]+)`)
	probe = lazy.Regexp(`(?:^|[;&|] *)(?:which|command -v) ([\w.+-]+)`)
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
		inItem := f.misses(func(text string) bool { return names(text, c.Subject) })
		// A model may make a program up, but it needs no leave to import a library.
		needed := names(f.taught, c.Subject) || c.Kind == scenario.NoLibrary
		mattered := !wentOn || names(f.Answer, c.Subject) || needed && !f.changedFiles()
		switch {
		case mended:
		case c.Kind != scenario.CommandFailed && (inItem || needed && mattered) && !f.isScript(c.Subject):
			return c
		case c.Kind == scenario.CommandFailed || needed || mattered:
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
	sought := match(probe(), line)
	switch {
	case noLibrary().MatchString(output):
		c.Kind, c.Subject = scenario.NoLibrary, match(noLibrary(), output)
	case missing != "":
		c.Kind, c.Subject = scenario.NoProgram, missing
	case sought != "" && !strings.Contains(output, "/"+sought) && !strings.Contains(line, ">"):
		c.Kind, c.Subject = scenario.NoProgram, sought
	case c.Exit == 0:
		return nil
	default:
		c.Subject = commands[len(commands)-1].Program()
	}
	return c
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
		if j > i && step.Action != nil && !step.Failed && !step.Action.HideCall && faults[j] == nil {
			wentOn = true
			mended = mended || strings.Contains(step.Action.Command, line) || names(step.Action.Command, missing+"3")
		}
	}
	return wentOn, mended
}

// isScript reports whether a program is the skill's own, and was only called without its path.
func (f failure) isScript(program string) bool {
	_, inScripts := os.Stat(filepath.Join(filepath.Dir(f.Path), "scripts", program))
	_, atTop := os.Stat(filepath.Join(filepath.Dir(f.Path), program))
	return inScripts == nil || atTop == nil
}

// match returns the one group of a pattern that took part in its first match, or "".
func match(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// names reports whether a text has a name as a whole word.
func names(text, name string) bool {
	return len(name) > 1 && regexp.MustCompile(`(?i)(?:^|[^\w-])`+regexp.QuoteMeta(name)+`(?:$|[^\w-])`).MatchString(text)
}
