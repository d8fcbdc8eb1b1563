package reference

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// ParseConfig implements [contract.ConfigParser].
func (Implementation) ParseConfig(_ context.Context, req contract.ConfigRequest) (contract.ConfigResult, error) {
	var config *skillconfig.Config
	var rejection error
	switch {
	case req.Input == nil: // the specification's None, which Go's types keep from reaching skillconfig
		rejection = errors.New("got None in place of skill YAML or its path")
	case req.IsPath:
		config, _, rejection = skillconfig.Load(*req.Input, req.Env)
	default:
		config, _, rejection = skillconfig.Parse([]byte(*req.Input), req.Env)
	}
	if rejection != nil {
		return contract.ConfigResult{Error: rejection.Error()}, nil //nolint:nilerr // a rejection is a result
	}
	var result contract.ConfigResult
	dump, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(dump, &result.Config)
	}
	return result, err
}
