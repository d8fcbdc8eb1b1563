package contract

import "context"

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
