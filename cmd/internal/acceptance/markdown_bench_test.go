//go:build acceptance

package acceptance

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/text"

	"github.com/skilltck/conformance/pkg/skillmd"
)

// BenchmarkWholeMarkdown compares goldmark, on just the real skills that may hold
// a link, with all the checks of all the skills. It is why skillmd reads lines.
func BenchmarkWholeMarkdown(b *testing.B) {
	dir, files := unpackRealSkills(b)
	parser := goldmark.DefaultParser()
	var parsing, checking time.Duration
	for b.Loop() {
		for _, file := range files {
			path := filepath.Join(dir, file.Path)
			data, err := os.ReadFile(path)
			require.NoError(b, err)
			start := time.Now()
			skillmd.Validate(path)
			checked := time.Now()
			if bytes.Contains(data, []byte("](")) {
				parser.Parse(text.NewReader(data))
			}
			checking, parsing = checking+checked.Sub(start), parsing+time.Since(checked)
		}
	}
	b.ReportMetric(parsing.Seconds()/checking.Seconds(), "x-all-checks")
}
