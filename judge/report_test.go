package judge

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/scenario"
)

const sampleReport = "testdata/v1/report.json"

func sample(t require.TestingT) string {
	data, err := os.ReadFile(sampleReport)
	require.NoError(t, err)
	return string(data)
}

func TestAReportOfVersion1ReadsBackWhole(t *testing.T) {
	report, err := ReadReport(sampleReport)
	require.NoError(t, err)
	again, err := json.Marshal(report)
	require.NoError(t, err)
	added := strings.NewReplacer(`"scenarios":1,"value"`, `"value"`, `,"scenarios":1}`, `}`)
	assert.JSONEq(t, sample(t), added.Replace(string(again)))
}

func TestASavedVerdictIsNotTrusted(t *testing.T) {
	report, err := parseReport([]byte(strings.ReplaceAll(sample(t), `"FAIL"`, `"PASS"`)))
	require.NoError(t, err)
	assert.Equal(t, Fail, report.Scenarios[0].Verdict(scenario.Baseline))
}

func TestReportsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"scenarios":7}`:                           "version 2; this skilltck reads version 1",
		`{"version":1,"skills":[]}`:                             "not a report",
		sample(t)[:100]:                                         "not a report",
		`{"version":1,"suite":"x","dry_run":true}`:              "a dry run",
		strings.Replace(sample(t), `"end": `, `"end": 99`, 1):   "does not fit",
		strings.Replace(sample(t), `"text": "`, `"text":"x`, 1): "does not fit",
	} {
		_, err := parseReport([]byte(text))
		assert.ErrorContains(t, err, want)
	}
	for _, path := range []string{"gone.json", "report.go"} {
		_, err := ReadReport(path)
		assert.ErrorContains(t, err, path)
	}
}

func FuzzParseReport(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if report, err := parseReport(data); err == nil {
			report.Check(Gate{KnownFailures: []string{"x"}})
			for _, result := range report.Scenarios {
				require.NotEmpty(t, result.describe())
			}
			_, _ = Merge(report) // it may be one shard of several, but must not panic
		}
	})
}
