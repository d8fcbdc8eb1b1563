package contract

import "context"

// ConfigParser is the config profile: skill YAML.
type ConfigParser interface {
	ParseConfig(ctx context.Context, req ConfigRequest) (ConfigResult, error)
}

// ConfigRequest is skill YAML, as text or in a file. In JSON it has either
// "text" or "path", which is null when Input is nil.
type ConfigRequest struct {
	Input  *string           // the text, or the absolute path; nil is the specification's None
	IsPath bool              // whether Input is a path
	Env    map[string]string // the whole environment for ${VAR}
}

// ConfigResult holds either the parsed skill or the reason for rejecting it.
type ConfigResult struct {
	Config map[string]any `json:"config,omitempty"` // the snake_case dump, in encoding/json's types
	Error  string         `json:"error,omitempty"`
}
