package cause

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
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
		inItem := f.misses(func(item scenario.Finding) bool {
			return names(item.Text, c.Subject) || strings.Contains(item.Text, f.Transcript[i].Action.Command)
		})
		// A model may make a program up, but it needs no leave to import a library.
		needed := names(f.taught, c.Subject) || slices.Contains(strings.Split(f.Name, "-"), c.Subject) ||
			c.Kind == scenario.NoLibrary || c.Kind == scenario.NoFake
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
	if each := match(seeksEach(), line); each != "" {
		kind, sought = f.sought([]shell.Command{{"which", each}}, output)
	}
	for name := range strings.SplitSeq(match(listsLibraries(), line), "|") {
		if sought == "" && names(f.taught, name) && !names(output, name) {
			kind, sought = scenario.NoLibrary, name
		}
	}
	if strings.Contains(line, "/dev/null") && kind == scenario.NoProgram && !names(output, sought) && c.Exit == 0 {
		sought = "" // what a probe found was thrown away
	}
	switch {
	case noLibrary().MatchString(output):
		c.Kind, c.Subject = scenario.NoLibrary, match(noLibrary(), output)
	case sought != "":
		c.Kind, c.Subject = kind, sought
	case missing != "" && !installer().MatchString(missing):
		c.Kind, c.Subject = scenario.NoProgram, missing
	case offline().MatchString(output):
		c.Kind, c.Subject = scenario.NoFake, plain.Cut(line, 120)
	case c.Exit == 0, len(commands) == 0:
		return nil
	case libraryHint().MatchString(output):
		c.Kind, c.Subject = scenario.NoLibrary, match(libraryHint(), output)
	case programHint().MatchString(output):
		c.Kind, c.Subject = scenario.NoProgram, match(programHint(), output)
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
	dir := filepath.Dir(f.Path)
	return filetree.Exists(filepath.Join(dir, "scripts", program)) || filetree.Exists(filepath.Join(dir, program))
}
