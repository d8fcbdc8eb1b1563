package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/report"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/pkg/contract"
)

// The known failures of the real loaders, which scripts/certify-loaders holds to
// the truth, need a cause wherever they count against a loader.
func TestEachRealLoaderIsInTheMatrixWithItsCauses(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/matrix.md")
	require.NoError(t, err)
	causes, err := report.ReadCauses("../../../../examples/adapters/causes.yaml")
	require.NoError(t, err)
	scenarios, err := conformance.List(conformance.Options{})
	require.NoError(t, err)
	files, err := filepath.Glob("../../../../examples/adapters/*/known-failures.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)

	for _, file := range files {
		loader := filepath.Base(filepath.Dir(file))
		if loader == "starter" {
			continue // a toy
		}
		assert.Contains(t, string(page), "| loading | "+loader+" ", "run: scripts/publish-matrix")
		failing, err := knownfail.Read(file)
		require.NoError(t, err)
		for _, s := range scenarios {
			if slices.Contains(failing, s.ID) && (s.Level == conformance.Must || s.Profile == contract.ProfileValidation) {
				assert.NotEmpty(t, causes.Of(loader, s.ID), "causes.yaml does not say why %s fails %s", loader, s.ID)
			}
		}
	}
}
