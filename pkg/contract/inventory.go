package contract

import (
	"context"
)

// Lister is the inventory profile: every skill, and every candidate that did
// not become one.
type Lister interface {
	List(ctx context.Context, req Sources) (Inventory, error)
}

// Sources says where skills come from.
type Sources struct {
	Dirs        []string        `json:"dirs"` // absolute paths, first to last
	Skills      []DataSkill     `json:"skills,omitempty"`
	Filter      map[string]bool `json:"filter,omitempty"`
	SampleLimit int             `json:"sample_limit,omitempty"` // 0 means the default, -1 none
}

// DataSkill is a skill given as data, with no file.
type DataSkill struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Content     string   `json:"content"`
	Resources   []string `json:"resources,omitempty"`
	Base        string   `json:"base,omitempty"`
}

// Inventory is the result of a listing, in any order.
type Inventory struct {
	Skills  []Skill `json:"skills"`
	Skipped []Skip  `json:"skipped"`
	Error   string  `json:"error,omitempty"` // set when the implementation refused the whole listing
}

// Skip is a candidate that did not become a skill.
type Skip struct {
	Location string `json:"location"`
	Reason   string `json:"reason"` // missing-name, malformed-frontmatter, duplicate-name or unreadable
}

// Activator is the activation profile: what a model is told of the skills, and
// what it gets when it asks for one.
type Activator interface {
	Catalogue(ctx context.Context, req Sources) (Catalogue, error)
	Activate(ctx context.Context, req ActivateRequest) (Activation, error)
}

// Catalogue is what is offered to the model.
type Catalogue struct {
	Skills []Skill `json:"skills"` // after the filter, in any order
	Prompt string  `json:"prompt"` // the text for the system prompt
}

// ActivateRequest is one call of the skill tool, built from Sources.
type ActivateRequest struct {
	Sources
	Name string `json:"name"`
}

// Activation is the skill tool's answer, as the model would see it.
type Activation struct {
	Output  string `json:"output"`
	IsError bool   `json:"is_error,omitempty"`
}
