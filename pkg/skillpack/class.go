package skillpack

import "strings"

// Class is the kind of a resource, which follows from its path alone.
type Class string

// The classes. Their values are part of the JSON output.
const (
	Reference   Class = "reference"    // under references/
	Asset       Class = "asset"        // under assets/
	Script      Class = "script"       // under scripts/
	NonStandard Class = "non-standard" // under any other top-level folder
	RootFile    Class = "root-file"    // in no folder
)

// Resource is one file that a skill carries beside its instructions.
type Resource struct {
	Path  string `json:"path"` // relative to the skill, with forward slashes
	Class Class  `json:"class"`
}

// Classify gives the class of a clean, slash-separated path that is relative to
// the skill. Only the first segment counts, and its letter case does:
// "Scripts/run.py" is [NonStandard], and a file named "scripts" is a [RootFile].
func Classify(path string) Class {
	folder, _, nested := strings.Cut(path, "/")
	switch {
	case !nested:
		return RootFile
	case folder == "references":
		return Reference
	case folder == "assets":
		return Asset
	case folder == "scripts":
		return Script
	}
	return NonStandard
}
