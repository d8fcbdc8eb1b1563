package reference

import (
	"context"
	"os"
	"path/filepath"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Validate calls a skill valid if doctor would find no error in it.
func (Implementation) Validate(_ context.Context, req contract.ValidateRequest) (contract.Validation, error) {
	// Opening the file would also find skill.md, on some systems.
	entries, _ := os.ReadDir(req.Dir)
	if !discover.HoldsSkill(entries) {
		return contract.Validation{Errors: []string{req.Dir + " holds no " + skillmd.FileName}}, nil
	}
	_, findings := skillmd.Validate(filepath.Join(req.Dir, skillmd.FileName))
	var errs []string
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			errs = append(errs, finding.Error())
		}
	}
	return contract.Validation{Valid: errs == nil, Errors: errs}, nil
}
