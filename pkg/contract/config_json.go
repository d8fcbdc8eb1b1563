package contract

import (
	"encoding/json"
	"errors"
)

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
