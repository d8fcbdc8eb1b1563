package contract

import "context"

// Loader is the loading profile: which skills load, with which values.
type Loader interface {
	Load(ctx context.Context, req LoadRequest) (LoadResult, error)
}

// LoadRequest names the folders to search.
type LoadRequest struct {
	Dirs []string `json:"dirs"` // absolute paths
}

// LoadResult is what loaded, in any order.
type LoadResult struct {
	Skills []Skill `json:"skills"`
	Error  string  `json:"error,omitempty"` // set when the loader refused the whole listing
}

// Skill is one loaded skill.
type Skill struct {
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
	Location    string  `json:"location,omitempty"` // the absolute path of its SKILL.md
	Content     *string `json:"content,omitempty"`  // the body; nil from a loader that does not read it
	Origin      string  `json:"origin,omitempty"`   // in an inventory: "fs", or "logical" for a data skill
}
