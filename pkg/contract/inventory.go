package contract

import "context"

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
