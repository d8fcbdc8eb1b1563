package judge_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
)

const (
	logPath    = "tests/plugins/ui/test-results.md"
	indexPath  = "tests/plugins/ui/index.md"
	masterPath = "tests/test-results.md"
)

var day = time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)

func TestRecordStartsTheFilesOfVersion1(t *testing.T) {
	samples, err := filepath.Abs("testdata/v1")
	require.NoError(t, err)
	files := repository(2)
	files[testPath] = strings.Replace(files[testPath], "Bar 2", "a | b </response> {{x}}", 1)
	files["tests/test-lost.md"] = scenarios(1)
	client := &judgetest.Client{Answer: judgetest.Replies("no", "dock", "dock", "sticky")}
	changed, err := run(t, load(t, judge.LoadOptions{}, files), client, judge.Options{Concurrency: 1}).Record(day)
	require.NoError(t, err)
	assert.Equal(t, []string{logPath, indexPath, masterPath}, changed)
	for path, sample := range map[string]string{logPath: "log.md", indexPath: "index.md", masterPath: "master.md"} {
		assert.Equal(t, read(t, filepath.Join(samples, sample)), read(t, path))
	}
}

func TestRecordKeepsWhatTheUserWrote(t *testing.T) {
	utf16 := func(text string) string { return string(textfile.Encode(text, textfile.UTF16LE)) }
	const head, tail = "# Mine\r\n\r\n|Date|Scenario|Status|Notes|\r\n|-|-|-|-|\r\n|old|é|`a|b`|\r\n", "\r\nThe end"
	const index = "| File | Skill Tested | Scenarios |\n|-|-|-|\n| `test-bars.md` | my words |  1 scenario, slow |\n| my-test-bars.md | x | 9 |\n"
	files := repository(3)
	files[logPath], files[indexPath] = utf16(head+tail), index
	suite := load(t, judge.LoadOptions{Run: regexp.MustCompile("bar-1"), BaselineSkill: skillPath}, files)
	client := &judgetest.Client{Answer: func(req judge.Request) (judge.Response, error) {
		return judge.Response{Text: []string{"dock", "dock", ""}[req.Trial-1], Replayed: true}, nil
	}}
	_, err := run(t, suite, client, judge.Options{Trials: 3, Arm: scenario.Green}).Record(day)
	require.NoError(t, err)
	assert.Equal(t, utf16(head+"| 2026-03-04 | Bar 1 | GREEN: PASS (2 of 3 pass) | single-arm; the model's answer: it is empty; model m; judge j; "+
		"skill bars "+tagOf(skillText)+"; baseline skill "+tagOf(skillText)+"; replayed |\r\n"+tail), read(t, logPath))
	assert.Equal(t, strings.Replace(index, "1 scenario", "3 scenario", 1), read(t, indexPath))
	assert.Contains(t, read(t, masterPath), "(replayed)")
}

func TestRecordFromManyAtOnceLosesNoRow(t *testing.T) {
	report := run(t, load(t, judge.LoadOptions{}, repository(1)), &judgetest.Client{}, judge.Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			_, err := report.Record(day)
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Equal(t, 8, strings.Count(read(t, logPath), "2026-03-04"))
	assert.Equal(t, 8, strings.Count(read(t, masterPath), "2026-03-04"))
	assert.Equal(t, 1, strings.Count(read(t, indexPath), "| bars |"))
}

func TestRecordLeavesAFileThatItCannotRead(t *testing.T) {
	files := repository(1)
	files[logPath], files["s/SKILL.md"], files["s/test-x.md"] = "caf\xe9", skillText, scenarios(1)
	changed, err := run(t, load(t, judge.LoadOptions{}, files), &judgetest.Client{}, judge.Options{}).Record(day)
	require.ErrorContains(t, err, "test-results.md is left as it was: line 1, column 4")
	assert.Equal(t, "caf\xe9", read(t, logPath))
	assert.Equal(t, []string{"s/test-results.md"}, changed, "outside the mirrored tree there is only a log")
}
