package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReply(t *testing.T) {
	const key = "sk-ant-Ab12-not-real"
	for _, tc := range []struct{ why, key, asked, item, pattern, want string }{
		{why: "a key", key: key, want: "[redacted]"},
		{why: "a word", key: "production", want: "production"},
		{why: "a word in capitals", key: "PLACEHOLDER", want: "PLACEHOLDER"},
		{why: "too long for a word", key: "abcdefghijklmnopqrstuvwx", want: "[redacted]"},
		{why: "the prompt holds it", key: "eu-west-12", asked: "Deploy to eu-west-12.", want: "eu-west-12"},
		{why: "an item holds it", key: "eu-west-12", item: "Names `EU-West-12`", want: "eu-west-12"},
		{why: "a pattern that is not concerned", key: key, pattern: `^Use `, want: "[redacted]"},
		{why: "a pattern that looks for keys", key: key, pattern: `sk-ant-[\w-]{10,}`, want: "sk-ant-Aa00-aaa-aaaa"},
		{why: "a pattern that the mark would match", key: key, pattern: `\[\w+\]`, want: "sk-ant-Aa00-aaa-aaaa"},
	} {
		redactor := For([]string{tc.item}, []string{tc.pattern, "("}[:min(len(tc.pattern), 2)])
		got, err := Reply(redactor, Keys(tc.key), "Use "+tc.key+".", tc.asked)
		require.NoError(t, err, tc.why)
		assert.Equal(t, "Use "+tc.want+".", got, tc.why)
	}
	_, err := Reply(For(nil, []string{"Ab1"}), Keys(key), key)
	assert.ErrorContains(t, err, "a pattern of the test would decide otherwise")
}
