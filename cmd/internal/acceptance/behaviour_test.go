//go:build acceptance

package acceptance

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

// serveModel puts a client on loopback, and returns the arguments that test it.
func serveModel(t testing.TB, client judge.Client, more ...string) []string {
	server := judgetest.NewServer(client)
	t.Cleanup(server.Close)
	return append([]string{"test", "--model", "openai:m", "--base-url", server.URL + "/v1"}, more...)
}

// writeBehaviourSuite makes a folder with a skill and n scenarios that it passes.
func writeBehaviourSuite(t testing.TB, n int) string {
	var scenarios strings.Builder
	for i := range n {
		fmt.Fprintf(&scenarios, "# Test: Bar %d\n## Prompt\nPin bar %[1]d?\n## MUST Contain\n- `dock`\n- `offset`\n- `layer`\n## MUST NOT Contain\n- `sticky` recommended as correct\n", i)
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(strings.Repeat("Pin a bar with dock, offset and layer.\n", 100)), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "test-bars.md"), []byte(scenarios.String()), 0o644))
	return dir
}

func TestRealScenarios(t *testing.T) {
	t.Parallel()
	plan := decodeJSON[judge.Report](t, skilltck(t, shared(t, "data/scenarios"), "test", "--dry-run", "--json").stdout)
	kinds, files, lost := map[scenario.Kind]int{}, map[string]bool{}, []string{}
	for _, s := range plan.Scenarios {
		files[s.File] = true
		for _, item := range s.Checklist {
			kinds[item.Kind]++
		}
		if s.NotRun != nil {
			lost = append(lost, filepath.Base(s.File)+" "+string(s.NotRun.Reason))
		}
	}
	otherFormat := 0
	for _, warning := range plan.Warnings {
		if warning.Rule == "not-a-scenario-file" {
			otherFormat++
		}
	}
	assert.Equal(t, []int{30, 123, 65, 14, 7}, []int{len(plan.Scenarios), kinds[scenario.Must], kinds[scenario.MustNot], len(files), otherFormat})
	assert.Equal(t, []string{"test-existing-toolchain-quality-tools.md skill-not-found"}, lost)
}

func TestRecordKeepsRealLogsWhole(t *testing.T) {
	t.Parallel()
	dir, original := t.TempDir(), os.DirFS(shared(t, "data/scenarios"))
	require.NoError(t, os.CopyFS(dir, original))
	got := skilltck(t, dir, serveModel(t, &judgetest.Client{}, "--record")...)
	require.Equal(t, 1, got.code, got.stderr)
	added := 0
	require.NoError(t, fs.WalkDir(original, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		before, _ := fs.ReadFile(original, path)
		after, err := os.ReadFile(filepath.Join(dir, path))
		old := strings.SplitAfter(strings.TrimSuffix(string(before), "\n"), "\n")
		for line := range strings.Lines(string(after)) {
			if len(old) > 0 && strings.HasPrefix(line, old[0]) {
				old = old[1:]
			} else if strings.Contains(line, "model openai:m") {
				added++
			}
		}
		// The one stale count of the real indexes is brought up to date.
		if path == "tests/plugins/textual/index.md" {
			counts := regexp.MustCompile(`\d+ scenarios`)
			assert.Equal(t, counts.ReplaceAllString(string(before), ""), counts.ReplaceAllString(string(after), ""))
			assert.NotContains(t, string(after), "| 4 scenarios")
		} else {
			assert.Empty(t, strings.Join(old, ""), "%s lost lines", path)
		}
		return err
	}))
	assert.Equal(t, 29, added)
}

func TestRealEvals(t *testing.T) {
	t.Parallel()
	report := decodeJSON[judge.Report](t, skilltck(t, shared(t, "data/evals"), serveModel(t, &judgetest.Client{}, "--json")...).stdout)
	assert.Len(t, report.Scenarios, 291)
	for _, s := range report.Scenarios {
		for _, run := range s.Runs {
			assert.Empty(t, run.Error, s.ID)
		}
	}
	assert.Equal(t, map[scenario.Reason]int{
		scenario.SkillNotFound: 55, scenario.AgentAction: 23, scenario.MissingInput: 16, scenario.ExpectsSilence: 5, scenario.UnknownCheck: 2, scenario.Invalid: 1,
	}, report.Summary.NotRun)
}

func TestCalibrateReadsREALSumm(t *testing.T) {
	t.Parallel()
	url := serveModel(t, &judgetest.Client{})[4]
	c := decodeJSON[judge.Calibration](t, skilltck(t, ".", "calibrate", "--judge", "openai:j", "--base-url", url, "--judge-method", "checklist", "--json", shared(t, "data/realsumm.jsonl")).stdout)
	assert.Equal(t, []int{300, 3157}, []int{c.Responses, c.Items})
	assert.InDelta(t, 0.74, *c.OverlapOnAll.BalancedAccuracy, 0.005)
}

// stopHalfway runs a suite, and signals the process at its 20th answer.
func stopHalfway(t *testing.T, dir string, signal os.Signal, flags ...string) (args []string, stdout string) {
	var answers atomic.Int32
	process, script := make(chan *os.Process, 1), &judgetest.Client{}
	args = serveModel(t, judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
		if req.Schema == nil && answers.Add(1) == 20 {
			assert.NoError(t, (<-process).Signal(signal))
			<-ctx.Done()
		}
		return script.Complete(ctx, req)
	}), append(flags, "--json", "--trials", "2")...)
	var out strings.Builder
	cmd := exec.CommandContext(t.Context(), repo(t, "build/skilltck"), args...)
	cmd.Dir, cmd.Env, cmd.Stdout = dir, []string{}, &out
	require.NoError(t, cmd.Start())
	process <- cmd.Process
	require.Error(t, cmd.Wait())
	return args, out.String()
}

func TestCtrlCKeepsWhatFinished(t *testing.T) {
	t.Parallel()
	_, stdout := stopHalfway(t, writeBehaviourSuite(t, 10), os.Interrupt, "--concurrency", "1")
	report := decodeJSON[judge.Report](t, stdout)
	assert.Equal(t, "interrupted", report.Stopped)
	assert.Equal(t, map[judge.Outcome]int{judge.OutcomeEffective: 4, judge.OutcomeError: 1, judge.OutcomeNotRun: 5}, report.Summary.Outcomes)
}

func TestAKilledRunResumesToTheSameReport(t *testing.T) {
	t.Parallel()
	dir := writeBehaviourSuite(t, 10)
	args, _ := stopHalfway(t, dir, os.Kill, "--cache", "recordings")
	resumed := make(chan result, 2)
	for range 2 { // at once, on one folder
		go func() { resumed <- skilltck(t, dir, args...) }()
	}
	whole := skilltck(t, dir, append(args, "--cache", "")...).stdout
	marks := regexp.MustCompile(`"replayed(_calls)?": \w+`)
	for range 2 {
		got := <-resumed
		assert.Contains(t, got.stdout, `"replayed": true`, got.stderr)
		assert.Equal(t, marks.ReplaceAllString(whole, ""), marks.ReplaceAllString(got.stdout, ""))
	}
}

func TestMarkupInAResponseStaysTextInABrowser(t *testing.T) {
	t.Parallel()
	const markup = `</pre></mark><script>document.title="ran"</script><img src="data:," onerror="document.title='ran'"> <b id="bold">dock</b> &amp;`
	dir := writeBehaviourSuite(t, 1)
	skilltck(t, dir, serveModel(t, &judgetest.Client{Answer: judgetest.Replies(markup)},
		"--trials", "1", "--judge-method", "checklist", "--html", "report.html")...)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
		"--dump-dom", "file://" + filepath.Join(dir, "report.html"),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// The browser writes back what it parsed: elements as tags, and text with its < escaped.
	dom := succeed(t, dir, "chromium", args...)
	assert.Contains(t, dom, "<title>Behaviour tests")
	responses := regexp.MustCompile(`(?s)<pre class="response">(.*?)</pre>`).FindAllStringSubmatch(dom, -1)
	require.Len(t, responses, 2)
	for _, response := range responses {
		assert.Regexp(t, `<mark [^>]*>dock</mark>`, response[1])
		text := regexp.MustCompile(`</?mark[^>]*>`).ReplaceAllString(response[1], "")
		assert.Equal(t, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(markup), text)
	}
}
