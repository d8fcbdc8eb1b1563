package episode

// Event is one thing that a call led to, as the sandbox's witness saw it. What an
// agent does for its own purposes, a hook and a set-up script leave no event.
type Event struct {
	Kind    string   `json:"kind"`           // Started, Tried, Read, Wrote or Removed
	Step    int      `json:"step"`           // the index of the call in the transcript
	Program string   `json:"program"`        // the process, or the agent's tool, that did it
	Args    []string `json:"args,omitempty"` // for Started and Tried: the program and its arguments
	// Path is that of a file: from the workspace, or from "~/", or else absolute.
	Path string `json:"path,omitempty"`
}

// The kinds of event.
const (
	Started = "started" // a program started, or the shell looked for one that is not installed
	Tried   = "tried"   // an interpreter was given a script that is not there
	Read    = "read"    // a file was read, and not just passed over in a search
	Wrote   = "wrote"   // a file was created, changed or moved
	Removed = "removed"
)
