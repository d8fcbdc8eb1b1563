package run

import "time"

// Setup is what an agent finds when an episode starts.
type Setup struct {
	Skills   []Skill // installed where the agent looks for them
	Files    []File  // copied into the workspace
	Scaffold string  // a Bash script on disk, which runs in the sandbox before the agent

	Instructions string            // added to what the agent is told
	Env          map[string]string // added to the sandbox's environment
	Limits
}

// Limits end an episode. A zero field sets none.
type Limits struct {
	Turns int
	Time  time.Duration
}

// Skill is a skill's folder on disk.
type Skill struct {
	Name   string
	Dir    string
	Plugin string   // the name of the plugin that it is part of, if any
	Leave  []string // files and folders that are never installed, as slash paths from Dir
}

// File is an input of a task.
type File struct {
	To      string // a slash path in the workspace; "." for a folder's content
	From    string // a file or folder on disk, or "" for Content
	Content string
}
