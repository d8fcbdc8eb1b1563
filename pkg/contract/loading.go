package contract

import (
	"context"
)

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

	// OptionalFields is nil from a loader that keeps none of them.
	OptionalFields *OptionalFields `json:"optional_fields,omitempty"`
}

// OptionalFields holds license, compatibility, allowed-tools and metadata, by
// those keys and as the loader has them, in the types of encoding/json. A key
// that is left out is not checked. A key with nil says that the skill has no
// such field.
type OptionalFields map[string]any

// ResourceReader is an optional part of the loading profile, for a loader that
// serves a skill's other files. Without it, or if ReadResource returns
// [errors.ErrUnsupported], the scenarios about resources are unobserved.
type ResourceReader interface {
	ReadResource(ctx context.Context, req ResourceRequest) (ResourceData, error)
}

// ResourceRequest names one file of a skill.
type ResourceRequest struct {
	Dirs []string `json:"dirs"` // the folders to search, as absolute paths
	Name string   `json:"name"` // the skill's name
	Path string   `json:"path"` // from the skill's folder, with slashes
}

// ResourceData is a file as the loader would hand it on.
type ResourceData struct {
	Base64 *string `json:"base64,omitempty"` // its bytes; text is encoded as UTF-8 first
	Error  string  `json:"error,omitempty"`  // set when the loader refused to read it
}

// Validator is the validation profile: whether a skill obeys the open format.
type Validator interface {
	Validate(ctx context.Context, req ValidateRequest) (Validation, error)
}

// ValidateRequest names a skill.
type ValidateRequest struct {
	Dir string `json:"dir"` // the absolute path of the skill's folder
}

// Validation is a validator's answer.
type Validation struct {
	Valid  bool     `json:"valid"`
	Errors []string `json:"errors,omitempty"`
}
