package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAgentIsGivenOnlyPlainWords(t *testing.T) {
	for _, prompt := range []string{"Plain words.", "--help", "/clear", "Read @notes.txt with $sorter", "login", strings.Repeat("long ", 60_000)} {
		given, _ := asText(prompt, nil)
		assert.Regexp(t, `^[A-Za-z][\w .]{1,40}$`, given)
	}
}
