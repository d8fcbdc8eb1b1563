package reference

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// ParseConfig implements [contract.ConfigParser].
func (Implementation) ParseConfig(_ context.Context, req contract.ConfigRequest) (result contract.ConfigResult, err error) {
	config, rejection := readConfig(req)
	if rejection != nil {
		result.Error = rejection.Error()
		return result, nil //nolint:nilerr // a rejection is a result
	}
	dump, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(dump, &result.Config)
	}
	return result, err
}

// readConfig also answers for the specification's None, which Go's types keep
// from reaching skillconfig.
func readConfig(req contract.ConfigRequest) (config *skillconfig.Config, err error) {
	switch {
	case req.Input == nil:
		err = errors.New("got None in place of skill YAML or its path")
	case req.IsPath:
		config, _, err = skillconfig.Load(*req.Input, req.Env)
	default:
		config, _, err = skillconfig.Parse([]byte(*req.Input), req.Env)
	}
	return config, err
}
