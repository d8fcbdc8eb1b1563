package junit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTotalsAndEscaping(t *testing.T) {
	data, err := Marshal("run", []Suite{
		{Name: "a", Cases: []Case{{Name: "ok"}, {Name: "no", Failure: &Note{Text: "]]></failure>\x00"}}}},
		{Name: "b", Cases: []Case{{Error: &Note{}}, {Skipped: &Note{}}}},
	})
	require.NoError(t, err)
	assert.Contains(t, string(data), `<testsuites name="run" tests="4" failures="1" errors="1" skipped="1">`)
	assert.Contains(t, string(data), `<testsuite name="a" tests="2" failures="1" errors="0" skipped="0">`)
	assert.Contains(t, string(data), "]]&gt;&lt;/failure&gt;\ufffd")
}
