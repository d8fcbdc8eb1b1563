// Package secret keeps keys out of reports and logs.
package secret

import (
	"slices"
	"strings"
)

// minLength spares the placeholders, such as "ollama", that local servers take
// for a key and that may well be a word of an answer.
const minLength = 8

// Redact replaces each of the keys in text.
func Redact(text string, keys ...string) string {
	// The longest goes first, in case one key holds another.
	for _, key := range slices.SortedFunc(slices.Values(keys), func(a, b string) int { return len(b) - len(a) }) {
		if len(key) >= minLength {
			text = strings.ReplaceAll(text, key, "[redacted]")
		}
	}
	return text
}

// In returns the values of the variables whose names end in API_KEY or _TOKEN.
func In(environ []string) []string {
	var keys []string
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if name = strings.ToUpper(name); strings.HasSuffix(name, "API_KEY") || strings.HasSuffix(name, "_TOKEN") {
			keys = append(keys, value)
		}
	}
	return keys
}
