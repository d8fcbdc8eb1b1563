package runner

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// An attribution tells the model's processes from those that an agent starts for
// itself. A process is the model's if it starts between a call and its result and
// fits that call, or descends from one that does.
type attribution struct {
	among  []*toolCall
	owners map[*witness.Process]*toolCall
}

func attribute(calls []*toolCall, log []witness.Event) attribution {
	a := attribution{calls, map[*witness.Process]*toolCall{}}
	var shells, starts []int
	for i, e := range log {
		if e.Kind == witness.Started {
			starts = append(starts, i)
			if shell.Command(e.Process.Args).Inline() != "" {
				shells = append(shells, i)
			}
		}
	}
	// The last shell that fits is taken, since an agent prepares its shell before it runs the command.
	for _, call := range slices.Backward(calls) {
		for _, i := range slices.Backward(shells) {
			p := log[i].Process
			if call.holds(i) && call.mayRun() && a.owners[p] == nil && call.carriedBy(p) && !a.within(p, call) {
				call.carrier, a.owners[p] = p, call
				call.around = shell.Commands(shell.Command(p.Args).Inline())
				break
			}
		}
	}
	for _, i := range starts {
		if call := a.callBehind(log[i].Process, i); call != nil {
			a.owners[log[i].Process], call.started = call, append(call.started, log[i].Process)
		}
	}
	return a
}

// within reports whether a process descends from a shell that carries some call
// in the same stretch of the log. It is then part of that call's work.
func (a attribution) within(p *witness.Process, call *toolCall) bool {
	for p = p.Parent; p != nil && p.Parent != nil; p = p.Parent {
		carries := func(other *toolCall) bool { return other.window == call.window && other.carriedBy(p) }
		if shell.Command(p.Args).Inline() != "" && slices.ContainsFunc(a.among, carries) {
			return true
		}
	}
	return false
}

// callBehind returns the call that led to a process, or nil if the agent did.
func (a attribution) callBehind(p *witness.Process, index int) *toolCall {
	if call := a.owners[p]; call != nil {
		return call
	}
	if p.Parent == nil {
		if slices.ContainsFunc(p.Args, func(arg string) bool { return strings.Contains(arg, `exec "$@"`) }) {
			return nil // the sandbox starts each command so
		}
		return a.latest(index) // it has cut its ties, which no agent's own helper does
	}
	if call := a.ownerAt(p.Parent, index, shell.Command(p.Args).Program()); call != nil {
		if p.Parent == call.carrier && call.wrappedIn(p) {
			return nil
		}
		return call
	}
	for _, call := range a.among {
		if call.holds(index) && call.carrier == nil && call.mayRun() && call.names(p) {
			return call
		}
	}
	return nil
}

// ownerAt returns the call for which a process acts. A shell that reads its
// commands from its input acts for the call that is open, by choice one that
// mentions a word.
func (a attribution) ownerAt(p *witness.Process, index int, word string) *toolCall {
	owner := a.owners[p]
	if !shell.Command(p.Args).Interactive() || owner != nil && owner.holds(index) {
		return owner
	}
	for _, call := range a.among {
		open := call.holds(index) && call.carrier == nil && call.mayRun()
		if open && strings.Contains(call.text, word) {
			return call
		}
		if open && owner == nil && call.Command != "" {
			owner = call
		}
	}
	return owner
}

func (a attribution) latest(index int) *toolCall {
	for _, call := range slices.Backward(a.among) {
		if call.from <= index && call.mayRun() {
			return call
		}
	}
	return nil
}

// carriedBy reports whether a shell was given the call's command. Agents wrap and
// quote it in ways of their own, so the texts are compared by letters and digits.
func (c *toolCall) carriedBy(p *witness.Process) bool {
	const telling = 12 // a shorter text could be part of any script
	script := shell.Command(p.Args).Inline()
	if script == evalInput || slices.Contains(c.texts, script) {
		return script != evalInput || len(c.Command) > longestArgument
	}
	given := letters(script)
	if c.Command == "" && len(given) > 0 && strings.Contains(letters(c.text), given) {
		return true // as where a tool runs code that calls a shell
	}
	return slices.ContainsFunc(c.texts, func(text string) bool {
		typed := letters(text)
		if typed == "" || !strings.Contains(given, typed) {
			return false
		}
		wanted := shell.Commands(text)
		if len(wanted) == 0 || len(typed) >= telling {
			return c.Command != "" || len(wanted) > 0 && len(wanted[0]) > 1
		}
		commands := shell.Commands(proc.Join(p.Args...))
		return slices.ContainsFunc(commands, func(have shell.Command) bool { return slices.Equal(have, wanted[0]) })
	})
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// wrappedIn reports whether a child of the carrier is part of what the agent put
// around the call's command. Claude Code, for one, runs "rm -f" before each.
func (c *toolCall) wrappedIn(p *witness.Process) bool {
	child := shell.Command(p.Args)
	same := func(other shell.Command) bool {
		return other.Name() == child.Name() && slices.Equal(other[1:], child[1:])
	}
	added := slices.ContainsFunc(c.around, same) && !slices.ContainsFunc(c.typed, same)
	return c.Command != "" && child.Inline() != c.Command && added
}

// names reports whether the call asks for a program that the agent started with no shell.
func (c *toolCall) names(p *witness.Process) bool {
	words := strings.FieldsFunc(c.text, func(r rune) bool { return strings.ContainsRune(" \t\n/'\"`;&|()=,[]", r) })
	if !slices.Contains(words, shell.Command(p.Args).Program()) {
		return false
	}
	expands := c.Command != "" && strings.ContainsAny(c.Command, "$*?~{`\\")
	return expands || !slices.ContainsFunc(p.Args[1:], func(arg string) bool { return !strings.Contains(c.text, arg) })
}
