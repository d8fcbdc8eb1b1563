package runner

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/llm"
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
	var starts []int
	for i, e := range log {
		if e.Kind == witness.Started {
			starts = append(starts, i)
		}
	}
	shells := slice.Filter(starts, func(i int) bool { return shell.Command(log[i].Process.Args).Inline() != "" })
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
		// Unless the sandbox started it, it has cut its ties, which no agent's own helper does.
		bySandbox := strings.Contains(strings.Join(p.Args, "\n"), `exec "$@"`)
		for _, call := range slices.Backward(a.among) {
			if !bySandbox && call.from <= index && call.mayRun() {
				return call
			}
		}
		return nil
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

// A window is the part of the witness's log between a call and its result.
type window struct{ from, to int }

func (w window) holds(index int) bool { return w.from <= index && index < w.to }

// A timeline sets the requests to the model beside the witness's log.
type timeline struct {
	mu            sync.Mutex
	first, latest int                 // where the log stood at those requests of the main conversation
	windows       map[string][]window // by a call's ID, which some providers use again
	turnOf        map[string]int      // the turn of each ID's last window
}

// note is told of each request before the model is. The results that it brings end their windows.
func (t *timeline) note(log *witness.Log, c llm.Conversation, main bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.windows == nil {
		t.windows, t.turnOf = map[string][]window{}, map[string]int{}
	}
	now := window{t.first, log.Mark()}
	if main {
		now.from = t.latest
		t.latest = now.to
	}
	if main && c.Turns() == 0 {
		t.first = cmp.Or(t.first, now.to)
	}
	for _, m := range c.Latest() {
		if m.Role == llm.Result && t.turnOf[m.CallID] != c.Turns() { // else the request is sent again
			t.windows[m.CallID], t.turnOf[m.CallID] = append(t.windows[m.CallID], now), c.Turns()
		}
	}
}

// window returns that of the nth result with an ID, from 0, if the model was sent it.
func (t *timeline) window(id string, n int, otherwise window) window {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n < len(t.windows[id]) {
		return t.windows[id][n]
	}
	return otherwise
}

// now returns where the log stood at the latest request of the main conversation.
func (t *timeline) now() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest
}
