package diag_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/diag"
)

func TestError(t *testing.T) {
	list := diag.List{
		{Message: "bare"},
		{Line: 3, Message: "from memory", Fix: "mend it"},
		{Location: "a.yaml", Line: 3, Column: 4, Message: "placed"},
	}
	assert.EqualError(t, list, "bare\nline 3: from memory (fix: mend it)\na.yaml:3:4: placed")
}
