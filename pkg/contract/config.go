package contract

import (
	"context"
	"encoding/json"
	"errors"
)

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

// MarshalJSON writes the request in the adapter protocol's form.
func (r ConfigRequest) MarshalJSON() ([]byte, error) {
	key := "text"
	if r.IsPath {
		key = "path"
	}
	if r.Env == nil {
		r.Env = map[string]string{}
	}
	return json.Marshal(map[string]any{key: r.Input, "env": r.Env})
}

// UnmarshalJSON reads the request from the adapter protocol's form.
func (r *ConfigRequest) UnmarshalJSON(data []byte) error {
	var fields struct {
		Text, Path json.RawMessage
		Env        map[string]string
	}
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	if (fields.Text == nil) == (fields.Path == nil) {
		return errors.New(`want exactly one of "text" and "path"`)
	}
	*r = ConfigRequest{IsPath: fields.Path != nil, Env: fields.Env}
	return json.Unmarshal(append(fields.Text, fields.Path...), &r.Input)
}
