package contract

import "context"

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
