package mutants

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// mutant is the reference with one change.
type mutant struct {
	kind   kind
	change string
	impl   changed
}

type kind int

const (
	must   kind = iota // breaks a requirement: a must scenario has to fail
	should             // fails real users: some scenario has to fail
	free               // a choice that the specification leaves: no must scenario may fail
)

func all() map[contract.Profile][]mutant {
	return map[contract.Profile][]mutant{
		contract.ProfileLoading:    loadingMutants(),
		contract.ProfileInventory:  inventoryMutants(),
		contract.ProfileValidation: validationMutants(),
		contract.ProfileActivation: activationMutants(),
		contract.ProfileConfig:     configMutants(),
		contract.ProfileRefresh:    refreshMutants(),
		contract.ProfilePackage:    packageMutants(),
	}
}

func TestMutants(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs a profile for each mutant")
	}
	for profile, mutants := range all() {
		options := conformance.Options{Profiles: []contract.Profile{profile}}
		scenarios, err := conformance.List(options)
		require.NoError(t, err)
		var every, musts []string
		for _, s := range scenarios {
			every = append(every, s.ID)
			if s.Level == conformance.Must {
				musts = append(musts, s.ID)
			}
		}
		for _, m := range mutants {
			t.Run(string(profile)+"/"+m.change, func(t *testing.T) {
				t.Parallel()
				switch m.kind {
				case must:
					assert.True(t, m.isCaughtBy(t, musts), "it survived every must scenario")
				case should:
					assert.True(t, m.isCaughtBy(t, every), "it survived")
				case free:
					report, failed := m.run(t, options)
					assert.True(t, report.Profiles[0].Conformant, "a free choice is not conformant; it fails %v", failed)
				}
			})
		}
	}
}

// isCaughtBy runs some scenarios a few at a time, and stops when one has failed.
func (m mutant) isCaughtBy(t *testing.T, ids []string) bool {
	for some := range slices.Chunk(ids, 42) {
		_, failed := m.run(t, conformance.Options{IDs: some})
		// An id also selects those that start with it, which may be of another level.
		if slices.ContainsFunc(failed, func(id string) bool { return slices.Contains(some, id) }) {
			return true
		}
	}
	return false
}

func (m mutant) run(t *testing.T, options conformance.Options) (report *conformance.Report, failed []string) {
	report, err := conformance.Run(t.Context(), m.impl, options)
	require.NoError(t, err)
	for _, s := range report.Scenarios {
		// A mutant that merely breaks would prove nothing.
		require.NotEqual(t, conformance.Error, s.Status, s.Explain())
		if s.Status == conformance.Failed {
			failed = append(failed, s.ID)
		}
	}
	return report, failed
}

func TestTheDocsGiveTheCount(t *testing.T) {
	count := map[kind]int{}
	for _, mutants := range all() {
		for _, m := range mutants {
			count[m.kind]++
		}
	}
	wrong := fmt.Sprintf("%d wrong implementations", count[must]+count[should])
	for file, claims := range map[string][]string{
		"README.md":        {wrong},
		"docs/evidence.md": {wrong, fmt.Sprintf("%d of them break a `must`", count[must]), fmt.Sprintf("%d implementations that differ", count[free])},
	} {
		text, err := os.ReadFile(filepath.Join("../../..", file))
		require.NoError(t, err)
		for _, claim := range claims {
			assert.True(t, strings.Contains(string(text), claim), "%s should say: %s", file, claim)
		}
	}
}

// wrap stands between the kit and one method of the reference.
type wrap[Req, Res any] func(req Req, next func(Req) Res) Res

// changed is the reference, but for the methods that have a wrap.
type changed struct {
	reference.Implementation
	load      wrap[contract.LoadRequest, contract.LoadResult]
	resource  wrap[contract.ResourceRequest, contract.ResourceData]
	list      wrap[contract.Sources, contract.Inventory]
	validate  wrap[contract.ValidateRequest, contract.Validation]
	catalogue wrap[contract.Sources, contract.Catalogue]
	activate  wrap[contract.ActivateRequest, contract.Activation]
	config    wrap[contract.ConfigRequest, contract.ConfigResult]
	pack      wrap[contract.PackageRequest, contract.PackageResult]
	packs     wrap[contract.LoadRequest, contract.PackageCatalogue]
	session   sessionWraps
}

func (w wrap[Req, Res]) call(ctx context.Context, method func(context.Context, Req) (Res, error), req Req) (Res, error) {
	if w == nil {
		return method(ctx, req)
	}
	return w(req, func(req Req) Res { return sure(method(ctx, req)) }), nil
}

// sure panics on an error, which the kit reports as one.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c changed) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return c.load.call(ctx, c.Implementation.Load, req)
}

func (c changed) ReadResource(ctx context.Context, req contract.ResourceRequest) (contract.ResourceData, error) {
	return c.resource.call(ctx, c.Implementation.ReadResource, req)
}

func (c changed) List(ctx context.Context, req contract.Sources) (contract.Inventory, error) {
	return c.list.call(ctx, c.Implementation.List, req)
}

func (c changed) Validate(ctx context.Context, req contract.ValidateRequest) (contract.Validation, error) {
	return c.validate.call(ctx, c.Implementation.Validate, req)
}

func (c changed) Catalogue(ctx context.Context, req contract.Sources) (contract.Catalogue, error) {
	return c.catalogue.call(ctx, c.Implementation.Catalogue, req)
}

func (c changed) Activate(ctx context.Context, req contract.ActivateRequest) (contract.Activation, error) {
	return c.activate.call(ctx, c.Implementation.Activate, req)
}

func (c changed) ParseConfig(ctx context.Context, req contract.ConfigRequest) (contract.ConfigResult, error) {
	return c.config.call(ctx, c.Implementation.ParseConfig, req)
}

func (c changed) LoadPackage(ctx context.Context, req contract.PackageRequest) (contract.PackageResult, error) {
	return c.pack.call(ctx, c.Implementation.LoadPackage, req)
}

func (c changed) PackageCatalogue(ctx context.Context, req contract.LoadRequest) (contract.PackageCatalogue, error) {
	return c.packs.call(ctx, c.Implementation.PackageCatalogue, req)
}

// before changes a request.
func before[Res, Req any](change func(*Req)) wrap[Req, Res] {
	return func(req Req, next func(Req) Res) Res {
		change(&req)
		return next(req)
	}
}

// after changes a result.
func after[Req, Res any](change func(Req, *Res)) wrap[Req, Res] {
	return func(req Req, next func(Req) Res) Res {
		res := next(req)
		change(req, &res)
		return res
	}
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
