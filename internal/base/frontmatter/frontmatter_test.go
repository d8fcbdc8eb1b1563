package frontmatter

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplit(t *testing.T) {
	for _, tc := range []struct{ why, text, document, body string }{
		{"plain", "---\na: 1\n---\nBody\n", "---\na: 1\n", "Body\n"},
		{"as Windows saves it", "\ufeff\r\n--- \r\na: 1\r\n---\r\nBody", "\ufeff\r\n--- \r\na: 1\r\n", "Body"},
		{"empty", "---\n---", "---\n", ""},
		{"a rule in the body", "---\na: 1\n---\nx\n---\ny", "---\na: 1\n", "x\n---\ny"},
		{"never closed", "---\na: 1\n----\n", "", "---\na: 1\n----\n"},
		{"not at the top", "x\n---\na: 1\n---\n", "", "x\n---\na: 1\n---\n"},
	} {
		document, body, found := Split(tc.text)
		assert.Equal(t, []any{tc.document, tc.body, tc.document != ""}, []any{document, body, found}, tc.why)
		front, body := Cut(tc.text)
		assert.Equal(t, tc.text, front+body, tc.why)
	}
}
