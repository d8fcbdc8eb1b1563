// Package witness records which programs start in a sandbox, and which files they
// open, change and remove.
//
// On Linux 5.8 and later, a seccomp filter holds each such system call until we
// have read its arguments. That needs no privilege. The witness only looks: it
// refuses nothing, and a program that is written to deceive it can.
package witness

import "sync"

// Process is one run of a program. A fork is the same Process until it starts another.
type Process struct {
	Parent  *Process // what started it, or nil if that was the sandbox or is not known
	Args    []string // the first is the absolute path of the program, unless it was given another name
	Dir     string
	Missing bool // the program was looked for, and is not installed
}

// Kind says what a process did.
type Kind int

// The kinds of event.
const (
	Started  Kind = iota
	Listed        // it opened a folder
	Read          // it opened a file for reading
	Writable      // it opened a file that was there for writing, and may have changed it
	Wrote         // it created, emptied, replaced or moved a file
	Removed
)

// Event is one thing that a process did.
type Event struct {
	Kind    Kind
	Process *Process
	Path    string // absolute, as the sandbox sees it
}

// maxEvents bounds a log's memory.
const maxEvents = 1_000_000

// Log holds the events of one box. The zero value is empty and ready.
type Log struct {
	mu         sync.Mutex
	events     []Event
	sinceMark  map[Event]bool
	incomplete bool
}

// Add appends an event, unless it has happened since the last mark.
func (l *Log) Add(event Event) {
	defer l.Hold()()
	switch {
	case l.sinceMark[event]:
		return
	case len(l.events) == maxEvents:
		l.incomplete = true
		return
	case l.sinceMark == nil:
		l.sinceMark = map[Event]bool{}
	}
	l.sinceMark[event] = true
	l.events = append(l.events, event)
}

// Mark returns the index that the next event will have. A nil Log is always empty.
func (l *Log) Mark() int {
	if l == nil {
		return 0
	}
	defer l.Hold()()
	l.sinceMark = nil
	return len(l.events)
}

// GiveUp notes that something was not seen.
func (l *Log) GiveUp() {
	defer l.Hold()()
	l.incomplete = true
}

// Hold keeps the log and its processes as they are, for one who reads those while they run.
func (l *Log) Hold() (release func()) {
	l.mu.Lock()
	return l.mu.Unlock
}

// Events returns the events in order, and whether they are all that happened.
func (l *Log) Events() (events []Event, complete bool) {
	if l == nil {
		return nil, false
	}
	defer l.Hold()()
	return l.events, !l.incomplete
}
