package skillpack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	for _, tc := range []struct {
		reason, path string
		want         Class
	}{
		{"standard folder", "references/REFERENCE.md", Reference},
		{"standard folder", "assets/logo.png", Asset},
		{"standard folder", "scripts/run.py", Script},
		{"any other folder", "fixtures/sample.pdf", NonStandard},
		{"no folder", "LICENSE.txt", RootFile},
		{"letter case counts", "Scripts/run.py", NonStandard},
		{"depth does not count", "scripts/lib/deep/run.py", Script},
		{"only the first segment counts", "assets/scripts/run.py", Asset},
		{"a whole segment, not a prefix", "scripts-old/run.py", NonStandard},
		{"a file is not a folder", "scripts", RootFile},
	} {
		assert.Equal(t, tc.want, Classify(tc.path), "%s: %s", tc.path, tc.reason)
	}
}
