package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/steps"
)

// TestReleasedNamesStay holds the names that users write into scripts, feature
// files and known-failures files. UPDATE=1 adds new ones, and removes none.
func TestReleasedNamesStay(t *testing.T) {
	var names []string
	for _, cmd := range newRoot().Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "flag "+cmd.Name()+" --"+f.Name) })
	}
	for _, d := range steps.Definitions() {
		names = append(names, "step "+d.Phrase)
	}
	for _, rule := range doctor.Rules() {
		names = append(names, "rule "+rule.ID)
	}
	scenarios, err := conformance.List(conformance.Options{})
	require.NoError(t, err)
	for _, s := range scenarios {
		names = append(names, "scenario "+s.ID)
	}

	const path = "testdata/released.txt"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if os.Getenv("UPDATE") != "" {
		released = slices.Compact(slices.Sorted(slices.Values(append(released, names...))))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(released, "\n")+"\n"), 0o644))
	}
	for _, name := range released {
		assert.True(t, slices.Contains(names, name), "gone, though users rely on it: %s", name)
	}
	for _, name := range names {
		assert.True(t, slices.Contains(released, name), "new: %s; raise internal/base/version, and run this test with UPDATE=1", name)
	}
}
