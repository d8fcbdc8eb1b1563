//go:build acceptance

package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/scenario"
)

func TestNoSampleIsMisread(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, dir, "python3", shared(t, "data/misreads.py"), dir)
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	samples := decodeJSON[map[string]struct {
		Items          [][2]string
		OrRefuse       bool `json:"or_refuse"`
		Prompt, Hidden string
	}](t, string(text))
	require.Len(t, samples, 19)
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			got := skilltck(t, dir, "test", "--dry-run", "--json", name)
			plan := decodeJSON[judge.Report](t, got.stdout)
			require.Len(t, plan.Scenarios, 1)
			s := plan.Scenarios[0]
			if want.Hidden != "" {
				assert.NotContains(t, s.Prompt, want.Hidden)
			}
			if s.NotRun != nil {
				assert.True(t, want.OrRefuse, s.NotRun.Detail)
				assert.Regexp(t, `^line \d+: .*: `, s.NotRun.Detail, "a refusal has the line, the cause and the fix")
				assert.Equal(t, 2, got.code)
				return
			}
			assert.Contains(t, s.Prompt, want.Prompt)
			require.Len(t, s.Checklist, len(want.Items))
			for i, item := range want.Items {
				assert.Equal(t, scenario.Kind(item[0]), s.Checklist[i].Kind)
				assert.Contains(t, s.Checklist[i].Text, item[1])
			}
		})
	}
}

func TestManyEvalsShareOneLargeSkill(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("Use `ferry sail` to deploy the shop now.\n", 25_600)
	for _, input := range []string{"SKILL.md", "references/large.md"} {
		var cases []any
		for i := range 200 {
			cases = append(cases, map[string]any{"prompt": fmt.Sprint("Question ", i), "files": []string{input}, "assertions": []string{"contains 'sail'"}})
		}
		evals, err := json.Marshal(cases)
		require.NoError(t, err)
		dir := t.TempDir()
		for name, text := range map[string]string{"SKILL.md": "---\nname: ferry\n---\n" + large, "references/large.md": large, "evals/evals.json": string(evals)} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
		got := capped(t, dir, "skilltck test --dry-run --trials 1")
		require.Equal(t, 0, got.code, got.stdout[:min(len(got.stdout), 500)])
		assert.Contains(t, got.stdout, "A run makes 400 calls")
	}
}

// A realSuite is a row of the list of sources, with the scenarios that it gave.
type realSuite struct {
	kind, path, count string
	scenarios         []judge.Result
}

// planRealSuites makes a dry run in each repository's folder. It also returns the
// scenarios that came from no listed file.
func planRealSuites(t *testing.T, flags ...string) (suites []*realSuite, others []judge.Result) {
	dir := t.TempDir()
	succeed(t, dir, "tar", "xzf", shared(t, "data/suites.tar.gz"))
	list, err := os.ReadFile(filepath.Join(dir, "suites/SOURCES.tsv"))
	require.NoError(t, err)
	var repositories []string
	for _, line := range strings.Split(strings.TrimSpace(string(list)), "\n")[1:] {
		cells := strings.Split(line, "\t")
		suites = append(suites, &realSuite{kind: cells[3], path: cells[4], count: cells[5]})
		repositories = append(repositories, "suites/"+strings.Split(cells[4], "/")[1])
	}
	for _, repository := range slices.Compact(slices.Sorted(slices.Values(repositories))) {
		got := skilltck(t, filepath.Join(dir, repository), append([]string{"test", "--dry-run", "--json"}, flags...)...)
		require.NotEmpty(t, got.stdout, got.stderr)
		for _, s := range decodeJSON[judge.Report](t, got.stdout).Scenarios {
			at := slices.IndexFunc(suites, func(suite *realSuite) bool {
				return strings.HasPrefix(repository+"/"+s.File, suite.path) && (s.Trigger != nil) == (suite.kind == "trigger" || suite.kind == "routing")
			})
			if at < 0 {
				others = append(others, s)
			} else {
				suites[at].scenarios = append(suites[at].scenarios, s)
			}
		}
	}
	return suites, others
}

func TestRealSuitesLoadInAnAgent(t *testing.T) {
	t.Parallel()
	suites, others := planRealSuites(t, "--agent", "builtin")
	totals := map[string]int{}
	for _, suite := range suites {
		should, items := 0, 0
		for _, s := range suite.scenarios {
			kind := suite.kind
			switch {
			case s.NotRun != nil:
				kind += " " + string(s.NotRun.Reason)
				assert.Contains(t, s.File+s.NotRun.Detail, `case.yaml, line 5: the format has no key "max_turns" here`, s.ID)
			case s.Trigger != nil && s.Trigger.Expected:
				kind, should = kind+" should", should+1
			}
			totals[kind]++
			items += len(s.Checklist)
		}
		n := len(suite.scenarios)
		counts := []string{fmt.Sprintf("should=%d should_not=%d", should, n-should), fmt.Sprintf("cases=%d graders=%d", n, items), fmt.Sprintf("cases=%d", n)}
		assert.Contains(t, counts, suite.count, suite.path)
	}
	assert.Equal(t, map[string]int{
		"trigger should": 146, "trigger": 129, "routing should": 82, "routing": 8, "evals": 80, "plugin-eval": 16, "plugin-eval invalid": 9,
	}, totals)
	// Two trigger sets also hold evals, and no other file gives a query.
	require.Len(t, others, 5)
	for _, s := range others {
		assert.Contains(t, []string{"icp-cli.json", "commit.eval.yaml"}, filepath.Base(s.File))
		assert.Nil(t, s.Trigger)
		assert.Nil(t, s.NotRun)
	}
}

func TestRealSuitesAreNoFaultWithoutAnAgent(t *testing.T) {
	t.Parallel()
	suites, _ := planRealSuites(t)
	for _, suite := range suites {
		require.NotEmpty(t, suite.scenarios, suite.path)
		for _, s := range suite.scenarios {
			if suite.kind != "evals" || s.NotRun != nil {
				require.NotNil(t, s.NotRun, s.ID)
				assert.False(t, s.NotRun.Reason.Fault(), s.ID)
				assert.Contains(t, s.NotRun.Detail, "--agent builtin", s.ID)
			}
		}
	}
}

func TestRealEvalsLoadInAnAgent(t *testing.T) {
	t.Parallel()
	plan := decodeJSON[judge.Report](t, skilltck(t, shared(t, "data/evals"), "test", "--dry-run", "--json", "--agent", "builtin").stdout)
	assert.Len(t, plan.Scenarios, 291)
	assert.Equal(t, map[scenario.Reason]int{scenario.SkillNotFound: 55, scenario.MissingInput: 17, scenario.UnknownCheck: 2, scenario.Invalid: 1}, plan.Summary.NotRun)
}
