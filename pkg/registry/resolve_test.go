package registry

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

// On any graph of includes, the resolver must agree with a walk that shares
// nothing between skills.
func TestResolverAgreesWithAPlainWalk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 6
		name := func(i int) string { return fmt.Sprint("x/", i) }
		includes := rapid.SliceOfN(rapid.SliceOfNDistinct(rapid.IntRange(0, n), 0, 2, rapid.ID), n, n).Draw(t, "includes")
		skills := NewSkills(Options{})
		for i := range n {
			config := &skillconfig.Config{Name: name(i), Tools: []skillconfig.ToolRef{{Name: name(i)}}}
			for _, j := range includes[i] {
				config.Includes = append(config.Includes, skillconfig.Include{Name: name(j)})
			}
			skills.Register(config)
		}
		var walk func(i int, path []int, tools map[string]bool) bool
		walk = func(i int, path []int, tools map[string]bool) bool {
			tools[name(i)] = true
			return i < n && !slices.Contains(path, i) &&
				!slices.ContainsFunc(includes[i], func(j int) bool { return !walk(j, append(path, i), tools) })
		}
		for i, set := range skills.RefreshAll().Sets {
			want := map[string]bool{}
			sound := walk(i, nil, want)
			require.Equal(t, sound, set.Status == Refreshed, set.Skill)
			if !sound {
				clear(want)
			}
			var got []string
			for _, tool := range set.Tools {
				got = append(got, tool.Name)
			}
			require.Equal(t, slices.Sorted(maps.Keys(want)), got, set.Skill)
		}
	})
}

// BenchmarkRefreshAll refreshes skills that share three layers of includes. The
// floor is the least that any refresh must do: copy each finished tool set once.
// Work grows in step if ns/tool is the same at both sizes.
func BenchmarkRefreshAll(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			skills := layeredSkills(n)
			var refreshing, copying time.Duration
			var tools int
			for b.Loop() {
				start := time.Now()
				result := skills.RefreshAll()
				refreshing += time.Since(start)

				start = time.Now()
				for i, set := range result.Sets {
					result.Sets[i].Tools = slices.Clone(set.Tools)
					tools += len(set.Tools)
				}
				copying += time.Since(start)
				require.Equal(b, n, result.Refreshed)
			}
			b.ReportMetric(float64(refreshing.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(refreshing.Nanoseconds())/float64(tools), "ns/tool")
			b.ReportMetric(float64(refreshing)/float64(copying), "x-copy")
		})
	}
}

// layeredSkills gives each skill three tools of its own. One in a hundred is a
// base; one in ten includes two bases; the rest include three of those.
func layeredSkills(n int) *Skills {
	var tools Tools
	skills := NewSkills(Options{Tools: &tools})
	bases, shared := n/100, n/10
	for i := range n {
		config := &skillconfig.Config{Name: fmt.Sprint("bench/", i)}
		for j := range 3 {
			name := fmt.Sprintf("tool/%d-%d", i, j)
			tools.Register(Tool{Name: name})
			config.Tools = append(config.Tools, skillconfig.ToolRef{Name: name})
		}
		var includes []int
		switch {
		case i >= bases+shared:
			includes = []int{bases + i%shared, bases + (i+1)%shared, bases + (i+2)%shared}
		case i >= bases:
			includes = []int{i % bases, (i + 1) % bases}
		}
		for _, j := range includes {
			config.Includes = append(config.Includes, skillconfig.Include{Name: fmt.Sprint("bench/", j)})
		}
		skills.Register(config)
	}
	return skills
}
