// Package skills finds agent skills, says why a file did not become one, and
// serves them to a model.
//
// [ListSkills] returns the inventory: every skill, and every candidate that was
// skipped, with a typed reason. [LoadSkills] and [LoadSkillsWith] run the same
// pass and build a [SkillSource]: the catalogue for a system prompt, and the
// tool that gives a model one skill's instructions.
//
// # Discovery
//
// Each root is searched for files named exactly SKILL.md, in any folder but
// node_modules and .git, to a depth of 64. Symlinks are followed, and a real
// file that is reached twice counts once. A name is enough for a file to load;
// package skillmd says how it is read. One broken file never hides another.
//
// Of two skills with one name the first wins: roots in the order given, paths
// compared segment by segment and bytewise, then the skills given as data. Files
// are read in parallel, but the result never depends on timing.
package skills

import (
	"log/slog"

	"github.com/skilltck/conformance/pkg/skillpack"
)

// LoadSkillsOptions says where skills come from. Its zero value gives none.
type LoadSkillsOptions struct {
	// Dirs are the roots to search. One that is missing is logged, and
	// contributes nothing.
	Dirs []string
	// Skip, if it is not nil, is asked of each file and folder found below Dirs,
	// and the search passes by those for which it is true.
	Skip func(location string) bool
	// Skills are given as data. They come after Dirs, so they lose a name clash.
	Skills []SkillDef
	// Filter chooses what [LoadSkillsWith] serves. Empty keeps all; with any true
	// it is an allowlist; with only false it is a drop list. [ListSkills] ignores it.
	Filter map[string]bool
	// SampleLimit is how many of a skill's files the tool lists: 0 means 10, and
	// a negative number none. [ListSkills] ignores it.
	SampleLimit int
	// Lenient loads, with a warning, a file whose faults have one right repair,
	// such as an unquoted ": ". The file is not changed.
	Lenient bool
	// NoContent leaves the Content of skills on disk empty, so that memory does
	// not grow with their size. The tool then reads a file when it is asked for.
	NoContent bool
	// Logger is told of missing roots and of filter entries that name no skill.
	// Nil means [slog.Default].
	Logger *slog.Logger
}

// The values of [SkillInfo.Origin].
const (
	OriginFS      = "fs"
	OriginLogical = "logical"
)

// SkillInfo is a skill that loaded.
type SkillInfo struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Location is the path of SKILL.md as reached from its root, or a data skill's base.
	Location string `json:"location"`
	Origin   string `json:"origin"`
	// SafeMode is true unless the skill says safe_mode: false.
	SafeMode bool `json:"safe_mode"`
	// Content is the body: all that follows the frontmatter.
	Content string `json:"-"`
	// Base is the URL that the skill's relative paths start from. For a skill on
	// disk, only a [SkillSource] has it, as it has Resources and Files.
	Base string `json:"-"`
	// Resources names the skill's other files: those given with a data skill, or
	// the absolute paths of those on disk, in a fixed order.
	Resources []string `json:"-"`
	// Files gives the relative path and the class of each of Resources.
	Files []skillpack.Resource `json:"-"`

	file string // absolute, in case the process changes its working folder; only a SkillSource has it
}

// SkillDef is a skill given as data, with no file.
type SkillDef struct {
	Name        string
	Description string
	Content     string
	Resources   []string // logical names, relative to Base or starting with it
	Base        string   // by default skill://<name>/
	SafeMode    *bool    // nil means true
}
