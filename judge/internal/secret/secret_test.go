package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRedact(t *testing.T) {
	keys := In([]string{"A_API_KEY=12345678", "b_token=12345678-and-more", "LOCAL_API_KEY=ollama", "HOME=/home/someone"})
	assert.Equal(t, "[redacted] [redacted] ollama /home/someone", Redact("12345678-and-more 12345678 ollama /home/someone", keys...))
}
