package judge_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge"
)

// A tree is files by their paths.
type tree map[string]string

const (
	skillPath = "plugins/ui/skills/bars/SKILL.md"
	skillText = "---\nname: bars\n---\nPin a bar with dock.\n"
	testPath  = "tests/plugins/ui/test-bars.md"
)

// scenarios gives a file of n scenarios that the skill above makes pass.
func scenarios(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "# Test: Bar %d\n## Prompt\nPin bar %[1]d?\n## MUST Contain\n- `dock`\n## MUST NOT Contain\n- `sticky` recommended as correct\n", i)
	}
	return b.String()
}

func repository(n int) tree { return tree{skillPath: skillText, testPath: scenarios(n)} }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func load(t *testing.T, opts judge.LoadOptions, files tree) *judge.Suite {
	t.Helper()
	testdir.Enter(t, files)
	suite, err := judge.Load([]string{"."}, opts)
	require.NoError(t, err)
	return suite
}

// with makes one client both model and judge, and runs one trial unless more are asked for.
func with(client judge.Client, opts judge.Options) judge.Options {
	opts.Trials = max(opts.Trials, 1)
	return using(client, opts)
}

// using is with, but leaves the default trials.
func using(client judge.Client, opts judge.Options) judge.Options {
	opts.Model, opts.Judge = judge.Model{Client: client, Name: "m"}, judge.Model{Client: client, Name: "j"}
	return opts
}

func run(t *testing.T, suite *judge.Suite, client judge.Client, opts judge.Options) *judge.Report {
	t.Helper()
	report, err := judge.Run(t.Context(), suite, with(client, opts))
	require.NoError(t, err)
	return report
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.MarshalIndent(value, "", "  ")
	require.NoError(t, err)
	return string(data)
}

func say(text string) (judge.Response, error) { return judge.Response{Text: text}, nil }

func tagOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:12] }
