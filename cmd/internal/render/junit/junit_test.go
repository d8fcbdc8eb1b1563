package junit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTotalsAndEscaping(t *testing.T) {
	data, err := Marshal("run", []Suite{
		{Name: "a", Cases: []Case{{Name: "ok"}, {Name: "no", Failure: &Note{Text: "]]></failure>\x00"}}}},
		{Name: "b", Cases: []Case{{Error: &Note{}}, {Skipped: &Note{}}}},
	})
	require.NoError(t, err)
	assert.Contains(t, string(data), `<testsuites name="run" tests="4" failures="1" errors="1" time="0.000">`)
	assert.Contains(t, string(data), `<testsuite name="a" tests="2" failures="1" errors="0" skipped="0" time="0.000">`)
	assert.Contains(t, string(data), "]]&gt;&lt;/failure&gt;\ufffd")
}

func TestTimesAndPlaces(t *testing.T) {
	data, err := Marshal("run", []Suite{
		{Name: "a", Cases: []Case{{Name: "ok", File: "a.md", Line: 3, Time: 1500 * time.Millisecond}}},
		{Name: "b", Cases: []Case{
			{Name: "no", File: "b.md", Line: 7, Time: time.Hour, Failure: &Note{Text: "why"}},
			{Name: "again", File: "b.md", Line: 9, Error: &Note{Text: "b.md:9: why"}},
		}},
	})
	require.NoError(t, err)
	assert.Contains(t, string(data), `errors="1" time="3601.500">`)
	assert.Contains(t, string(data), `<testcase name="ok" classname="" time="1.500">`)
	assert.Contains(t, string(data), `>b.md:7&#xA;why</failure>`)
	assert.Contains(t, string(data), `>b.md:9: why</error>`)
}
