package episode

import (
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/world"
)

// World is what an agent finds when an episode starts.
type World struct {
	Skills   []SkillFolder // installed where the agent looks for them
	Files    []Input       // copied into the workspace
	Scaffold string        // a Bash script on disk, which runs in the sandbox before the agent

	// ReleasedFiles are the Files as 0.2.0 placed them. They only help to find its recordings.
	ReleasedFiles []Input

	// Plugins are folders for an agent that loads plugins, each with its name as To.
	// Their skills are left out of them, and come back from Skills.
	Plugins []Input
	// OnlyNames is set if those folders are empty, and only give the skills their full names.
	OnlyNames bool
	// AsTyped lets the agent read the prompt, for a plugin's commands and hooks.
	AsTyped bool

	// Tools are all that an agent with case_args offers, by Claude Code's names. Nil leaves it its own.
	Tools []string

	Instructions string            // added to what the agent is told
	Env          map[string]string // added to the sandbox's environment
	Limits

	// Declared is what the test's own world adds: set-up, packages, fakes and a user.
	Declared world.World
}

// Limits end an episode. A zero field sets none.
type Limits struct {
	Turns int
	Time  time.Duration
}

// SkillFolder is a skill's folder on disk.
type SkillFolder struct {
	Name   string
	Dir    string
	Plugin string   // the name of the plugin that it is part of, if any
	Leave  []string // files and folders that are never installed, as slash paths from Dir
	// Ignored are those of Leave that 0.2.0 installed. They only help to find its recordings.
	Ignored []string

	File string // its SKILL.md, if that is not the one in Dir
	Text string // what to install in place of that file's text
	Bare bool   // only SKILL.md is installed

	// These are for a skill of a plugin. Root and Beside start at the skill's folder.
	Place  string  // the skill's folder, as a slash path from the plugin's
	Root   string  // the plugin's folder, such as "../..", if the skill's text uses it
	Beside []Input // the plugin's other files that the skill refers to
}

// TakePlaceOf gives a skill the place that another has in a plugin.
func (s *SkillFolder) TakePlaceOf(other SkillFolder) {
	s.Plugin, s.Place, s.Root, s.Beside = other.Plugin, other.Place, other.Root, other.Beside
}

// Input is a file or folder that is put in the workspace.
type Input struct {
	To      string // a slash path in the workspace; "." for a folder's content
	From    string // a file or folder on disk, or "" for Content
	Content string
	Leave   []string // what is not copied of a folder, as slash paths from it
}

// Needs is what to observe once the agent has ended. The agent sees none of it.
type Needs struct {
	Watch      []string // globs of the files whose whole text is needed
	Searches   []Search // for those of the globs whose files are only searched
	Checkers   []string // shell commands, each run on its own copy of the workspace
	CheckFiles []Input  // laid over each copy
	Requests   bool     // HTTP requests are noted, even if the world answers none
	Early      *Needs   // what to observe when the user first replies
	Keep       string   // a folder that the workspace replaces, if set
}

// Search is a check's search in the files that a glob names.
type Search struct {
	Glob, Key string // equal searches have equal keys
	Find      func(text string) (evidence string, err error)
}

// SearchesOf returns the searches that are about a file.
func (n Needs) SearchesOf(file string) []Search {
	return slice.Filter(n.Searches, func(search Search) bool { return Names(search.Glob, file) })
}

// Names reports whether a glob names a file, as a pattern or letter for letter.
func Names(glob, file string) bool { return glob == file || doublestar.MatchUnvalidated(glob, file) }
