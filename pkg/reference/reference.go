// Package reference is skilltck's own implementation of every profile. It only
// translates between [contract] and the packages that do the work.
package reference

import (
	"context"

	"github.com/skilltck/conformance/internal/base/version"
	"github.com/skilltck/conformance/pkg/contract"
)

// Implementation is the reference. Its zero value is ready to use.
type Implementation struct{}

// Info claims every profile.
func (Implementation) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "skilltck-reference", Version: version.Number, Profiles: contract.AllProfiles()}, nil
}
