package documented_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
	"github.com/skilltck/conformance/steps"
)

// loader claims one profile, and leaves the work to the reference.
type loader struct{}

func (loader) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "mine", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

func (loader) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	if len(req.Dirs) == 0 {
		return contract.LoadResult{Error: "no folders"}, nil
	}
	return reference.Implementation{}.Load(ctx, req)
}

var (
	_ contract.ResourceReader = reference.Implementation{}
	_ contract.Agent          = reference.Implementation{}
	_ error                   = &steps.Mismatch{}
)

func TestConformance(t *testing.T) { conformance.Test(t, loader{}) }

func TestConformanceWithOptions(t *testing.T) {
	if testing.Short() {
		t.Skip("TestConformance runs the same scenarios")
	}
	conformance.TestWith(t, loader{}, conformance.Options{KnownFailures: []string{}, Strict: true})
}

func TestTheReportOfARun(t *testing.T) {
	if testing.Short() {
		t.Skip("TestConformance runs the same scenarios")
	}
	var report *conformance.Report
	report, err := conformance.Run(t.Context(), loader{}, conformance.Options{})
	require.NoError(t, err)
	assert.Contains(t, asJSON(t, report), `"certifies":true`)
}

func TestTheSameTypeAsAnAdapter(t *testing.T) {
	var out strings.Builder
	in := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocol":1}}` + "\n")
	require.NoError(t, adapter.Serve(t.Context(), loader{}, in, &out))
	assert.Contains(t, out.String(), `"name":"mine"`)
}

func TestComparingLoaders(t *testing.T) {
	inRepository(t)
	report, err := compare.Run(t.Context(), compare.Options{
		Paths:   []string{"skills"},
		Loaders: []compare.Loader{{Name: "mine", Implementation: loader{}}},
	})
	require.NoError(t, err)
	assert.Contains(t, asJSON(t, report), `"status":"loaded"`)
}
