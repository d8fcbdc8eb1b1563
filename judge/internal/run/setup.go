package run

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// Setup is what an agent finds when an episode starts.
type Setup struct {
	Skills   []Skill // installed where the agent looks for them
	Files    []File  // copied into the workspace
	Scaffold string  // a Bash script on disk, which runs in the sandbox before the agent

	// Plugins are folders for an agent that loads plugins, each with its name as To.
	// Their skills are left out of them, and come back from Skills.
	Plugins []File
	// AsTyped lets the agent read the prompt, for a plugin's commands and hooks.
	AsTyped bool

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

	File string // its SKILL.md, if that is not the one in Dir
	Text string // what to install in place of that file's text
	Bare bool   // only SKILL.md is installed

	// These are for a skill of a plugin. Root and Beside start at the skill's folder.
	Place  string // the skill's folder, as a slash path from the plugin's
	Root   string // the plugin's folder, such as "../..", if the skill's text uses it
	Beside []File // the plugin's other files that the skill refers to
}

// TakePlaceOf gives a skill the place that another has in a plugin.
func (s *Skill) TakePlaceOf(other Skill) {
	s.Plugin, s.Place, s.Root, s.Beside = other.Plugin, other.Place, other.Root, other.Beside
}

const skillFile = "SKILL.md"

func (s Skill) text() (string, error) {
	if s.Text != "" {
		return s.Text, nil
	}
	// The bytes stay as they are, since an agent may drop a skill for its encoding.
	data, err := textfile.Read(cmp.Or(s.File, filepath.Join(s.Dir, skillFile)), MaxWatched)
	return string(data), err
}

// folder is the name under which the skill is installed. That of its folder on
// disk may be a checkout's.
func (s Skill) folder() string {
	if filepath.IsLocal(s.Name) && s.Name != "." && !strings.ContainsAny(s.Name, `/\`) {
		return s.Name
	}
	return filepath.Base(filetree.Real(s.Dir))
}

// File is an input of a task.
type File struct {
	To      string // a slash path in the workspace; "." for a folder's content
	From    string // a file or folder on disk, or "" for Content
	Content string
	Leave   []string // what is not copied of a folder, as slash paths from it
}
