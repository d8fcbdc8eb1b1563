package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHide(t *testing.T) {
	for _, tc := range []struct{ reason, secret, text, want string }{
		{"as it is", "s3cret", "bad token s3cret.", "bad token [hidden]."},
		{"every time", "s3cret", "s3cret s3cret", "[hidden] [hidden]"},
		{"a long one inside a word", "0123456789ab", "x0123456789abx", "x[hidden]x"},
		{"a short one only alone", "1", "DEBUG=1 on port 8011", "DEBUG=[hidden] on port 8011"},
		{"the whole before its words", "Bearer abcdefgh", "got Bearer abcdefgh", "got [hidden]"},
		{"the token without its scheme", "Bearer abcdefgh", "Bearer token abcdefgh", "Bearer token [hidden]"},
		{"one line of a key", "first-line\nsecond-line\n", "at second-line", "at [hidden]"},
		{"quoted", `pass"word`, `{"key":"pass\"word"}`, `{"key":"[hidden]"}`},
		{"in a URL", "a/b+c=", "?key=a%2Fb%2Bc%3D", "?key=[hidden]"},
		{"an empty value hides nothing", " ", "a b", "a b"},
	} {
		var secrets Secrets
		secrets.Add(nil, map[string]string{"KEY": tc.secret})
		assert.Equal(t, tc.want, secrets.Hide(tc.text), tc.reason)
	}
}

func TestTheEnvironmentsKeys(t *testing.T) {
	for name, value := range map[string]string{"A_API_KEY": "12345678", "b_token": "12345678-and-more", "LOCAL_API_KEY": "ollama", "PLACE": "/home/someone"} {
		t.Setenv(name, value)
	}
	assert.Equal(t, "[redacted] x[redacted] ollama /home/someone", Environment().Hide("12345678-and-more x12345678 ollama /home/someone"))
}

func TestACommandLineShowsNoKey(t *testing.T) {
	assert.Equal(t, "ask --api-key=[redacted] -H 'Authorization: Bearer [redacted]' [redacted] --max-tokens 100000000",
		CommandLine("ask --api-key=abcd1234 -H 'Authorization: Bearer abcd1234' sk-not-a-real-key-at-all --max-tokens 100000000"))
}
