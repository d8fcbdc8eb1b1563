package page

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDataStaysText(t *testing.T) {
	html, err := Render(`{{define "title"}}{{.}}{{end}}{{define "body"}}<p>{{.}}</p>{{end}}`, nil, "<script>")
	require.NoError(t, err)
	assert.Contains(t, string(html), "<p>&lt;script&gt;</p>")
	assert.NotContains(t, string(html), "<script>")
}
